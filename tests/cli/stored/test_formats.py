"""Small runs of every kind, on synthetic data, as each format stored them (less their figures and page).

Never remake an archive: every later percept must open these. A new format adds one.
"""

import tarfile
from pathlib import Path

import pytest

import percept
from tests.cli.helpers import table_bytes


@pytest.fixture(params=[1], autouse=True)
def stored_runs(request, empty_working_directory):
    with tarfile.open(Path(__file__).with_name(f"format-{request.param}.tar.xz")) as archive:
        archive.extractall("runs", filter="data")


@pytest.mark.parametrize(
    "name",
    ["train", "sweep-h", "dynamics", "recover", "crossval", "localize", "stream", "stream-fit", "reproduce", "grid"],
)
def test_a_stored_run_opens_whole(name, cli):
    run = percept.load_run(name)
    before = table_bytes(run)
    assert all(len(run.table(table).columns) for table in run.tables)
    assert run.summary["finding"] in cli("runs", "show", name).stdout
    assert "<img" in percept.redraw(name).read_text()
    assert table_bytes(run) == before


@pytest.mark.usefixtures("no_figures")
def test_stored_networks_are_analysed_and_their_trials_trained_on_again():
    stored, again = percept.load_run("sweep-h"), percept.sweep_h("runs/sweep-h/config.yaml", run="train")
    assert again.summary["headline"] == pytest.approx(stored.summary["headline"], rel=0.05)
    repeated = percept.train("runs/train/config.yaml")
    assert repeated.study.trials.equals(percept.load_run("train").study.trials)
