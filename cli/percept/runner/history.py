"""Listing and comparing stored runs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, TypedDict, TypeVar

from percept.config.resolved import flatten
from percept.errors import InputError
from percept.runner.directory import runs_folder
from percept.runner.manifest import Status
from percept.runner.stored import Run, load_run, open_run

Value = TypeVar("Value")


class RunState(TypedDict):
    run: str
    experiment: str
    status: Status | Literal["unreadable"]
    started: str
    headline: dict[str, float | None]
    data: str
    synthetic: bool
    error: str | None


class Comparison(TypedDict):
    """Each list has one value per run."""

    runs: list[str]
    config: dict[str, list[object]]
    results: dict[str, list[float | None]]


def run_paths(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.glob("*")) if path.is_dir() and not path.name.startswith(".")]


def describe_state(run: Run) -> RunState:
    """An unfinished run has no headline, whatever files it has written."""
    status = run.status
    return RunState(
        run=str(run.path),
        experiment=f"{run.kind} grid" if run.is_grid else run.kind,
        status=status,
        started=run.manifest["started"],
        headline=run.headline if status == "complete" else {},
        data=run.manifest.get("data", ""),
        synthetic=status == "complete" and run.outline.synthetic,
        error=run.manifest.get("error"),
    )


def _state_at(path: Path) -> RunState:
    try:
        return describe_state(open_run(path))
    except (InputError, OSError) as error:
        return RunState(
            run=str(path.resolve()),
            experiment="",
            status="unreadable",
            started="",
            headline={},
            data="",
            synthetic=False,
            error=str(error),
        )


def list_runs(folder: str | os.PathLike[str] | None = None) -> list[RunState]:
    """The state and headline result of every run in a folder, oldest first."""
    if folder is not None and not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}.")
    states = map(_state_at, run_paths(Path(folder) if folder else runs_folder()))
    return sorted(states, key=lambda state: state["started"])


def compare_runs(*names: str | os.PathLike[str]) -> Comparison:
    """The settings and inputs in which runs differ, and their headline results."""
    if len(names) < 2:
        raise InputError("Name at least two runs to compare.")
    runs = [load_run(name) for name in names]
    settings = _side_by_side([_differences(run) for run in runs])
    return Comparison(
        runs=[str(run.path) for run in runs],
        config={key: values for key, values in settings.items() if values.count(values[0]) < len(values)},
        results=_side_by_side([run.headline for run in runs]),
    )


def _differences(run: Run) -> dict[str, object]:
    """All that may set a run apart from another."""
    return {
        "experiment": run.kind,
        "run format": run.format,
        **flatten(run.settings),
        "input hashes": sorted(digest[:8] for digest in run.manifest["inputs"].values()),
        **{f"hash of {name}": model["sha256"][:8] for name, model in run.manifest.get("models", {}).items()},
    }


def _side_by_side(mappings: Sequence[Mapping[str, Value | None]]) -> dict[str, list[Value | None]]:
    return {key: [other.get(key) for other in mappings] for mapping in mappings for key in mapping}
