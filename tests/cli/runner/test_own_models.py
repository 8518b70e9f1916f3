import pickle
from pathlib import Path

import pytest

import percept
from percept import InputError, RunError
from tests.cli.helpers import table_bytes

SOURCE = """\
from pathlib import Path
from percept.experiments.walk.gait import Gait

Path("ran").touch()
long = Gait("long", lambda step: 2 * step)
"""


@pytest.fixture
def mine(walk, monkeypatch):
    monkeypatch.setattr("percept.runner.own_models.cache_folder", lambda: Path("cache"))
    Path("mine.py").write_text(SOURCE, encoding="utf-8")
    return Path("mine.py")


@pytest.fixture
def gait(walk):
    from percept.experiments.walk.gait import Gait

    return lambda factor: Gait("long", lambda step: factor * step)


def as_in_a_new_process():
    percept.config.own_models._module.cache_clear()
    Path("ran").unlink(missing_ok=True)


def cut_short(walk, break_at, **arguments):
    break_at(OSError(), lambda task, chunk: task.walker == 2)
    with pytest.raises(RunError):
        walk(out="cut", jobs=1, **arguments)
    as_in_a_new_process()


def test_a_file_and_an_object_give_the_same_run(walk, mine, gait):
    from_file = walk(model_files=mine, grid={"seed": [0, 1]}).points[0]
    assert from_file.headline["mean"] == pytest.approx(2 * walk().headline["mean"])
    assert table_bytes(from_file) == table_bytes(from_object := walk(models=[gait(2)]))
    assert from_object.config.models == ["long"]
    assert from_file.manifest["models"]["long"]["sha256"] == percept.runner.files.sha256(mine)


def test_a_model_from_a_file_travels_without_the_file(walk, mine):
    from percept.runner.own_models import GivenModels, load_models

    [model] = load_models(walk().experiment, GivenModels([mine]))
    sent = pickle.dumps(model)
    mine.unlink()
    as_in_a_new_process()
    assert pickle.loads(sent).load() is pickle.loads(sent).load()
    assert pickle.loads(sent).load().stride(3) == 6


def test_no_config_and_no_opened_run_runs_code(walk, mine, cli):
    run = walk(model_files=mine, models=["long"], label="a")
    as_in_a_new_process()
    walk(run.path / "config.yaml")
    percept.redraw(run)
    assert cli("runs", "show", run.path).exit_code == 0
    for key in ("own_models", "model_files"):
        Path("c.yaml").write_text(f"{key}: [mine.py]", encoding="utf-8")
        with pytest.raises(InputError, match=key):
            walk("c.yaml")
    assert not Path("ran").exists()


def test_resuming_finds_the_file_and_checks_its_hash(walk, mine, break_at, cli):
    cut_short(walk, break_at, model_files=mine)
    mine.write_text(SOURCE.replace("2 *", "3 *"), encoding="utf-8")
    assert "mine.py has changed" in cli("runs", "resume", "cut").stderr
    assert not Path("ran").exists()
    assert "has changed" in cli("runs", "resume", "cut", "--model", mine).stderr
    with pytest.raises(InputError, match="Cannot repeat"):
        walk("cut/config.yaml", model_files=mine)
    mine.write_text(SOURCE, encoding="utf-8")
    assert table_bytes(percept.resume("cut")) == table_bytes(walk(model_files=mine))


def test_resuming_somebody_elses_run_asks_before_running_its_file(walk, mine, break_at, cli, monkeypatch):
    cut_short(walk, break_at, model_files=mine)
    monkeypatch.setattr("percept.runner.own_models.cache_folder", lambda: Path("another-user"))
    assert "give it with --model" in cli("runs", "resume", "cut").stderr
    assert not Path("ran").exists()
    assert cli("runs", "resume", "cut", "--model", mine.rename("moved.py")).exit_code == 0


def test_an_object_is_given_again_to_resume(walk, gait, break_at):
    cut_short(walk, break_at, models=[gait(2)])
    with pytest.raises(InputError, match="was an object"):
        percept.resume("cut")
    with pytest.raises(InputError, match="has changed"):
        percept.resume("cut", models=[gait(3)])
    assert table_bytes(percept.resume("cut", models=[gait(2)])) == table_bytes(walk(models=[gait(2)]))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (SOURCE + "1 / 0", r"mine.py, line 6: ZeroDivisionError"),
        (SOURCE + "def f(:", r"mine.py, line 6: SyntaxError"),
        (SOURCE + "raise SystemExit", r"mine.py, line 6: SystemExit"),
        (SOURCE + "other = Gait('long', abs)", "Two of your models are named long"),
        (SOURCE.replace("2 * step", "stpe"), r"mine.py, line 5: NameError"),
        ("x = 1", "defines no model"),
        ("#" * 2**21, "at most 1 MB"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_mistake_in_the_file_is_bad_input(walk, mine, source, message):
    mine.write_text(source, encoding="utf-8")
    with pytest.raises(InputError, match=message):
        walk(model_files=mine)


def test_a_file_as_notepad_saves_it_is_read(walk, mine):
    mine.write_text(SOURCE, encoding="utf-8-sig", newline="\r\n")
    assert list(walk(model_files=mine).manifest["models"]) == ["long"]
