import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import percept
from percept.experiments.train import tasks
from tests.cli.helpers import small_study, table_bytes

QUICK = {"networks": 2, "fast.steps": 60, "quiet": True}

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def data():
    small_study().to_csv("study.csv", index=False)
    return "study.csv"


def test_the_run_holds_the_contracts_networks_and_indices(data):
    run = percept.train(data=data, **QUICK)
    arrays = run.arrays("networks")
    shapes = {"w_in": (2, 25), "w_rec": (2, 25, 25), "b_var": (2,), "initial_states": (2, 8, 25), "subject": (8,)}
    assert {name: arrays[name].shape for name in shapes} == shapes
    assert [arrays[name].shape for name in ("origin", "scale", "sensor_variance")] == [(8,)] * 3
    indices = run.table("regression_index")
    assert indices.groupby("source").size().to_dict() == {"human": 8, "model": 16}
    first = small_study().query("subject == '007' and condition == 'alone'")
    assert indices.regression_index[0] == pytest.approx(1 - np.polyfit(first.stimulus, first.response, 1)[0])


def test_jobs_and_further_networks_change_nothing(data):
    two = percept.train(data=data, jobs=1, **QUICK)
    assert table_bytes(percept.train(data=data, jobs=2, **QUICK)) == table_bytes(two)
    three = percept.train(data=data, **QUICK | {"networks": 3})
    np.testing.assert_array_equal(three.arrays("networks")["w_rec"][:2], two.arrays("networks")["w_rec"])


def test_a_moved_run_repeats_without_its_data_file(data):
    shutil.move(percept.train(data=data, **QUICK).path, "moved")
    Path(data).unlink()
    assert table_bytes(percept.train("moved/config.yaml")) == table_bytes("moved")


def test_a_grid_over_the_data_of_a_stored_config_reads_it_and_gathers_the_notes(data):
    stored = percept.train(data=data, **QUICK).path / "config.yaml"
    grid = percept.train(stored, grid={"data.keep": ["repeat > 0", "repeat >= 0"]})
    assert [point.summary["data"]["trials"] for point in grid.points] == [120, 160]
    assert "At point 1: Dropped 40 rows: fails repeat > 0." in grid.summary["cautions"]


def test_neither_unit_nor_origin_matters(data):
    expected = percept.train(data=data, **QUICK).table("regression_index")
    rows = small_study()
    rows[["stimulus", "response"]] = 1000 * (rows[["stimulus", "response"]] - 10)
    rows.to_csv("signed.csv", index=False)
    run = percept.train(data="signed.csv", **QUICK)
    pd.testing.assert_frame_equal(run.table("regression_index"), expected, atol=1e-3)
    assert run.predict(-3000, "8", "pair")["mean"].item() < 0


def test_the_readout_follows_the_recipe_unless_it_is_set(data):
    def indices(**settings):
        return percept.train(data=data, **QUICK | settings).table("cells").model

    assert indices().equals(indices(readout="trained"))
    assert not np.allclose(indices(), indices(readout="paper"))
    assert percept.train(data=data, recipe="paper", dry_run=True)["config"]["readout"] == "paper"


def test_a_configured_scale_is_the_papers_rule(data):
    arrays = percept.train(data=data, scale=20, **QUICK).arrays("networks")
    assert [set(arrays[name]) for name in ("origin", "scale", "sensor_variance")] == [{0}, {20}, {0.001}]


def test_conditions_are_compared_by_the_t_test_that_their_subjects_call_for():
    for suffix, design in ((lambda rows: "", "paired"), (lambda rows: rows.condition, "independent")):
        rows = small_study()
        rows.assign(subject=rows.subject + suffix(rows)).to_csv("study.csv", index=False)
        run = percept.train(data="study.csv", **QUICK)
        sides = [own for _, own in run.table("cells").groupby("condition").regression_index]
        expected = stats.ttest_rel(*sides) if design == "paired" else stats.ttest_ind(*sides, equal_var=False)
        [row] = run.table("tests").itertuples()
        assert (row.design, row.p) == (design, pytest.approx(expected.pvalue))
        assert ("same person" in run.file("report.html").read_text(encoding="utf-8")) == (design == "paired")


