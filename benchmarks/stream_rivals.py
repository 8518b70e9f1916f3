"""The fit to listeners' reports, on one core: python -m benchmarks.stream_rivals [PHASES.csv]

Steps of the competition model per CPU second, from a seed to phases, against a plain numba loop. With a phase table
of 240 s trials at 125 ms, also the whole default fit beside a default `percept train`.
"""

import os
import subprocess
import sys
import tempfile

from benchmarks.timing import pin_to_one_core, side_by_side

pin_to_one_core()

import numba  # noqa: E402
import numpy as np  # noqa: E402

from percept_models.streaming import competition  # noqa: E402
from percept_models.streaming.phases import Design  # noqa: E402
from tests.plain import streaming as plain  # noqa: E402

DESIGN = Design((1.0, 2.0, 3.0, 5.0, 7.0, 9.0, 11.0, 15.0), 240)
CIRCUIT = competition.PUBLISHED["local"]
STEPS, TRIALS, PLAIN_TRIALS = 48_000, 128, 16
compiled_trial = numba.njit(fastmath=True, error_model="numpy")(plain.competition_trial)


def plain_share_of_two(shares_noise):
    rng, two = np.random.default_rng(0), []
    for _ in range(PLAIN_TRIALS):
        for place, df in enumerate(DESIGN.semitones):
            if place == 0 or not shares_noise:
                start, noise = rng.uniform(0.2, 0.7), rng.standard_normal((STEPS, 3))
            two.append(compiled_trial(tuple(CIRCUIT), df, DESIGN.soa_ms, start, noise).mean())
    return np.mean(two)


def own_share_of_two():
    phases = competition.simulate(CIRCUIT, DESIGN, np.random.default_rng(0), TRIALS)
    return phases.duration @ phases.two / phases.duration.sum()


def compare_steps():
    contenders = {
        "plain numba loop": lambda: plain_share_of_two(False),
        "numba, sharing noise": lambda: plain_share_of_two(True),
        "percept": own_share_of_two,
    }
    rates = {
        name: (TRIALS if name == "percept" else PLAIN_TRIALS) * len(DESIGN.semitones) * STEPS / seconds
        for name, seconds in side_by_side(contenders).items()
    }
    print(f"{'':22}{'million steps/s':>16}{'percept is':>12}{'time as two':>13}")
    for name, rate in rates.items():
        print(f"{name:22}{rate / 1e6:16.1f}{rates['percept'] / rate:11.1f}x{contenders[name]():13.2f}")


def whole_command(*words):
    """CPU seconds and peak megabytes, with a warm cache."""
    for _ in range(2):
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-m", "percept", *words, "--out", folder]
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            assert status == 0, command
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    compare_steps()
    for path in sys.argv[1:]:
        train, _ = whole_command("train")
        timing = ["--set", "data.trial_s=240", "--set", "data.soa_ms=125"]
        fit, megabytes = whole_command("stream", "stream-phases", "--data", path, *timing)
        print(
            f"\nThe default fit: {fit:.1f} CPU s, which is {fit / train:.1f} default training runs; {megabytes:.0f} MB"
        )
