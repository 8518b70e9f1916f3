"""Starting real processes, in ways that work on every system."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

WINDOWS = sys.platform == "win32"
PERCEPT = [sys.executable, "-m", "percept"]
TINY = ["localize", "--set", "steps=2000", "--set", "runs=2", "--set", "agents=[joint]"]


@contextmanager
def started(module, *words, **options):
    command = [sys.executable, "-m", module, *map(str, words)]
    process = subprocess.Popen(command, **{"stderr": subprocess.PIPE, "encoding": "utf-8"} | options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()
        for stream in (process.stdout, process.stderr):
            if stream:
                stream.close()


def python(script, **options):
    return subprocess.run([sys.executable, "-c", script], capture_output=True, encoding="utf-8", **options)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_checkpoint():
    return any(Path("out").rglob("checkpoints/*.npz"))


def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
