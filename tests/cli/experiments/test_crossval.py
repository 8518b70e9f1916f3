import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import percept
from percept.fitted.ranking import rank_models, winner
from tests.cli.experiments.ordered import ANCHORED, ordered_study
from tests.cli.helpers import small_study, table_bytes


def crossval(rows, models=("sctrnn", "mean", "line"), steps=20, **settings):
    rows.to_csv("study.csv", index=False)
    networks = {"networks": 1, "fast": {"steps": steps}} if "sctrnn" in models else {}
    return percept.crossval(**{"data": "study.csv", "models": list(models), "quiet": True} | networks | settings)


def test_held_out_responses_reach_neither_their_folds_networks_nor_its_predictions(no_figures):
    rows = small_study()
    before = crossval(rows, folds=3)
    held_out = before.table("trials").fold == 1
    after = crossval(rows.assign(response=rows.response.where(~held_out, 1.4 * rows.response)), folds=3)
    old, new = before.arrays("networks"), after.arrays("networks")
    for name in ("w_rec", "initial_states"):
        assert [np.array_equal(*pair) for pair in zip(old[name], new[name], strict=True)] == [False, True, False]
    columns = ["fold", "sctrnn", "mean", "line"]
    pd.testing.assert_frame_equal(before.table("trials")[held_out][columns], after.table("trials")[held_out][columns])


def test_no_response_decides_how_long_the_folds_train_and_by_default_all_allowed_models_run():
    narrow, configs = small_study().eval("stimulus = stimulus + 30\nresponse = response + 30"), []
    for factor in (1, 1.3):
        narrow.assign(response=factor * narrow.response).to_csv("study.csv", index=False)
        configs.append(percept.crossval(data="study.csv", dry_run=True)["config"])
    assert configs[0] == configs[1]
    assert configs[0]["models"] == ["sctrnn", "mean", "line", "log_observer", "bls", "bls_gauss"]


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
    assert "loses to the line per cell on both scores" in run.finding
    scores, differences = run.table("scores").set_index("model"), run.table("differences")
    for row in differences.itertuples():
        assert row.difference == pytest.approx(scores[row.measure]["sctrnn"] - scores[row.measure][row.model])
    assert table_bytes(percept.crossval(run.file("config.yaml"), jobs=1, quiet=True)) == table_bytes(run)


def test_every_model_has_the_same_folds_and_gives_a_wild_response_the_density_of_a_lapse(no_figures):
    rows = small_study()
    rows.loc[0, "response"] = 40
    trials = crossval(rows, steps=200, folds=3).table("trials")
    assert trials.fold.equals(trials.groupby(["subject", "condition"]).cumcount() % 3)
    assert trials.filter(like="log_likelihood").loc[0].tolist() == pytest.approx([np.log(0.01 / 42)] * 3, abs=1e-3)


def test_a_cell_with_fewer_trials_than_folds_and_a_response_of_zero_work(no_figures):
    rows = small_study().drop(index=[each for each in range(20) if each % 5])
    rows.loc[30, "response"] = 0
    run = crossval(rows, ["line", "log_observer"])
    assert np.isfinite(run.table("trials").select_dtypes("number")).all(axis=None)


def test_a_cell_that_a_fold_leaves_without_a_slope_is_refused_by_name(cli):
    small_study().drop(index=range(5, 20)).to_csv("study.csv", index=False)
    result = cli("crossval", "--data", "study.csv")
    assert result.exit_code == 2
    assert "Subject 007 in condition alone has too few trials" in result.stderr


def test_an_aborted_sitting_is_named_and_changes_no_score(no_figures):
    rows = small_study()
    without, run = (crossval(pd.concat([rows, rows.iloc[[0, 5, 10][:n]].assign(subject="new")])) for n in (0, 3))
    assert any("too few trials" in each and "'new'" in each for each in run.describe().cautions)
    pd.testing.assert_frame_equal(*(each.table("subjects").query("model != 'sctrnn'") for each in (without, run)))


def test_a_setting_of_the_networks_is_refused_without_them():
    with pytest.raises(percept.InputError, match="`networks` cannot affect this run"):
        crossval(small_study(), ["line"], networks=3)


def test_a_users_model_is_scored_and_its_twin_is_no_winner(no_figures):
    Path("mine.py").write_bytes(ANCHORED.encode())
    run = crossval(ordered_study(people=4), ["mean", "line"], model_files="mine.py")
    scores = run.table("scores").set_index("model")
    assert scores.log_likelihood["anchored"] == pytest.approx(scores.log_likelihood["line"], abs=1e-3)
    assert "no model wins clearly" in run.finding and scores.pxp.sum() == pytest.approx(1)


@pytest.mark.parametrize("models", [2, 5])
def test_equally_good_models_rarely_give_a_winner_and_a_better_one_mostly_does(models):
    random, trials = np.random.default_rng(0), pd.Series(np.full(20, 100))

    def named(lead):
        draws = random.normal(0, 3, (100, 20, models)) + lead * (np.arange(models) == 1)
        return [winner(rank_models(pd.DataFrame(each).add_prefix("m"), trials)) for each in draws]

    assert named(0).count(None) >= 95 and named(8).count("m1") >= 95


def test_a_run_of_format_1_keeps_its_numbers_and_its_methods(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    run = percept.load_run(next(tmp_path.rglob("crossval")))
    report = run.describe()
    assert "pxp" not in run.table("scores") and "Student's t" in " ".join(report.methods)
    assert any("0.1.0" in each for each in report.cautions) and percept.redraw(run).is_file()
    again = percept.crossval(run.file("config.yaml"), models=["sctrnn", "line"], quiet=True)
    assert again.format == 2 and len(again.table("trials")) == len(run.table("trials"))
