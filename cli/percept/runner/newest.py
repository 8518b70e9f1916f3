"""Which run a command builds on when it is given none: the newest, or else an error. Never an older one."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from percept.catalogue import experiments
from percept.errors import InputError
from percept.runner.directory import runs_folder, shown
from percept.runner.history import run_paths
from percept.runner.manifest import Manifest, read_manifest
from percept.runner.stored import Run, load_run

LEDGER = Path(".percept-runs")
"""In the working folder: a line of JSON for each run made from there that others can build on."""


class Made(NamedTuple):
    started: str
    kind: str
    path: str
    """Relative to the working folder where it lies below it, so that the two can move together."""


def note_run(path: Path, manifest: Manifest) -> str | None:
    """Returns a warning if the run could not be noted."""
    if any(manifest["experiment"] in other.foundations for other in experiments().values()):
        try:
            with LEDGER.open("a", encoding="utf-8") as ledger:
                ledger.write(json.dumps(Made(manifest["started"], manifest["experiment"], shown(path))) + "\n")
        except OSError:
            if path.parent != runs_folder().resolve():
                return "The working folder cannot be written to, so later commands will need --run to find this run."
    return None


def _noted() -> list[Made]:
    noted = []
    for line in LEDGER.read_bytes().splitlines() if LEDGER.is_file() else ():
        with suppress(ValueError, TypeError):  # A line that a full disk cut short.
            noted.append(Made(*map(str, json.loads(line))))
    return noted


def _found(paths: list[Path], counts: Callable[[Manifest, Path], bool]) -> list[Made]:
    found = []
    for path in paths:
        with suppress(InputError):
            if counts(manifest := read_manifest(path), path):
                found.append(Made(manifest["started"], manifest["experiment"], str(path)))
    return found


def newest_run(kinds: tuple[str, ...]) -> Run | None:
    """The newest of those in the runs folder and those made from the working folder."""
    noted = {made.started: made for made in _noted()}

    def was_made_here(manifest: Manifest, path: Path) -> bool:
        """A noted run is known by when it started, even under a new name. Runs of format 1 were never noted."""
        return manifest["started"] in noted or (manifest["format"] == 1 and Path(manifest["path"]) == path.resolve())

    nearby = [*run_paths(Path()), *(Path(made.path) for made in noted.values())]
    present = _found(nearby, was_made_here) + _found(run_paths(runs_folder()), lambda manifest, path: True)
    times = {made.started for made in present}
    lost = [made for made in noted.values() if made.started not in times and not _was_cleared_away(Path(made.path))]
    candidates = [made for made in present + lost if made.kind in kinds]
    if not candidates:
        return None
    # Of a run and its copy, the one that is where it was made.
    newest = max(candidates, key=lambda made: (made.started, noted.get(made.started) == made))
    refusal = f"No --run was given, and the newest {newest.kind} run cannot be used."
    if newest in lost:
        cause = "cannot be read" if Path(newest.path).exists() else "has been moved or deleted"
        raise InputError(f"{refusal} {newest.path} {cause}. Name a run with --run, or make a new one.")
    try:
        return load_run(Path(newest.path).resolve(), *kinds)
    except InputError as error:
        raise InputError(f"{refusal} {error}\nTo use another run, name it with --run.") from None


def _was_cleared_away(path: Path) -> bool:
    """The runs folder is the history, so what is deleted from it is meant to be forgotten."""
    return not path.exists() and path.resolve().parent == runs_folder().resolve()
