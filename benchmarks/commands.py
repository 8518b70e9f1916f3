"""Every command, cold and warm, through the command line and the Python API, with the time split by phase.

python -m benchmarks.commands [default] [tiny] [sizes] [sweep] [cores]
"""

import json
import os
import shutil
from pathlib import Path

from benchmarks.processes import experiment, measure, run_sections, settings, synthetic_study

LIBRARIES = "import jax, optax, pandas, scipy.optimize, matplotlib.figure, pydantic, typer, rich.table, yaml, jinja2"
SECOND_CALL = """
import json, pathlib, sys, time, percept
for _ in range(2):  # The second call has nothing left to import or compile.
    start = time.perf_counter()
    run = getattr(percept, sys.argv[1])(sys.argv[2], quiet=True)
    times = [time.perf_counter() - start, run.manifest["timings"]["tasks"]]
pathlib.Path("second-call.json").write_text(json.dumps(times))
"""
ANALYSES = ("sweep-h", "dynamics", "recover")


def default_commands():
    training = experiment("train").out
    analyses = {name: [name, "--run", training] for name in ANALYSES}
    return {"train": ["train"], **analyses, **{name: [name] for name in ("fit", "crossval", "localize", "stream")}}


def default():
    print("| Command | Cold | Warm | Python | Start-up | Compilation | Kernels | Tables | Figures | Peak MB |")
    for name, words in default_commands().items():
        shutil.rmtree(os.environ["PERCEPT_CACHE_DIR"])
        cold, warm = experiment(*words), experiment(*words)
        measure("-c", SECOND_CALL, name.replace("-", "_"), warm.out / "config.yaml")
        python, kernels = json.loads(Path("second-call.json").read_text())
        phases = warm.timings
        split = [warm.wall - sum(phases.values()), cold.timings["tasks"] - kernels, kernels]
        seconds = [cold.wall, warm.wall, python, *split, phases["tables"], phases["figures"]]
        print(f"| `{name}` | {' | '.join(f'{each:.1f}' for each in seconds)} | {cold.megabytes:.0f} |", flush=True)


def tiny():
    training = ["--data", synthetic_study(12, 500), *settings("networks=1", "fast.steps=20")]
    run = experiment("train", *training).out
    commands = [
        ["train", *training],
        *([name, "--run", run] for name in ANALYSES),
        ["crossval", *training],
        ["localize", *settings("steps=1000", "runs=2")],
        ["stream", *settings("map.trials=3", "buildup.trials=3", "switching.tones=1000")],
    ]
    for words in commands:
        pairs = [(experiment(*words).wall, measure("-c", LIBRARIES).wall) for _ in range(4)]
        whole, imports = map(min, zip(*pairs, strict=True))
        print(f"{words[0]}: {whole:.2f} s, imports {imports:.2f} s, ratio {whole / imports:.2f}", flush=True)


def sizes():
    def report(label, *words):
        done = experiment(*words)
        print(f"{label}: {done.wall:.1f} s cold, {done.megabytes:.0f} MB, {done.timings}", flush=True)
        return done.out

    for cells, trials in ((12, 500), (200, 50_000), (200, 500_000)):
        label, data = f"{cells} cells, {trials:,} trials", synthetic_study(cells, trials)
        run = report(f"train, {label}", "train", "--data", data)
        for name in ANALYSES:
            report(f"{name}, {label}", name, "--run", run)
    for units in (10, 100):
        report(f"train, {units} units", "train", *settings(f"model.units={units}"))
    for count in (2, 3, 4):
        sensors = ", ".join(f"{{name: s{number}, variance: {3 + number}}}" for number in range(count))
        report(f"localize, {count} sensors", "localize", *settings(f"sensors=[{sensors}]", "agents=mos"))
    for tones in (8, 200):
        report(f"stream, windows of {tones}", "stream", "stream-map", *settings(f"map.soa={200 / tones}"))


def sweep():
    data = synthetic_study(200, 50_000)
    for _ in range(3):  # The first round fills the cache.
        training = experiment("train", "--data", data)
        swept = experiment("sweep-h", "--run", training.out)
        print(
            f"50,000 trials: train {training.wall:.1f} s, sweep-h {swept.wall:.1f} s, {swept.wall / training.wall:.2f}"
        )


def cores():
    long = {"localize-noise": ["localize", "localize-noise"]}
    for name, words in (default_commands() | long).items():
        for count in () if name in long else (1, 2):  # To warm the cache, which is keyed by the number of cores.
            experiment(*words, cores=count)
        one, two = (experiment(*words, cores=count) for count in (1, 2))
        tasks = one.timings["tasks"] / two.timings["tasks"]
        print(f"{name}: {one.wall:.1f} s, {two.wall:.1f} s, {one.wall / two.wall:.2f}x; tasks {tasks:.2f}x", flush=True)


if __name__ == "__main__":
    run_sections(default, tiny, sizes, sweep, cores)
