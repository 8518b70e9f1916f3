"""Cross-validating the seven observers on the paper's data, on one core, against general optimisers.

    python -m benchmarks.observers TRIALS.csv

percept is timed as a whole command. SciPy and PyBADS (if installed) fit the plain NumPy likelihoods from the same
starts, without reading, scoring or drawing, on evenly spaced cells whose time is scaled up to the study.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec

from benchmarks.timing import pin_to_one_core

FOLDS = 5


def command_seconds(data, models):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        settings = ["--set", "data.order=rows", "--set", f"models=[{', '.join(models)}]"]
        words = [sys.executable, "-m", "percept", "crossval", "--data", data, *settings, "--jobs", "1"]
        subprocess.run(words, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def with_pybads(model, trials):
    from pybads import BADS

    from tests.plain import observers as plain

    cost, bounds, starts, _ = plain.problem(model, trials)
    for start in starts:
        BADS(cost, start, *bounds.T, *bounds.T, options={"display": "off", "random_seed": 0}).optimize()


def scaled_seconds(fit, models, problems, sample):
    chosen = [problems[(2 * each + 1) * len(problems) // (2 * sample)] for each in range(sample)]
    start = time.process_time()
    for model in models:
        for trials in chosen:
            fit(model, trials)
    return (time.process_time() - start) * len(problems) / sample


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=os.path.abspath)
    parser.add_argument("--sample", type=int, default=125, help="training sets that SciPy fits")
    arguments = parser.parse_args()
    pin_to_one_core()
    import numpy as np
    import pandas as pd

    from percept_models.observers import OBSERVERS, Trials
    from tests.plain import observers as plain

    groups = pd.read_csv(arguments.data).groupby(["subject", "condition"])
    cells = [Trials.of(rows.stimulus, rows.response) for _, rows in groups]
    problems = [cell.scoring(np.arange(len(cell.stimulus)) % FOLDS != fold) for cell in cells for fold in range(FOLDS)]
    ours = min(command_seconds(arguments.data, OBSERVERS) for _ in range(3))
    print(f"percept crossval, whole command: {ours:.1f} CPU s")
    scipy = scaled_seconds(plain.fit, OBSERVERS, problems, arguments.sample)
    print(f"SciPy's L-BFGS-B: {scipy:.1f} CPU s, {scipy / ours:.1f} times as long")
    if find_spec("pybads"):
        pybads = scaled_seconds(with_pybads, OBSERVERS, problems, 2)
        print(f"PyBADS: {pybads:.0f} CPU s, {pybads / ours:.0f} times as long")


if __name__ == "__main__":
    main()
