"""The whole `percept localize` command, in CPU time with a warm cache.

python -m benchmarks.localize_command [added_runs] [probe]

`added_runs` sets the cost of further runs of MOS against a plain numba loop. Ours includes drawing the trials,
counting, the observer, the probe, checkpoints and tables. The numba loop is handed its trials, and keeps no counts.
`probe` is what the probe adds to the default run.
"""

import numpy as np

from benchmarks import localize_numba
from benchmarks.processes import experiment, run_sections, settings
from benchmarks.timing import side_by_side
from tests.plain.localization import t_quantiles

STEPS, FEW_RUNS, ADDED_RUNS, ROUNDS = 150_000, 20, 200, 3


def default_trials(run):
    random = np.random.default_rng(run)
    targets = random.integers(30, size=STEPS, dtype=np.int32)
    readings = np.clip(np.rint(random.normal(targets, np.sqrt([[3], [5]]))), 0, 29).astype(np.int32)
    return targets, readings, random.integers(2**32, size=STEPS, dtype=np.uint32)


def added_runs():
    lives, quantiles = [default_trials(run) for run in range(FEW_RUNS)], t_quantiles(0.1, 2**14)

    def with_numba():
        for trials in lives:
            localize_numba.live(*trials, 30, 4, quantiles)

    def with_percept(runs):
        return experiment("localize", *settings("agents=mos", f"steps={STEPS}", f"runs={runs}"), cores=1).cpu

    with_percept(1)
    rounds = [
        (side_by_side({"numba": with_numba}, 1)["numba"], with_percept(FEW_RUNS), with_percept(FEW_RUNS + ADDED_RUNS))
        for _ in range(ROUNDS)
    ]
    numba, few, many = np.min(rounds, axis=0)
    theirs, ours = FEW_RUNS * STEPS / numba, ADDED_RUNS * STEPS / (many - few)
    print(f"Added runs of MOS: {ours:,.0f} steps/s against numba's {theirs:,.0f}, which is {ours / theirs:.2f}x")


def probe():
    experiment("localize")
    rounds = [[experiment("localize", *words).cpu for words in ([], settings("probe.ages=[]"))] for _ in range(ROUNDS)]
    probed, bare = np.min(rounds, axis=0)
    print(f"The default run: {probed:.2f} CPU s with the probe and {bare:.2f} without, so {probed / bare - 1:+.0%}")


if __name__ == "__main__":
    run_sections(added_runs, probe)
