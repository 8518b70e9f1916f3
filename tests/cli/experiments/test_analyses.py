"""What is built on a training run: dynamics, recover, the tests, and the Python methods."""

import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import pdist

import percept
from percept.experiments.dynamics import tasks as dynamics_tasks
from percept.experiments.sweep_h.figures import fused_example
from percept.papers.tsfasman2022 import claims
from percept_models.sctrnn.network import Constants, fuse
from tests.cli.helpers import small_study, table_bytes

RECOVER = {"h_prior": [0.01, 0.03, 0.1, 0.3, 10], "studies": 40, "quiet": True}


def trained(rows, folder, steps=300, networks=3):
    rows.to_csv(folder / "study.csv", index=False)
    return percept.train(
        data=folder / "study.csv", networks=networks, fast={"steps": steps}, out=folder / "training", quiet=True
    )


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    return trained(small_study(), tmp_path_factory.mktemp("analyses"))


@pytest.mark.parametrize("values_per_piece", [30_000_000, 2000])
def test_distances_and_components_equal_the_plain_computation(training, monkeypatch, no_figures, values_per_piece):
    monkeypatch.setattr(dynamics_tasks, "VALUES_PER_PIECE", values_per_piece)
    run = percept.dynamics(run=training, network=1, categories=[6, 8, 10], sample=False, quiet=True)
    trials = training.table("trials")
    states = training.hidden_states(trials.stimulus, trials.subject, trials.condition, network=1, sample=False)
    table = run.table("distances").query("network == 1").set_index(["condition", "step"])
    for condition, step in itertools.product(["alone", "pair"], [0, 9, 21]):
        groups = [states[(trials.condition == condition) & (trials.stimulus == each), step] for each in (6, 8, 10)]
        expected = np.concatenate([pdist(group, "cityblock") for group in groups]).mean() / 25
        assert tuple(table.loc[condition, step][1:]) == pytest.approx((expected, expected / np.ptp(states)), rel=1e-4)

    flat = states.reshape(-1, 25).astype(float)
    left, sizes, _ = np.linalg.svd((flat - flat.mean(0)) / flat.std(0), full_matrices=False)
    assert run.summary["share"] == pytest.approx((sizes[:2] ** 2).sum() / (sizes**2).sum(), abs=1e-4)
    first = (left[:, 0] * sizes[0]).reshape(len(trials), 22)[trials.condition == "pair"]
    path, ellipse = (run.table(name).query("condition == 'pair'") for name in ("trajectories", "ellipses"))
    assert path.pc1.abs().to_numpy() == pytest.approx(np.abs(first.mean(0)), abs=1e-3)
    assert ellipse.variance1.to_numpy() == pytest.approx(first[:, [0, 21]].var(0, ddof=1), rel=1e-2)


def test_dynamics_repeats_and_names_the_recipe(training):
    run = percept.dynamics(run=training, jobs=2, quiet=True)
    assert table_bytes(percept.dynamics(run.file("config.yaml"), jobs=1, quiet=True)) == table_bytes(run)
    thrice = percept.dynamics(run=training, draws=3, quiet=True).table("distances").distance
    assert run.table("distances").distance.mean() == pytest.approx(thrice.mean(), rel=0.05)
    page = run.file("report.html").read_text()
    assert "fast recipe" in page
    assert "jackknife" in page


def test_the_test_of_distances_is_the_jackknife_over_subjects(training, no_figures):
    run, trials = percept.dynamics(run=training, sample=False, quiet=True), training.table("trials")
    states = training.hidden_states(trials.stimulus, trials.subject, trials.condition, sample=False)[:, :, 21]

    def difference(rows):
        def mean_distance(own):
            return np.mean(
                [[*pdist(each[group.index], "cityblock")] for _, group in own.groupby("stimulus") for each in states]
            )

        return (mean_distance(rows[rows.condition == "alone"]) - mean_distance(rows[rows.condition == "pair"])) / 25

    without = [difference(trials[trials.subject != subject]) for subject in trials.subject.unique()]
    margin = stats.t.ppf(0.975, 3) * np.sqrt(3 * np.var(without))
    row = run.table("tests").set_index("step").loc[21]
    assert [row.low, row.high] == pytest.approx(difference(trials) + np.array([-margin, margin]), abs=1e-5)


def test_continuous_stimuli_and_separate_groups_are_tested(tmp_path, no_figures):
    rows = small_study()
    rows["stimulus"] += np.random.default_rng(0).uniform(-0.9, 0.9, len(rows))
    training = trained(rows.assign(subject=rows.subject + rows.condition), tmp_path, steps=20, networks=1)
    states = percept.dynamics(run=training, quiet=True)
    assert states.summary["binned"]
    assert (states.table("distances").distance > 0).all()
    for run in (training, percept.sweep_h(run=training, h_prior=[0.1], quiet=True), states):
        assert run.table("tests").p.notna().all()
        assert set(run.table("tests").design) == {"independent"}


def test_hidden_states_are_not_compared_across_ranges(tmp_path, no_figures):
    rows = small_study()
    rows.loc[rows.condition == "pair", ["stimulus", "response"]] *= 3
    run = percept.dynamics(run=trained(rows, tmp_path, steps=20, networks=1), quiet=True)
    assert run.table("tests").empty
    assert "no two conditions share their range" in run.summary["finding"]


