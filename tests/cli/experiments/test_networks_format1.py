"""Trained networks that format 1 stored."""

import tarfile
from pathlib import Path

import pandas as pd
import pytest

import percept

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture(autouse=True)
def stored_runs(empty_working_directory):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall("runs", filter="data")


def test_they_give_the_h_and_the_reproductions_that_they_gave():
    stored, again = percept.load_run("sweep-h"), percept.sweep_h("runs/sweep-h/config.yaml", run="train")
    assert again.summary["headline"] == pytest.approx(stored.summary["headline"], rel=0.03)
    training = percept.load_run("train")
    trials = training.table("trials")
    predicted = training.predict(trials.stimulus, trials.subject, trials.condition)
    assert (predicted.reproduction - trials.model).abs().mean() < 0.02  # The posterior noise is drawn anew.


def test_a_repeat_keeps_their_scale_and_readout():
    stored, again = percept.load_run("train"), percept.train("runs/train/config.yaml")
    assert (again.config.scale, again.config.readout) == (stored.arrays("networks")["scale"], "paper")


@pytest.mark.parametrize("name", ["dynamics", "recover"])
def test_their_analyses_run_again_and_say_that_the_stored_tests_are_old(name):
    assert any("percept 0.1.0" in caution for caution in percept.load_run(name).describe().cautions)
    assert getattr(percept, name)(f"runs/{name}/config.yaml", run="train").status == "complete"


@pytest.mark.parametrize(
    "spoil",
    [
        lambda rows: rows[rows.subject != rows.subject[0]],
        lambda rows: rows.iloc[1:],
        lambda rows: rows.assign(response=rows.response.to_numpy()[::-1]),
        lambda rows: rows.drop(columns="stimulus"),
        lambda rows: rows.head(0),
    ],
)
def test_trials_that_no_longer_agree_with_them_are_refused(spoil, cli):
    path = Path("runs/train/tables/trials.csv")
    spoil(pd.read_csv(path, dtype=str, keep_default_na=False)).to_csv(path, index=False)
    for words in (["sweep-h", "--run", "train"], ["train", "runs/train/config.yaml"]):
        result = cli(*words)
        assert result.exit_code == 2
        assert "trials.csv" in result.stderr
