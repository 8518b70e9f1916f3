"""Following a run's inputs when the run, or a folder that held both, has moved."""

from collections.abc import Mapping
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath
from typing import Any, TypeVar

from percept.runner.stored import Run

KEPT_INPUTS = "inputs"
"""The folder of a run that holds the data frames which it was given."""

Values = TypeVar("Values")


def _moves(run: Run) -> dict[PurePath, Path]:
    """Old folders and their new places."""
    made_at = run.manifest["path"]
    old, new = (PurePosixPath if made_at.startswith("/") else PureWindowsPath)(made_at), run.path
    moves: dict[PurePath, Path] = {old / KEPT_INPUTS: new / KEPT_INPUTS}
    if old.parent.name in ("points", "parts"):
        moves[old.parents[1] / KEPT_INPUTS] = new.parents[1] / KEPT_INPUTS
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    # This is the outermost folder that came along. If it is still in its old place, it was only copied.
    return moves if Path(old).exists() else moves | {old: new}


def relocated(values: Values, run: Run) -> Values:
    """Settings or input hashes, with every path that moved with the run brought up to date."""
    return with_paths_moved(values, _moves(run))


def with_paths_moved(values: Values, moves: Mapping[PurePath, Path]) -> Values:
    def follow(value: object) -> Any:
        if isinstance(value, dict):
            return {follow(name): follow(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [follow(item) for item in value]
        if isinstance(value, str | Path):
            for old, new in moves.items():
                if (path := type(old)(value)).is_relative_to(old):
                    return str(new.joinpath(*path.relative_to(old).parts))
        return value

    return follow(values)
