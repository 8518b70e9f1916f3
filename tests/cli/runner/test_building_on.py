"""Which run a bare command takes, and what becomes of a run whose files have changed."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import percept
from percept import InputError, RunError


def chosen():
    return percept.retrace().config.run


def test_a_bare_command_takes_the_newest_run_wherever_it_was_written(walk, tmp_path_factory):
    Path("new.csv").touch()
    for out in (None, "fit", tmp_path_factory.mktemp("far") / "away", None):
        newest = walk(out=out, data="new.csv")
        assert chosen() == newest.path
    assert percept.list_runs()[-1]["data"] == "new.csv"


def test_with_no_run_one_is_made_first(walk):
    assert percept.load_run(chosen()).kind == "walk"
    shutil.rmtree("runs")
    assert percept.load_run(chosen()).kind == "walk"


def test_another_working_folders_run_is_not_taken(walk, monkeypatch):
    ours = walk()
    Path("other").mkdir()
    with monkeypatch.context() as there:
        there.chdir("other")
        walk(out="../theirs")
    assert chosen() == ours.path


def test_a_renamed_run_and_a_moved_project_are_followed(walk, monkeypatch):
    Path("before").mkdir()
    monkeypatch.chdir("before")
    walk()
    walk().path.rename("named")
    assert chosen() == Path("named").resolve()
    walk(out="deep/fit")
    monkeypatch.chdir("..")
    monkeypatch.chdir(Path("before").rename("after"))
    assert chosen() == Path("deep/fit").resolve()


def test_a_newer_run_that_cannot_be_used_is_never_passed_over(walk, break_at):
    older = walk()
    walk(grid={"seed": [1, 2]}, out="grid")
    with pytest.raises(InputError, match="grid is a grid of runs"):
        chosen()
    break_at(OSError(), lambda task, chunk: True)
    with pytest.raises(RunError):
        walk(out="cut")
    with pytest.raises(InputError, match="percept runs resume cut"):
        chosen()
    Path("cut/manifest.json").write_bytes(b"")
    with pytest.raises(InputError, match="cut cannot be read"):
        chosen()
    shutil.rmtree("cut")
    with pytest.raises(InputError, match="cut has been moved or deleted"):
        chosen()
    assert percept.retrace(run=older).status == "complete"


def test_a_run_that_format_1_wrote_into_the_working_folder_is_found(walk):
    walk()
    newer = walk(out="fit")
    Path("fit/manifest.json").write_text(json.dumps(newer.manifest | {"format": 1}), encoding="utf-8")
    Path(".percept-runs").unlink()
    assert chosen() == newer.path


def test_a_run_deleted_from_the_runs_folder_is_forgotten(walk):
    older = walk()
    shutil.rmtree(walk().path)
    assert chosen() == older.path


@pytest.mark.parametrize("name", ["tables/ends.csv", "steps.npz", "config.yaml", "summary.json"])
@pytest.mark.parametrize("change", [lambda old: b"", lambda old: old + b"\n", None], ids=["emptied", "edited", "gone"])
def test_a_changed_file_is_refused_by_name(walk, cli, name, change):
    file = walk(out="out").path / name
    if change:
        file.write_bytes(change(file.read_bytes()))
    else:
        file.unlink()
    with pytest.raises(InputError, match=name):
        percept.retrace(run="out")
    redrawn = cli("runs", "report", "out")
    assert redrawn.exit_code == 2
    assert name in redrawn.stderr


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tables/trials.csv", lambda path: b""),
        ("tables/trials.csv", lambda path: pd.read_csv(path).to_csv(sep=";", decimal=",").encode()),
        ("tables/trials.csv", lambda path: path.read_text(encoding="utf-8").encode("utf-16")),
        ("tables/trials.csv", lambda path: pd.read_csv(path).drop(columns="response").to_csv().encode()),
        ("tables/trials.csv", lambda path: pd.read_csv(path).assign(response="1,5").to_csv(index=False).encode()),
        ("tables/trials.csv", lambda path: pd.read_csv(path).head(0).to_csv(index=False).encode()),
        ("networks.npz", lambda path: b""),
        ("networks.npz", lambda path: path.read_bytes()[:500]),
        ("summary.json", lambda path: b"{}"),
        ("summary.json", lambda path: json.dumps({"finding": "", "headline": {}}).encode()),
        ("config.yaml", lambda path: b""),
        ("manifest.json", lambda path: json.dumps(json.loads(path.read_bytes()) | {"tables": 3}).encode()),
    ],
)
def test_a_damaged_run_of_format_1_gives_no_traceback(cli, name, content):
    with tarfile.open(Path(__file__).parents[1] / "stored" / "format-1.tar.xz") as archive:
        archive.extractall(".", [each for each in archive if each.name.startswith("train/")], filter="data")
    Path("train", name).write_bytes(content(Path("train", name)))
    refused = cli("sweep-h", "--run", "train", "--dry-run")
    assert refused.exit_code == 2
    assert name in refused.stderr


def test_parts_share_one_queue_and_resume_through_the_whole(walk, break_at):
    whole = percept.tour(jobs=1).table("ends")
    assert list(whole.part.unique()) == ["out", "measured", "back"]
    assert not Path(".percept-runs").exists()
    done = break_at(OSError("full"), lambda task, chunk: (task.drift, task.walker, chunk) == (-1, 2, 3))
    with pytest.raises(RunError, match=r"percept runs resume cut$"):
        percept.tour(jobs=1, out="cut")
    done.clear()
    assert percept.resume("cut").table("ends").equals(whole)
    assert done == [(-1, 2, 3)]
    assert not list(Path("cut").rglob(".lock"))


def test_a_later_part_computes_while_an_earlier_one_is_tabulated(walk, break_at, monkeypatch):
    from threading import Event

    tables, later_part_ran = percept.load_run(walk()).experiment.part("tables"), Event()
    break_at(OSError(), lambda task, chunk: task.drift == -1 and later_part_ran.set())
    tabulate, overlapped = tables.tabulate, []
    monkeypatch.setattr(
        tables, "tabulate", lambda *given: overlapped.append(later_part_ran.wait(60)) or tabulate(*given)
    )
    percept.tour(jobs=1)
    assert overlapped == [True, True]
