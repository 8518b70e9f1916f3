import sys
from pathlib import Path

import pytest

import percept
import percept.experiments
from percept.catalogue import experiments
from percept.config import draft


@pytest.fixture
def walk(monkeypatch):
    """Adds the experiment in tests/cli/walk, and returns its Python function."""
    folders = [*percept.experiments.__path__, str(Path(__file__).parent)]
    monkeypatch.setattr(percept.experiments, "__path__", folders)
    monkeypatch.setattr(draft, "presets", lambda experiment: {"walk": ""})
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
