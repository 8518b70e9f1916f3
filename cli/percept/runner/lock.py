"""Knowing whether a live process holds a run directory, however its last holder ended."""

import errno
import os
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

LOCK = ".lock"
HEARTBEAT = ".heartbeat"
"""Stands in for the lock on a file system that has none, as on some clusters."""
SECONDS_BETWEEN_BEATS = 2.0
SECONDS_OF_SILENCE = 30.0
"""A holder whose heartbeat is older than this has died."""
NO_LOCKS = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP)


class Held(Exception):
    """Another process holds the directory. The text is any further advice."""


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            # The patience outlasts a process that is only asking `is_locked`.
            stack.enter_context(_system_lock(folder, patience=1.0))
        except OSError as error:
            if error.errno not in NO_LOCKS:
                raise
            (folder / LOCK).touch()
            stack.enter_context(_heartbeat(folder))
        yield


def is_locked(folder: Path) -> bool:
    if not (folder / LOCK).exists():
        return False
    try:
        with _system_lock(folder, patience=0):
            return _is_beating(folder)
    except Held:
        return True
    except OSError:  # A file system without locks, or somebody else's run, which we may read but not lock.
        return _is_beating(folder)


@contextmanager
def _system_lock(folder: Path, patience: float) -> Iterator[None]:
    """The system releases it when its process ends."""
    from filelock import FileLock, Timeout

    # Preserving the file also rules out the library's own fallback, which a killed job on another node never frees.
    lock = FileLock(folder / LOCK, timeout=patience, preserve_lock_file=True)
    try:
        lock.acquire()
    except Timeout:
        raise Held from None
    try:
        yield
    finally:
        lock.release()


def _is_beating(folder: Path) -> bool:
    try:
        with (folder / HEARTBEAT).open("rb") as file:  # Opening it makes a network file system look again.
            return time.time() - os.fstat(file.fileno()).st_mtime < SECONDS_OF_SILENCE
    except OSError:
        return False


@contextmanager
def _heartbeat(folder: Path) -> Iterator[None]:
    file, stop = folder / HEARTBEAT, threading.Event()
    if file.exists() and not _is_beating(folder):
        file.unlink(missing_ok=True)
    try:
        file.touch(exist_ok=False)
    except FileExistsError:
        raise Held(f" If it was killed just now, try again in {SECONDS_OF_SILENCE:.0f} seconds.") from None

    def beat() -> None:
        while not stop.wait(SECONDS_BETWEEN_BEATS):
            with suppress(OSError):
                os.utime(file)

    threading.Thread(target=beat, name="percept-heartbeat", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        file.unlink(missing_ok=True)
