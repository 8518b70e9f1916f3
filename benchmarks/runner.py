"""What the runner itself costs, and how it grows.

python -m benchmarks.runner [grid] [history] [interrupt] [crowd] [refusals] [growth] [painter] [reproduce]

`reproduce` needs PERCEPT_REFERENCE_DATA, and PERCEPT_BASELINE: a checkout of the release to compare with.
"""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import patch

from benchmarks.processes import experiment, measure, run_sections, settings, synthetic_study

SILENT = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
TINY = ["localize", *settings("steps=1000", "runs=1", "agents=mos")]


def alphas(count):
    return ["--grid", "alpha=" + ",".join(f"{0.05 + number / 5000:.4f}" for number in range(count))]


def grid(points=200):
    """The whole command on one core, against its tasks called directly."""
    point = ["localize", *settings("steps=2000000", "runs=3", "agents=mos")]
    single = experiment(*point, cores=1)
    compiled = len(list(Path(os.environ["PERCEPT_CACHE_DIR"]).rglob("*-cache")))
    whole = experiment(*point, *alphas(points), cores=1)
    recompiled = len(list(Path(os.environ["PERCEPT_CACHE_DIR"]).rglob("*-cache"))) - compiled
    kernels = """
import sys, time, percept
from percept.runner.workers import Progressed, do_chunk
run = percept.load_run(sys.argv[1])
def seconds(config):
    tasks, start = run.experiment.part("tasks").plan(config).tasks, time.perf_counter()
    for task in tasks:
        progressed = Progressed(0, None)
        while progressed.chunks < task.chunks:
            progressed = do_chunk(task, progressed)
    return time.perf_counter() - start
seconds(run.config)
sample = percept.load_run(sys.argv[2]).points[::20]
open("kernels", "w").write(str(sum(seconds(point.config) for point in sample) / len(sample)))
"""
    measure("-c", kernels, single.out, whole.out, cores=1)
    each = float(Path("kernels").read_text())
    print(f"{points} points of {each:.2f} s: {whole.wall:.1f} s, {whole.wall / points / each:.3f}x the kernels")
    print(f"further compilations: {recompiled}")


def history():
    run = experiment(*TINY).out
    for number in range(1000):
        shutil.copytree(run, f"many/{number}", copy_function=os.link)
    print(f"listing 1,000 runs: {measure('-m', 'percept', 'runs', 'list', 'many').wall:.2f} s")


def interrupt():
    for words in (
        ["train", "--set", "recipe=paper"],
        ["localize", "localize-noise"],
        ["stream", *settings("map.trials=1e5")],
    ):
        waits = []
        for delay in (0.3, 1, 1.5, 2, 3):
            process = subprocess.Popen([sys.executable, "-m", "percept", *words], **SILENT)
            time.sleep(delay)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
            waits.append((process.wait(), round(time.perf_counter() - start, 2)))
        print(f"Ctrl-C in {words[0]}, (status, seconds): {waits}")


def crowd():
    with ThreadPoolExecutor(20) as pool:
        os.environ["PERCEPT_RUNS"] = "crowd"
        list(pool.map(lambda _: measure("-m", "percept", *TINY), range(20)))
    complete = sum('"complete"' in file.read_text() for file in Path("crowd").glob("*/manifest.json"))
    print(f"20 runs at once: {complete} complete directories")


def refusals():
    Path("deep.yaml").write_text("a: " + "[" * 100_000)
    Path("aliases.yaml").write_text(
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(9))
    )
    with Path("huge.csv").open("wb") as file:
        file.truncate(100 * 2**30)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cases = {
            "nesting": ["train", "deep.yaml"],
            "aliases": ["train", "aliases.yaml"],
            "config size": ["train", "huge.csv"],
            "file size": ["train", "--data", "huge.csv"],
            "cells": ["train", "--data", synthetic_study(200_000, 1_000_000)],
            "steps": ["localize", *settings("steps=1e15")],
            "grid points": ["localize", *alphas(100), "--grid", "seed=" + ",".join(map(str, range(100)))],
            "scheduler down": ["train", "--cluster", f"127.0.0.1:{closed.getsockname()[1]}"],
        }
        for name, words in cases.items():
            done = experiment(*words, check=False)
            print(f"{name}: status {done.status}, {done.wall:.1f} s, {done.megabytes:.0f} MB")


def growth():
    cases = {
        "trials": lambda factor: ["train", "--data", synthetic_study(76, 4800 * factor)],
        "steps": lambda factor: ["localize", *settings(f"steps={150_000 * factor}")],
        "grid points": lambda factor: [*TINY, *alphas(200 * factor)],
    }
    for name, words in cases.items():
        _, usual, large = (experiment(*words(factor)) for factor in (1, 1, 10))
        print(f"ten times the {name}: {usual.wall:.1f} s to {large.wall:.1f} s, {large.wall / usual.wall:.1f}x")


def painter():
    """Whole commands with and without the second process that draws figures."""
    alone = "import percept.runner.painter as p; p.usable_cores = lambda: 1; from percept.__main__ import main; main()"
    for words in (["train"], ["dynamics"], ["fit"], ["stream"]):
        experiment(*words)
        pairs = [(measure("-c", alone, *words).wall, measure("-m", "percept", *words).wall) for _ in range(3)]
        one, two = map(min, zip(*pairs, strict=True))
        print(f"{words[0]}: {one:.2f} s with one painter, {two:.2f} s with two, {one / two:.2f}x", flush=True)


def reproduce():
    """On the paper's trials. Each version is timed on its second run, which has a warm cache."""
    if "PERCEPT_BASELINE" not in os.environ:
        print("reproduce: set PERCEPT_BASELINE to a checkout of the release to compare with.")
        return
    release, trials = Path(os.environ["PERCEPT_BASELINE"]), Path(os.environ["PERCEPT_REFERENCE_DATA"])
    shutil.copytree(release / "configs", "release/percept_configs")
    folders = os.pathsep.join(map(str, [release / "cli", release / "models", Path("release").resolve()]))
    words = ["reproduce", "--data", trials / "tsfasman2022" / "trials.csv"]
    with patch.dict(os.environ, PYTHONPATH=folders):
        _, before = experiment(*words), experiment(*words)
    _, now = experiment(*words), experiment(*words)
    for name, done in (("release", before), ("now", now)):
        print(f"{name}: {done.wall:.1f} s, {done.cpu / done.wall:.2f} cores busy, {done.megabytes:.0f} MB")
    print(f"reproduce: {before.wall / now.wall:.2f}x")


if __name__ == "__main__":
    run_sections(grid, history, interrupt, crowd, refusals, growth, painter, reproduce)
