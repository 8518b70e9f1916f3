"""Claiming a run directory, and naming one to the user."""

import os
import re
import secrets
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from percept.errors import InputError
from percept.runner.lock import HEARTBEAT, LOCK, Held, is_locked, locked

FORMAT = 2
BEFORE_THE_MANIFEST = (LOCK, HEARTBEAT, ".*.partial", "config.yaml", "inputs")
"""All that a run can have written if it was killed before it became resumable."""


def runs_folder() -> Path:
    return Path(os.environ.get("PERCEPT_RUNS") or "runs").expanduser()


def shown(path: Path) -> str:
    """Relative to the working directory where it lies below it. Forward slashes can be pasted into any shell."""
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()


def command_line(words: Iterable[str]) -> str:
    """As it is typed into this system's shell. Only double quotes work in both cmd.exe and PowerShell."""
    if sys.platform != "win32":
        return shlex.join(words)
    return " ".join(word if re.fullmatch(r"[\w./:-]+", word) else '"' + word.replace('"', '""') + '"' for word in words)


def resume_command(path: Path) -> str:
    name = shown(path)
    return command_line(["percept", "runs", "resume", f"./{name}" if name.startswith(("-", "~")) else name])


def _is_abandoned_claim(path: Path) -> bool:
    """A run's lock file, with nothing beside it that could be resumed."""
    entries = list(path.iterdir())
    return path / LOCK in entries and all(any(map(entry.match, BEFORE_THE_MANIFEST)) for entry in entries)


def _in_use(out: Path) -> InputError:
    cause = "is not empty" if out.is_dir() else "is a file"
    return InputError(f"--out {out} {cause}. Name a new or empty directory; nothing is ever overwritten.")


def check_unused(out: Path) -> None:
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not out.is_dir() or not _is_abandoned_claim(out) or is_locked(out):
        raise _in_use(out)


@contextmanager
def claimed(experiment: str, out: Path | None) -> Iterator[Path]:
    """Holds a directory that no other run has. Taking the lock is the atomic step."""
    path = out or runs_folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{experiment}-{secrets.token_hex(3)}"
    with ExitStack() as stack:
        try:
            check_unused(path)
            path.mkdir(parents=True, exist_ok=True)
            stack.enter_context(holding(path.resolve()))
        except OSError as error:
            raise InputError(f"Cannot make the run directory {path}: {error.strerror}.") from None
        if not _is_abandoned_claim(path):  # Another run came and went since the check.
            raise _in_use(path)
        yield path.resolve()


@contextmanager
def holding(path: Path) -> Iterator[None]:
    """Keeps other processes out of a run. If the block ends well the run is complete, and needs no lock file."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(path))
        except Held as held:
            raise InputError(f"The run {shown(path)} is still running in another process.{held}") from None
        yield
    with suppress(OSError):  # Windows refuses while another process is looking at the lock.
        (path / LOCK).unlink()
