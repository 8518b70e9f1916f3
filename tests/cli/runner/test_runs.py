import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import percept
from percept import InputError, RunError
from percept.runner import directory, files
from tests.cli.helpers import table_bytes


def edit_manifest(run, **changes):
    path = Path(run) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_run_holds_the_files_of_the_contract_and_nothing_else(walk):
    run = walk(label="a", out="out")
    found = {path.relative_to(run.path).as_posix() for path in run.path.rglob("*") if path.is_file()}
    figures = {"figures/ends.png", "figures/ends.svg", "figures/ends.pdf"}
    results = {"summary.json", "tables/ends.csv", "steps.npz"}
    assert found == {"config.yaml", "manifest.json", "report.html"} | results | figures
    assert run.manifest["files"] == {name: files.sha256(run.path / name) for name in results}
    assert run.manifest["status"] == "complete"
    assert {"format", "command", "seed", "versions", "device", "inputs", "timings"} <= run.manifest.keys()


def test_results_depend_on_the_seed_and_not_on_jobs(walk):
    assert table_bytes(walk(jobs=1)) == table_bytes(walk(jobs=3)) != table_bytes(walk(seed=1))


def test_a_moved_run_repeats_and_redraws(walk):
    run = walk(drift=1e-7, label="no", seed=4)
    shutil.move(run.path, "moved")
    assert table_bytes(walk("moved/config.yaml")) == table_bytes("moved")
    page = Path("moved/report.html").read_bytes()
    Path("moved/report.html").unlink()
    assert percept.redraw("moved").read_bytes() == page


def test_runs_started_together_get_their_own_directories(walk):
    with ThreadPoolExecutor(20) as pool:
        runs = list(pool.map(lambda seed: walk(seed=seed, quiet=True), range(20)))
    assert len({run.path for run in runs}) == 20
    assert [state["status"] for state in percept.list_runs()] == ["complete"] * 20


def test_an_empty_directory_is_claimed_once():
    Path("out").mkdir()
    with directory.claimed("walk", Path("out")), pytest.raises(InputError, match="not empty"):
        directory.claimed("walk", Path("out")).__enter__()


def test_bad_input_and_a_dry_run_write_nothing(walk):
    with pytest.raises(InputError):
        walk(drift=101)
    estimate = walk(dry_run=True, steps=5, grid={"seed": [1, 2]})
    assert (estimate["tasks"], estimate["chunks"], estimate["points"]) == (6, 30, 2)
    assert not any(Path().iterdir())


@pytest.mark.parametrize(
    ("error", "raised", "status"),
    [(KeyboardInterrupt(), KeyboardInterrupt, "interrupted"), (OSError(28, "No space"), RunError, "failed")],
)
def test_resuming_continues_from_the_checkpoint(walk, break_at, error, raised, status):
    whole = walk()
    done = break_at(error, lambda task, chunk: (task.walker, chunk) == (2, 2))
    with pytest.raises(raised, match="percept runs resume out"):
        walk(out="out", jobs=1)
    with pytest.raises(InputError, match=status):
        percept.load_run("out")
    done.clear()
    assert table_bytes(percept.resume("out")) == table_bytes(whole)
    assert done == [(0, 2, 2), (0, 2, 3)]


@pytest.fixture
def unfinished(walk, break_at):
    Path("input.txt").write_text("one")
    break_at(OSError(), lambda task, chunk: task.walker == 2)
    with pytest.raises(RunError):
        walk(out="runs/cut", jobs=1, data="input.txt")
    edit_manifest("runs/cut", status="running")
    return Path("runs/cut").resolve()


def test_a_truncated_checkpoint_is_done_again(walk, unfinished):
    checkpoint = unfinished / "checkpoints" / "0-0.npz"
    checkpoint.write_bytes(checkpoint.read_bytes()[:200])
    assert table_bytes(percept.resume(unfinished)) == table_bytes(walk())


def test_the_lock_tells_a_live_run_from_a_killed_one(unfinished):
    assert percept.list_runs()[0]["status"] == "interrupted"
    with directory.holding(unfinished):
        assert percept.list_runs()[0]["status"] == "running"
        with pytest.raises(InputError, match="still running"):
            percept.resume(unfinished)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda run: Path("input.txt").write_text("two"), "input.txt has changed"),
        (lambda run: Path("input.txt").unlink(), "is gone"),
        (lambda run: (run / "config.yaml").write_text("steps: 9"), "config.yaml has changed"),
        (lambda run: edit_manifest(run, versions={"jax": "0.1"}), "jax 0.1"),
        (lambda run: edit_manifest(run, device={"backend": "tpu"}), "started on the tpu backend"),
        (lambda run: edit_manifest(run, format=1), "an earlier percept"),
    ],
)
def test_resuming_refuses_what_has_changed(unfinished, change, cause):
    change(unfinished)
    with pytest.raises(InputError, match=cause):
        percept.resume(unfinished)


