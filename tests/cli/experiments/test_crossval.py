import numpy as np
import pandas as pd
import pytest
from scipy import stats

import percept
from tests.cli.helpers import small_study, table_bytes


def crossval(rows, steps=20, **settings):
    rows.to_csv("study.csv", index=False)
    return percept.crossval(**{"data": "study.csv", "networks": 1, "fast": {"steps": steps}, "quiet": True} | settings)


def test_held_out_responses_reach_neither_their_folds_networks_nor_its_predictions(no_figures):
    rows = small_study()
    before = crossval(rows, folds=3)
    held_out = before.table("trials").fold == 1
    after = crossval(rows.assign(response=rows.response.where(~held_out, 1.4 * rows.response)), folds=3)
    old, new = before.arrays("networks"), after.arrays("networks")
    for name in ("w_rec", "initial_states", "scale"):
        assert [np.array_equal(*pair) for pair in zip(old[name], new[name], strict=True)] == [False, True, False]
    columns = ["fold", "sctrnn", "mean", "line", "log_observer"]
    pd.testing.assert_frame_equal(before.table("trials")[held_out][columns], after.table("trials")[held_out][columns])


def test_no_response_decides_how_long_the_folds_train():
    narrow = small_study().eval("stimulus = stimulus + 30\nresponse = response + 30")
    steps = []
    for factor in (1, 1.3):
        narrow.assign(response=factor * narrow.response).to_csv("study.csv", index=False)
        steps.append(percept.crossval(data="study.csv", dry_run=True)["config"]["fast"]["steps"])
    assert steps[0] == steps[1] > 3500


def test_on_a_noisy_line_the_line_scores_the_true_likelihood_and_nothing_beats_it():
    random = np.random.default_rng(0)
    subject, stimulus = np.repeat(np.arange(8), 500), random.uniform(6, 14, 4000)
    mean = 10 + (0.5 + 0.05 * subject) * (stimulus - 10)
    rows = pd.DataFrame({"subject": subject, "condition": "a", "stimulus": stimulus, "response": random.normal(mean)})
    run = crossval(rows, steps=500, folds=3)
    truth, scores = stats.norm.logpdf(rows.response, mean), run.table("scores").set_index("model")
    error = 2 * stats.sem(truth)
    assert scores.log_likelihood["line"] == pytest.approx(truth.mean(), abs=error)
    assert scores.log_likelihood.max() < scores.log_likelihood["line"] + error
    assert scores.log_likelihood["sctrnn"] == pytest.approx(truth.mean(), abs=0.1)
    assert scores.rmse[["sctrnn", "line"]].tolist() == pytest.approx([1, 1], abs=0.06)


def test_the_report_says_when_a_line_wins_and_the_run_repeats(no_figures):
    run = crossval(small_study(), steps=3, folds=2)
    assert "loses to the line per cell on both scores" in run.summary["finding"]
    scores, differences = run.table("scores").set_index("model"), run.table("differences")
    for row in differences.itertuples():
        assert row.difference == pytest.approx(scores[row.measure]["sctrnn"] - scores[row.measure][row.model])
    assert table_bytes(percept.crossval(run.file("config.yaml"), jobs=1, quiet=True)) == table_bytes(run)


def test_a_cell_with_fewer_trials_than_folds_and_a_response_of_zero_work(no_figures):
    rows = small_study().drop(index=[each for each in range(20) if each % 5])
    rows.loc[30, "response"] = 0
    run = crossval(rows)
    assert run.table("scores").model.tolist() == ["sctrnn", "mean", "line"]
    assert np.isfinite(run.table("trials").select_dtypes("number")).all(axis=None)
    assert "The log observer is left out" in run.file("report.html").read_text()


def test_a_cell_that_a_fold_leaves_without_a_slope_is_refused_by_name(cli):
    small_study().drop(index=range(5, 20)).to_csv("study.csv", index=False)
    result = cli("crossval", "--data", "study.csv")
    assert result.exit_code == 2
    assert "Subject 007 in condition alone has too few trials" in result.stderr
