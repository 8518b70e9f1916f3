"""Running the `percept` program under a stopwatch, and making studies of any size for it."""

import json
import os
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import chdir, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd


class Measured(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    status: int
    out: Path | None = None

    @property
    def timings(self):
        return json.loads((self.out / "manifest.json").read_text())["timings"]


def measure(*words, cores=None, check=True):
    """Runs `python WORDS`, on the first `cores` cores."""
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, words)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if check and process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    wall = time.perf_counter() - start
    return Measured(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode)


def experiment(*words, **options):
    """Runs `percept WORDS` into a new directory below the working directory."""
    out = Path(uuid.uuid4().hex).resolve()
    return measure("-m", "percept", *words, "--out", out, **options)._replace(out=out)


def settings(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


def synthetic_study(cells, trials):
    """Writes a synthetic study with two conditions, and returns its path."""
    random, cell = np.random.default_rng(cells), np.arange(trials) % cells
    stimulus, slope = random.uniform(6, 14, trials), random.uniform(0.4, 0.8, cells) + 0.15 * (np.arange(cells) % 2)
    response = np.maximum(random.normal(10 + slope[cell] * (stimulus - 10), 1.2), 0.5)
    path = Path(f"synthetic-{cells}-{trials}.csv").resolve()
    table = {"subject": cell // 2, "condition": cell % 2, "stimulus": stimulus, "response": response}
    pd.DataFrame(table).round(4).rename_axis("trial").to_csv(path)
    return path


@contextmanager
def scratch_folder():
    """A working directory with an empty compilation cache."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["PERCEPT_CACHE_DIR"] = f"{folder}/cache"
        yield


def run_sections(*sections):
    """Runs those named on the command line, or all."""
    with scratch_folder():
        for section in sections:
            if section.__name__ in sys.argv or len(sys.argv) == 1:
                section()