def test_a_grid_point_equals_the_single_run_and_the_grid_repeats(walk):
    grid = walk(grid={"drift": [0, 2], "legs.1.length": [1, 2, 3], "label": ["007"]})
    assert table_bytes(grid.points[3]) == table_bytes(walk(drift=2, label="007"))
    table = grid.table("grid")
    assert list(table["legs.1.length"]) == [1, 2, 3] * 2
    assert set(table.label) == {"007"}
    assert table["mean"][3] == pytest.approx(table["mean"][0] + 8)
    assert len(grid.table("ends")) == 18
    assert table_bytes(walk(grid.path / "config.yaml")) == table_bytes(grid)


def test_a_repeat_refuses_changed_inputs_unless_they_are_given_again(walk):
    Path("input.txt").write_text("one")
    walk(data="input.txt", out="first")
    Path("input.txt").write_text("two")
    with pytest.raises(InputError, match=r"input\.txt has changed"):
        walk("first/config.yaml")
    assert walk("first/config.yaml", data="input.txt").status == "complete"


def test_a_moved_project_resumes_and_repeats(walk, break_at):
    Path("before").mkdir()
    Path("before/input.txt").write_text("one")
    break_at(OSError(), lambda task, chunk: task.walker == 2)
    with pytest.raises(RunError):
        walk(data="before/input.txt", out="before/runs/a", jobs=1)
    Path("before").rename("after")
    assert table_bytes(percept.resume("after/runs/a")) == table_bytes(again := walk("after/runs/a/config.yaml"))
    assert again.config.data.path == Path("after/input.txt").resolve()


def test_a_changed_setting_that_cannot_affect_the_run_is_refused(walk):
    with pytest.raises(InputError, match=r"`laces\.length` cannot affect this run: nobody has shoes"):
        walk(shoes=False, laces={"length": 2})
    with pytest.raises(InputError, match=r"laces\.length"):
        walk(shoes=False, grid={"laces.length": [1, 2]})
    assert not Path("runs").exists()
    assert walk(shoes=False, laces={"length": 1}).status == "complete"
    point = walk(laces={"length": 2}, grid={"shoes": [True, False]}).points[1]
    assert table_bytes(walk(point.path / "config.yaml")) == table_bytes(point)
    with pytest.raises(InputError, match=r"laces\.length"):
        walk(point.path / "config.yaml", laces={"length": 3})


def test_every_point_is_checked_before_any_starts(walk):
    with pytest.raises(InputError, match=r"grid point drift=101\.0"):
        walk(grid={"drift": [0, 101]})
    assert not Path("runs").exists()


def test_a_failed_point_spares_the_rest_and_is_retried_alone(walk, break_at):
    whole = walk(grid={"drift": [0, 1, 2]})
    done = break_at(ZeroDivisionError("oops"), lambda task, chunk: task.drift == 1)
    with pytest.raises(RunError, match="point 2: ZeroDivisionError: oops"):
        walk(grid={"drift": [0, 1, 2]}, out="out")
    assert list(files.read_table(Path("out/tables/grid.csv"), []).status) == [
        "complete",
        "failed",
        "complete",
    ]
    done.clear()
    assert table_bytes(percept.resume("out")) == table_bytes(whole)
    assert {drift for drift, _, _ in done} == {1}


def test_a_grid_whose_every_point_fails_says_why(walk, walk_task, monkeypatch):
    monkeypatch.setattr(walk_task, "finish", lambda task, state: 1 / 0)
    with pytest.raises(RunError, match=r"(?s)0 of 2 grid points.*point 2: ZeroDivisionError"):
        walk(grid={"seed": [1, 2]})


def test_the_list_survives_damaged_and_newer_runs(walk, cli):
    good, broken, newer, emptied = (walk() for _ in range(4))
    (broken.path / "manifest.json").write_text("[")
    (emptied.path / "summary.json").write_text("[]")
    edit_manifest(newer, format=99)
    states = {state["run"]: state for state in json.loads(cli("runs", "list", "--json").stdout)}
    assert states[str(good.path)]["headline"] == good.summary["headline"]
    assert [states[str(run.path)]["status"] for run in (broken, newer, emptied)] == ["unreadable"] * 3
    assert good.path.name in cli("runs", "list").stdout
    refusal = cli("runs", "show", newer.path.name)
    assert refusal.exit_code == 2
    assert "format 99" in refusal.stderr


def test_compare_shows_what_differs_beside_the_results(walk, cli):
    first, second = walk(), walk(drift=0.5)
    comparison = percept.compare_runs(first, second)
    assert comparison["config"] == {"drift": [0.0, 0.5]}
    assert comparison["results"]["mean"][1] == pytest.approx(comparison["results"]["mean"][0] + 2)
    assert "drift" in cli("runs", "compare", first.path, second.path).stdout


def test_a_label_stays_text_everywhere(walk, cli):
    label = "=<script>[bold]$\\x$\x1b[2J"
    run = walk(label=label)
    assert "<script>" not in (run.path / "report.html").read_text()
    assert ",'=<script>" in (run.path / "tables/ends.csv").read_text()
    assert set(run.table("ends").label) == {label}
    assert "[bold]$\\x$\\x1b[2J" in cli("runs", "show", run.path).stdout
