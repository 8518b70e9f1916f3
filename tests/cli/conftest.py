import sys
from pathlib import Path

import pytest

import percept
import percept.experiments
from percept.catalogue import experiments
from percept.config import draft


@pytest.fixture(autouse=True)
def one_painter(monkeypatch):
    """A command in this process draws its own figures. The second process would not see a test's patches."""
    monkeypatch.setattr("percept.runner.painter.usable_cores", lambda: 1)


@pytest.fixture
def walk(monkeypatch):
    """Adds the experiments walk, retrace and tour from this folder, and returns walk's Python function."""
    folders = [*percept.experiments.__path__, str(Path(__file__).parent)]
    monkeypatch.setattr(percept.experiments, "__path__", folders)
    monkeypatch.setattr(draft, "presets", lambda experiment: {experiment: ""})
    experiments.cache_clear()
    yield percept.walk
    experiments.cache_clear()


@pytest.fixture
def walk_task(walk):
    experiments()["walk"].part("tasks")
    return sys.modules["percept.experiments.walk.tasks"].Walk


@pytest.fixture
def no_figures(monkeypatch):
    """Skips drawing, which is most of a tiny run's time."""

    def save_nothing(figure, stamp, folder):
        folder.mkdir(exist_ok=True)
        (folder / f"{figure.name}.svg").touch()

    monkeypatch.setattr("percept.runner.drawing.save_figure", save_nothing)


@pytest.fixture
def break_at(walk_task, monkeypatch):
    """Makes one chunk raise, once. Returns the list of chunks that were done."""
    monkeypatch.setattr("percept.runner.workers.SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr("percept.runner.workers.WORK_PER_SAVING", 0)
    advance, done = walk_task.advance, []

    def arrange(error, when):
        pending = [error]

        def breaking(task, state, chunk):
            if pending and when(task, chunk):
                raise pending.pop()
            done.append((task.drift, task.walker, chunk))
            return advance(task, state, chunk)

        monkeypatch.setattr(walk_task, "advance", breaking)
        return done

    return arrange
