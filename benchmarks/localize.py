"""The loop of MOS alone, in steps per CPU second on one core: percept against NumPy and a plain numba loop.

python -m benchmarks.localize [SENSORS ...]
"""

import sys

from benchmarks.timing import pin_to_one_core, side_by_side

pin_to_one_core()

import jax  # noqa: E402
import numpy as np  # noqa: E402

from benchmarks import localize_numba  # noqa: E402
from percept_models.localization.agents import Agent  # noqa: E402
from percept_models.localization.bounds import TABULATED  # noqa: E402
from percept_models.localization.learning import Learner  # noqa: E402
from percept_models.localization.memory import newborn  # noqa: E402
from percept_models.localization.trials import BLOCK, draw  # noqa: E402
from percept_models.localization.world import Sensor, World  # noqa: E402
from tests.plain import localization as plain  # noqa: E402

SENSORS = (Sensor("visual", 3), Sensor("auditory", 5), Sensor("noise"), Sensor("touch", 8))
BLOCKS = 32
STEPS = BLOCKS * BLOCK
NUMPY_STEPS = 2000


def measure(sensors):
    """Every contender starts from empty tables, and is handed the same random inputs."""
    agent, world = Agent("mos"), World(SENSORS[:sensors])
    blocks = [draw(world, 0, range(1), block) for block in range(BLOCKS)]
    inputs = [np.concatenate(parts, axis=-1)[0] for parts in zip(*blocks, strict=True)]
    quantiles, actions = plain.t_quantiles(agent.alpha, TABULATED), {}

    def with_numpy():
        actions["numpy"] = plain.live(agent, world, *(part[..., :NUMPY_STEPS] for part in inputs))[0]

    def with_numba():
        actions["numba"] = localize_numba.live(*inputs, world.positions, world.reward_width, quantiles)[0]

    def with_percept():
        learner, memory, played = Learner(agent, world), newborn(agent, world, STEPS), []
        log = learner.blank_log(memory)
        for trials in blocks:
            memory, log = learner.play(memory, log, trials, range(BLOCK))
            played.append(np.array(learner.choices(log, trials).actions)[0])
        actions["percept"] = np.concatenate(played)

    contenders = {"NumPy, one step at a time": with_numpy, "numba, a plain loop": with_numba, "percept": with_percept}
    seconds = side_by_side(contenders)
    for peer in ("numpy", "numba"):
        np.testing.assert_array_equal(actions["percept"][: len(actions[peer])], actions[peer])
    return {name: (NUMPY_STEPS if "NumPy" in name else STEPS) / taken for name, taken in seconds.items()}


def main():
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # as the runner does
    for sensors in map(int, sys.argv[1:] or [2, 3]):
        rates = measure(sensors)
        numpy_rate, numba_rate, *_ = rates.values()
        print(f"{f'{sensors} sensors':36}{'steps/s':>12}{'x NumPy':>10}{'x numba':>10}")
        for name, rate in rates.items():
            print(f"{name:36}{rate:12,.0f}{rate / numpy_rate:10.0f}{rate / numba_rate:10.2f}")


if __name__ == "__main__":
    main()
