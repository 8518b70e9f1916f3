"""Claiming and holding a run directory, with and without the file system's locks."""

import errno
import os
import shlex
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from percept import InputError
from percept.runner import directory, lock
from tests.cli.machines.processes import wait_until


def leave(*names):
    Path("out").mkdir()
    for name in names:
        Path("out", name).write_text("left over", encoding="utf-8")


@pytest.mark.parametrize("left", [[".lock"], [".lock", ".0a.partial"], [".lock", "config.yaml"]])
def test_a_folder_whose_run_was_killed_before_its_manifest_is_used_again(walk, left):
    leave(*left)
    assert walk(out="out").status == "complete"
    assert not list(Path("out").glob(".*"))


@pytest.mark.parametrize("left", [["config.yaml"], [".lock", "notes.txt"], [".lock", "config.yaml", "manifest.json"]])
def test_any_other_folder_is_left_alone(walk, left):
    leave(*left)
    with pytest.raises(InputError, match="not empty"):
        walk(out="out")
    assert {file.name: file.read_bytes() for file in Path("out").iterdir()} == dict.fromkeys(left, b"left over")


@pytest.fixture(params=[errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP], ids=errno.errorcode.get)
def no_flock(request, monkeypatch):
    fcntl = pytest.importorskip("fcntl", reason="flock is POSIX; Windows locks every file system")

    def refuse(file, operation):
        raise OSError(request.param, os.strerror(request.param))

    monkeypatch.setattr(fcntl, "flock", refuse)


def claims_that_succeed():
    with ExitStack() as held, ThreadPoolExecutor(4) as pool:

        def claim(_):
            with suppress(InputError):
                return held.enter_context(directory.claimed("walk", Path("out")))

        return [path for path in pool.map(claim, range(4)) if path]


def test_one_of_several_claims_succeeds():
    assert len(claims_that_succeed()) == 1


def test_one_of_several_claims_succeeds_without_flock(no_flock):
    assert len(claims_that_succeed()) == 1


def test_a_run_completes_without_flock(walk, no_figures, no_flock):
    assert walk(out="out").status == "complete"
    assert not list(Path("out").glob(".*"))


def test_without_flock_a_heartbeat_tells_a_live_run_from_a_killed_one(no_flock, monkeypatch):
    monkeypatch.setattr(lock, "SECONDS_BETWEEN_BEATS", 0.01)
    long_ago = (time.time() - 2 * lock.SECONDS_OF_SILENCE,) * 2
    leave(lock.LOCK, lock.HEARTBEAT)
    out = Path("out")
    with pytest.raises(InputError, match=r"still running.*killed just now"), directory.holding(out):
        pass
    os.utime(out / lock.HEARTBEAT, long_ago)
    assert not lock.is_locked(out)
    with directory.holding(out):
        os.utime(out / lock.HEARTBEAT, long_ago)
        wait_until(lambda: lock.is_locked(out))
    assert not lock.is_locked(out)


@pytest.mark.parametrize(
    ("name", "typed"),
    [("runs/a-1", "runs/a-1"), ("my runs/a", '"my runs/a"'), ("R&D/it's", '"R&D/it\'s"'), ("-a", "./-a")],
)
def test_the_resume_command_suits_each_shell(monkeypatch, name, typed):
    path = Path.cwd() / name
    with monkeypatch.context() as system:
        system.setattr("sys.platform", "win32")
        on_windows = directory.resume_command(path)
        system.setattr("sys.platform", "linux")
        elsewhere = directory.resume_command(path)
    assert on_windows == f"percept runs resume {typed}"
    assert Path(shlex.split(elsewhere)[3]) == Path(name)
