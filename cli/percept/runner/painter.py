"""A second process that draws half of a run's figures, since Matplotlib draws on one core only.

It loads its libraries while the command loads its own, when the second core would be idle.
"""

from __future__ import annotations

import json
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


@contextmanager
def second_painter(jobs: int | None) -> Iterator[Painter | None]:
    """None where the command has one core."""
    if jobs == 1 or usable_cores() == 1:
        yield None
        return
    command = [sys.executable, "-P", "-c", PROGRAM]  # With -P, no file in the working folder is taken for a library.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        try:
            yield Painter(process)
        finally:
            process.kill()
