"""Small runs of every kind, on synthetic data, as each format stored them (less their figures and page).

Never remake a released format's archive: every later percept must open these. A new format adds one.
"""

import tarfile
from pathlib import Path

import pytest

import percept
from tests.cli.helpers import table_bytes

ARCHIVES = sorted(Path(__file__).parent.glob("format-*.tar.xz"))
LOST_DATA = ("format-1.tar.xz", "stream-fit")
"""That archive lacks the run's data file."""


def runs_in(archive):
    with tarfile.open(archive) as opened:
        paths = [Path(name) for name in opened.getnames()]
    return [path.parts[0] for path in paths if path.parts[1:] == ("manifest.json",)]


every_run = pytest.mark.parametrize(
    ("archive", "name"),
    [(archive, name) for archive in ARCHIVES for name in runs_in(archive)],
    ids=lambda value: Path(value).name.partition(".")[0],
)


@pytest.fixture(autouse=True)
def stored_runs(archive, empty_working_directory):
    with tarfile.open(archive) as opened:
        opened.extractall("runs", filter="data")


@every_run
def test_a_stored_run_opens_whole(name, cli):
    run = percept.load_run(name)
    before = table_bytes(run)
    assert all(len(run.table(table).columns) for table in run.tables)
    assert run.finding in cli("runs", "show", name).stdout
    page = percept.redraw(name).read_text(encoding="utf-8")
    assert "<img" in page
    assert " /study" not in page
    assert table_bytes(run) == before


@every_run
def test_a_stored_config_still_runs(archive, name, cli):
    checked = cli(percept.load_run(name).kind, f"runs/{name}/config.yaml", "--dry-run")
    if (archive.name, name) == LOST_DATA:
        assert "synthetic-listeners.csv" in checked.stderr
    else:
        assert checked.exit_code == 0, checked.stderr


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda archive: archive.name)
def test_stored_networks_are_analysed_and_their_trials_trained_on_again():
    stored, again = percept.load_run("sweep-h"), percept.sweep_h("runs/sweep-h/config.yaml", run="train")
    assert again.headline == pytest.approx(stored.headline, rel=0.05)
    repeated = percept.train("runs/train/config.yaml")
    assert repeated.study.trials.equals(percept.load_run("train").study.trials)
