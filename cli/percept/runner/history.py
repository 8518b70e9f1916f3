"""Listing and comparing stored runs."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from percept.errors import InputError
from percept.runner.directory import runs_folder
from percept.runner.stored import Run, load_run, open_run


def _run_paths(folder: Path) -> Iterator[Path]:
    return (path for path in sorted(folder.glob("*")) if path.is_dir() and not path.name.startswith("."))


def describe_state(run: Run) -> dict[str, Any]:
    """An unfinished run has no headline, whatever files it has written."""
    status = run.status
    return {
        "run": str(run.path),
        "experiment": run.experiment.name + (" grid" if run.is_grid else ""),
        "status": status,
        "started": run.manifest["started"],
        "headline": dict(run.summary["headline"]) if status == "complete" else {},
        "synthetic": status == "complete" and bool(run.summary.get("synthetic")),
        "error": run.manifest.get("error"),
    }


def list_runs(folder: str | os.PathLike[str] | None = None) -> list[dict[str, Any]]:
    """The state and headline result of every run in a folder, oldest first."""
    if folder is not None and not Path(folder).is_dir():
        raise InputError(f"There is no folder {folder}.")
    states = []
    for path in _run_paths(Path(folder) if folder else runs_folder()):
        try:
            states.append(describe_state(open_run(path)))
        except (InputError, OSError, LookupError, TypeError, ValueError) as error:
            cause = str(error) if isinstance(error, InputError) else f"The run {path} is damaged."
            unknown = {"experiment": "", "started": "", "headline": {}, "synthetic": False}
            states.append({"run": str(path.resolve()), "status": "unreadable", "error": cause} | unknown)
    return sorted(states, key=lambda state: state["started"])


def newest_run(experiment: str) -> Run | None:
    fitting = [state for state in list_runs() if (state["experiment"], state["status"]) == (experiment, "complete")]
    return open_run(fitting[-1]["run"]) if fitting else None


def compare_runs(*names: str | os.PathLike[str]) -> dict[str, Any]:
    """The settings and inputs in which runs differ, and their headline results: one value per run."""
    from percept.config.resolved import flatten

    if len(names) < 2:
        raise InputError("Name at least two runs to compare.")
    runs = [load_run(name) for name in names]
    settings = _side_by_side([{"experiment": run.experiment.name} | flatten(run.settings) for run in runs])
    settings["input hashes"] = [sorted(digest[:8] for digest in run.manifest["inputs"].values()) for run in runs]
    return {
        "runs": [str(run.path) for run in runs],
        "config": {key: values for key, values in settings.items() if values.count(values[0]) < len(values)},
        "results": _side_by_side([run.summary["headline"] for run in runs]),
    }


def _side_by_side(mappings: Sequence[dict[str, Any]]) -> dict[str, list[Any]]:
    return {key: [other.get(key) for other in mappings] for mapping in mappings for key in mapping}
