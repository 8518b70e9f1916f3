"""Claiming a run directory, and knowing whether a live process holds one."""

import os
import secrets
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from percept.errors import InputError

FORMAT = 2
LOCK = ".lock"


def runs_folder() -> Path:
    return Path(os.environ.get("PERCEPT_RUNS") or "runs").expanduser()


def shown(path: Path) -> str:
    """Relative to the working directory where it lies below it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def resume_command(path: Path) -> str:
    return f"percept runs resume {shlex.quote(shown(path))}"


def check_unused(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        cause = "is not empty" if out.is_dir() else "is a file"
        raise InputError(f"--out {out} {cause}. Name a new or empty directory; nothing is ever overwritten.")


def claim(experiment: str, out: Path | None) -> Path:
    """A directory that no other run has. Creating the lock file is the atomic step."""
    path = out or runs_folder() / f"{datetime.now():%Y%m%d-%H%M%S}-{experiment}-{secrets.token_hex(3)}"
    try:
        check_unused(path)
        path.mkdir(parents=True, exist_ok=True)
        (path / LOCK).touch(exist_ok=False)
    except OSError as error:
        raise InputError(f"Cannot make the run directory {path}: {error.strerror}.") from None
    return path.resolve()


@contextmanager
def holding(path: Path, patience: float = 1.0) -> Iterator[None]:
    """The system releases the lock when its process ends, however it ends."""
    from filelock import FileLock, Timeout

    lock = FileLock(path / LOCK, timeout=patience)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"The run {shown(path)} is still running in another process.") from None
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    try:
        with holding(path, patience=0):
            return False
    except InputError:
        return True
    except OSError:  # Somebody else's run, which we may read but not lock.
        return False
