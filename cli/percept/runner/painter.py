"""A second process that draws half of a run's figures, since Matplotlib draws on one core only.

It loads its libraries while the command loads its own, when the second core would be idle.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from percept.runner.resources import usable_cores

PROGRAM = "from percept.runner.drawing import draw_on_request; draw_on_request()"


class Painter:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    def ask(self, run: Path, manifest: Mapping[str, object], names: list[str]) -> None:
        """It takes one request, and then ends."""
        assert self.process.stdin
        with suppress(OSError), self.process.stdin as requests:
            requests.write(json.dumps([str(run), manifest, names]).encode())

    def succeeded(self) -> bool:
        return self.process.wait() == 0


def _start(experiment: str) -> subprocess.Popen[bytes] | None:
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-c", PROGRAM, experiment],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},  # With -P, it imports exactly what we do.
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
    except OSError:  # A login node may limit the number of processes.
        return None


@contextmanager
def second_painter(experiment: str, jobs: int | None) -> Iterator[Painter | None]:
    """None where the command has one core."""
    if jobs == 1 or usable_cores() == 1 or not (process := _start(experiment)):
        yield None
        return
    with process:
        try:
            yield Painter(process)
        finally:
            process.kill()