def test_groups_and_covariates_give_scipys_tests(reference_data):
    folder = reference_data / "observers"
    data = {"path": folder / "shi2022.csv", "subjects": folder / "shi2022_subjects.csv", "covariates": "aq"}
    run = percept.train(data=data | {"columns": {"group": "group"}}, networks=1, fast={"steps": 2}, quiet=True)
    trials = pd.read_csv(data["path"]).dropna(subset="response").groupby(["subject", "condition"])
    index = trials.apply(lambda rows: 1 - stats.linregress(rows.stimulus, rows.response).slope).unstack()
    people = index.join(pd.read_csv(data["subjects"], index_col="subject"))
    asd, td = (people[people.group == name] for name in ("ASD", "TD"))
    expected = {
        ("group", "random", "TD"): stats.ttest_ind(asd.random, td.random, equal_var=False),
        ("group", "walk", "TD"): stats.ttest_ind(asd.walk, td.walk, equal_var=False),
        ("interaction", "random - walk", "TD"): stats.ttest_ind(
            asd.random - asd.walk, td.random - td.walk, equal_var=False
        ),
        ("covariate", "random", "ASD"): stats.pearsonr(*asd[["aq", "random"]].dropna().to_numpy().T),
        ("covariate", "walk", "TD"): stats.pearsonr(*td[["aq", "walk"]].dropna().to_numpy().T),
    }
    tests = run.table("tests").set_index(["kind", "within", "second"])
    for key, test in expected.items():
        ours = tests.loc[key, ["low", "high", "p"]].tolist()
        assert ours == pytest.approx([*test.confidence_interval(), test.pvalue], abs=1e-9)


def test_a_grid_over_recipes_may_set_both(data):
    settings = {"fast.steps": 5, "paper.steps": 5, "grid": {"recipe": ["fast", "paper"]}}
    assert percept.train(data=data, dry_run=True, **settings)["points"] == 2


def test_pretrained_networks_refuse_settings_of_training(data):
    networks = percept.train(data=data, **QUICK).file("networks.npz")
    with pytest.raises(percept.InputError, match="units"):
        percept.train(data=data, pretrained=networks, model={"units": 5})


def test_synthetic_data_is_called_synthetic(cli):
    result = cli("train", "--set", "networks=1", "--set", "fast.steps=20", "--json")
    summary = json.loads(result.stdout)
    assert summary["synthetic"]
    assert "synthetic" in summary["finding"]
    assert "synthetic" in result.stderr


def test_a_diverged_network_is_named_and_left_out(data, monkeypatch):
    whole, finish = percept.train(data=data, **QUICK), tasks.TrainTask.finish

    def first_diverges(task, state):
        result = finish(task, state)
        return result | {"nll": np.where(result["network"] == 0, np.nan, result["nll"])}

    monkeypatch.setattr(tasks.TrainTask, "finish", first_diverges)
    run = percept.train(data=data, **QUICK)
    assert run.summary["diverged"] == [0]
    assert run.summary["rmse"] == whole.table("networks").rmse[1]
    assert list(run.arrays("networks")["network"]) == [1]
    assert "left out of every result: network 0" in (run.path / "report.html").read_text()
    assert set(percept.sweep_h(run=run, h_prior=[0.1]).table("sweep").network) == {1}


def test_the_run_fails_if_every_network_diverges(data, cli):
    result = cli("train", "--data", data, "--set", "networks=2", "--set", "fast={rate: 1e6, steps: 60}")
    assert result.exit_code == 1
    assert "lower `fast.rate`" in result.stderr


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows.drop(columns="response"), "response"),
        (lambda rows: rows.assign(response=rows.response.astype(object).where(rows.index != 5, "oops")), "oops"),
        (lambda rows: rows.assign(response=rows.response.where(rows.index != 5, np.inf)), "inf"),
        (lambda rows: rows.assign(response=rows.response.where(rows.index != 5, 203)), "data.outliers"),
        (lambda rows: rows.assign(stimulus=rows.stimulus.where(rows.subject != "007", 8)), "007"),
    ],
)
def test_bad_data_is_refused_before_a_directory_exists(cli, spoil, cause):
    spoil(small_study()).to_csv("bad.csv", index=False)
    result = cli("train", "--data", "bad.csv")
    assert result.exit_code == 2
    assert cause in result.stderr
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--data", "absent.csv"], "absent.csv"),
        (["--set", "networks=0"], "networks"),
        (["--set", "scale=1"], "below the largest stimulus"),
        (["--set", "paper.steps=5"], "paper.steps"),
        (["--set", "evaluation={sample: false, draws: 3}"], "evaluation.draws"),
        (["--set", "data.keep=Block > 2"], "--data"),
        (["--out", "."], "not empty"),
        (["--jobs", "0"], "--jobs"),
        (["sweep-h"], "No config file or preset"),
    ],
)
def test_bad_options_are_refused_before_a_directory_exists(cli, data, words, cause):
    result = cli("train", *words)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert list(Path().iterdir()) == [Path(data)]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [101, 102, 103])
def test_the_fast_recipe_fits_as_well_as_the_published_networks(reference_data, seed):
    run = percept.train(data=reference_data / "tsfasman2022/trials.csv", seed=seed)
    assert run.summary["nll"] <= -1.354
    assert run.summary["r"] >= 0.985
    assert run.summary["rmse"] <= 0.03
    h = percept.sweep_h(run=run).summary["headline"]
    assert 0.25 <= h["H_prior mechanical"] <= 0.55
    assert 0.08 <= h["H_prior individual"] <= 0.17
