"""Following a run's inputs when the folder that held both has moved."""

from pathlib import Path
from typing import Any

from percept.runner.stored import Run


def _moved_folder(run: Run) -> tuple[Path, Path] | None:
    """The old and new place of the outermost folder that moved with the run, if it has left the old one."""
    old, new = Path(run.manifest["path"]), run.path
    while old.name and old.name == new.name:
        old, new = old.parent, new.parent
    return None if old.exists() else (old, new)


def relocated(values: Any, run: Run) -> Any:
    """Settings or input hashes, with every path below the moved folder brought up to date."""
    if not (moved := _moved_folder(run)):
        return values
    old, new = moved

    def follow(value: Any) -> Any:
        if isinstance(value, dict):
            return {follow(name): follow(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [follow(item) for item in value]
        if isinstance(value, str) and Path(value).is_absolute() and Path(value).is_relative_to(old):
            return str(new / Path(value).relative_to(old))
        return value

    return follow(values)
