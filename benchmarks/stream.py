"""Streaming judgments per CPU second on one core: python -m benchmarks.stream [TONES ...]

percept is timed through `judge_windows`, from NumPy arrays to decisions. Every contender makes all ten sweeps,
except the numba loop that stops early.
"""

import sys

from benchmarks.timing import pin_to_one_core, side_by_side

pin_to_one_core()

import numpy as np  # noqa: E402

from benchmarks import stream_numba  # noqa: E402
from percept_models.streaming import judge_windows  # noqa: E402
from tests.plain import streaming as plain  # noqa: E402

TONES_IN_ALL = 2**21
FEW = 30
"""Windows for the contenders that take one at a time."""


def compare(tones):
    x, w = plain.random_windows(np.random.default_rng(tones), TONES_IN_ALL // tones, tones)
    contenders = {
        "scikit-learn": lambda: np.array(list(map(plain.scikit_learn_margin, x[:FEW], w))) > 0,
        "plain NumPy": lambda: np.array(list(map(plain.margin, x[:FEW], w))) > 0,
        "plain numba loop": lambda: stream_numba.segregated(x, w, False),
        "numba, stopping early": lambda: stream_numba.segregated(x, w, True),
        "percept, double": lambda: judge_windows(x, w).segregated,
        "percept": lambda: judge_windows(x, w, dtype=np.float32).segregated,
    }
    decisions = {name: contender() for name, contender in contenders.items()}
    rates = {name: len(decisions[name]) / seconds for name, seconds in side_by_side(contenders).items()}
    print(f"\n{len(x):,} windows of {tones} tones")
    print(f"{'':22}{'per second':>12}{'percept is':>13}{'same decision':>15}")
    for name, rate in rates.items():
        same = np.mean(decisions[name] == decisions["percept"][: len(decisions[name])])
        print(f"{name:22}{rate:12,.0f}{rates['percept'] / rate:12,.1f}x{same:15.4%}")


if __name__ == "__main__":
    for size in sys.argv[1:] or (8, 20, 50, 200):
        compare(int(size))