@pytest.mark.parametrize(
    ("command", "settings", "cause"),
    [
        ("dynamics", ["network=7"], "no network 7"),
        ("dynamics", ["categories=[600, 601]"], "from 6 to 14"),
        ("dynamics", ["categories=6"], "categories"),
        ("dynamics", ["sample=false", "draws=3"], "draws"),
        ("recover", ["true_h=5000"], "outside the swept"),
        ("recover", ["subjects=2000", "trials=10000"], "limit"),
        ("recover", ["studies=100000"], "limit"),
    ],
)
def test_bad_settings_are_refused_with_their_cause(cli, training, command, settings, cause):
    result = cli(command, "--run", training.path, *(word for each in settings for word in ("--set", each)))
    assert result.exit_code == 2
    assert cause in result.stderr


def test_larger_studies_have_more_power_and_leave_the_others_unchanged(training):
    run = percept.recover(run=training, true_h=[0.2, 1], subjects=[4, 60], trials=30, **RECOVER)
    power = run.table("power").set_index(["true_h", "subjects"])
    assert power["median"][0.2, 60] == pytest.approx(0.2, rel=0.15)
    assert power.median_low[0.2, 60] > power.median_low[0.2, 4]
    assert power.power[0.2, 60] > 0.9 > 0.2 > power.power[1, 60]
    assert "real intervals are wider" in run.file("report.html").read_text()
    studies = run.table("recovery")
    at_edge = percept.recover(run=training, true_h=0.01, **RECOVER).table("recovery")
    assert at_edge.low.isna().any()
    assert at_edge.covers[at_edge.low.isna() & (at_edge.high > 0.01)].all()
    alone = percept.recover(run=training, true_h=0.2, subjects=60, trials=30, **RECOVER).table("recovery")
    assert alone.h.tolist() == studies.query("true_h == 0.2 and subjects == 60").h.tolist()


def test_a_between_subject_study_is_simulated_as_two_groups(tmp_path, no_figures):
    rows = small_study()
    rows["response"] += (rows.stimulus - 10) * rows.subject.map({"007": -0.2, "8": 0, "9": 0.1, "NA": 0.2})
    training = trained(rows.assign(subject=rows.subject + rows.condition), tmp_path)
    groups, pairs = (
        percept.recover(run=training, true_h=0.3, subjects=6, paired=choice, **RECOVER) for choice in (None, True)
    )
    assert "two groups of 6" in groups.summary["finding"]
    assert groups.summary["headline"]["power"] < pairs.summary["headline"]["power"] - 0.1


def test_more_studies_leave_the_first_unchanged_and_a_weaker_prior_is_recovered(training, no_figures):
    few, many = (percept.recover(run=training, true_h=5, **RECOVER | {"studies": count}) for count in (40, 5000))
    pd.testing.assert_frame_equal(many.table("recovery").head(40), few.table("recovery"))
    assert many.summary["headline"]["median H"] == pytest.approx(5, rel=0.1)
    assert many.summary["headline"]["coverage"] == pytest.approx(0.95, abs=0.02)


def test_the_fusion_figure_shows_what_the_network_computes():
    for h_prior, h_sensor in [(1, 1), (0.1, 1), (1, 30)]:
        expected = fuse(0.5, 0.01, 1.0, 0.0, Constants(2, 0.001, h_prior, h_sensor))
        assert fused_example(h_prior, h_sensor) == pytest.approx(float(expected))


def test_a_loaded_run_predicts_as_it_did_in_training(training):
    run, trials = percept.load_run(training.path), training.table("trials")
    predicted = run.predict(trials.stimulus, trials.subject, trials.condition)
    assert predicted.reproduction.to_numpy() == pytest.approx(trials.model.to_numpy(), abs=1e-4)
    assert ((trials.response - predicted["mean"]) / predicted.sd).std() == pytest.approx(1, abs=0.3)
    strong, usual = (np.ptp(run.predict([7, 13], 8, "pair", h_prior=h).reproduction) for h in (0.02, 1))
    assert strong < usual
    assert np.ptp(run.predict([7, 13], "007", "pair", h_sensor=math.inf, sample=False)["mean"]) < 1e-4
    states = run.hidden_states([7, 13], "NA", "alone", h_prior=0.5)
    assert states.shape == (3, 2, 22, 25)
    assert (run.hidden_states([7, 13], "NA", "alone", h_prior=0.5, network=2) == states[2]).all()


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        ((8, "7", "pair"), {}, "no subject 7 in condition pair"),
        ((8, "8"), {}, "alone, pair"),
        (([6, 7, 8], ["8", "9"], "pair"), {}, "one length"),
        (([[6, 7]], "8", "pair"), {}, "one length"),
        ((math.nan, "8", "pair"), {}, "finite"),
        ((8, "8", "pair"), {"h_prior": 0}, "h_prior"),
        ((8, "8", "pair"), {"h_prior": math.inf, "h_sensor": math.inf}, "one of them"),
        ((8, "8", "pair"), {"network": 3}, "no network 3"),
    ],
)
def test_predict_names_what_is_wrong(training, arguments, options, cause):
    with pytest.raises(percept.InputError, match=cause):
        training.predict(*arguments, **options)


def test_claims_need_the_papers_design(training):
    for parts in ({}, {"train": training}):
        assert [claim.verdict for claim in claims(parts)] == ["not tested"] * 6
        assert all("percept reproduce --" in claim.untested for claim in claims(parts))
