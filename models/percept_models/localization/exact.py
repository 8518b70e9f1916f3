"""The Bayesian observer, and expected rewards worked out by enumeration rather than simulation."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from percept_models.localization.world import World


class ExactRewards(NamedTuple):
    observer: float
    joint: float
    """Of the best policy that sees every reading. Unlike the observer, it knows that the line ends."""
    sensors: dict[str, float]
    """Of the best policy on each single sensor."""
    random: float


def observe(world: World, readings: NDArray[np.integer], first: int = 0) -> NDArray[np.integer]:
    """The observer's answers to `[sensor, step]` readings, of which `first` steps have gone before."""
    answers = []
    for start, stop in world.phases(first, first + readings.shape[1]):
        working = _working(world, start)
        seen = readings[list(working), start - first : stop - first]
        answers.append(_weighted_mean(list(working.values()), seen, world.positions))
    return np.concatenate(answers)


def exact_rewards(world: World, elapsed: int = 0) -> ExactRewards:
    """For the sensors as they are once `elapsed` steps have passed."""
    line, working = np.arange(world.positions), _working(world, elapsed)
    reward = world.points(line[:, None], line) / world.reward_width
    observer = best = 0.0
    for readings, earnings in _earnings(list(working.values()), reward):
        answers = _weighted_mean(list(working.values()), readings, world.positions)
        observer += earnings[np.arange(len(answers)), answers].sum()
        best += earnings.max(axis=1).sum()
    sensors = {}
    for number, sensor in enumerate(world.sensors):
        alone = _earnings([working[number]] if number in working else [], reward)
        sensors[sensor.name] = float(sum(earnings.max(axis=1).sum() for _, earnings in alone))
    return ExactRewards(float(observer), float(best), sensors, float(reward.mean()))


def best_answers(world: World, sensor: int) -> NDArray[np.integer]:
    """The answer to each reading of one Gaussian sensor that earns the most."""
    line = np.arange(world.positions)
    chances = likelihood(world.sensors[sensor].variance or 0, world.positions)
    return np.argmax(chances @ world.points(line[:, None], line), axis=1)


def likelihood(variance: float, positions: int, places: NDArray | None = None) -> NDArray[np.float64]:
    """P(reading | place) of a Gaussian sensor, as `[reading, place]`. A place may lie between two positions."""
    edges = np.r_[-np.inf, np.arange(positions - 1) + 0.5, np.inf]
    distances = edges[:, None] - (np.arange(positions) if places is None else places)
    return np.diff(ndtr(distances / max(np.sqrt(variance), 1e-9)), axis=0)


def _working(world: World, elapsed: int) -> dict[int, float]:
    """The variance of each sensor that is informative at the next step."""
    return {n: s.variance or 0.0 for n, s in enumerate(world.sensors) if elapsed < s.working_steps}


def _weighted_mean(variances: Sequence[float], readings: NDArray, positions: int) -> NDArray[np.integer]:
    if not variances:
        return np.full(readings.shape[1], positions // 2)
    least = min(variances)
    weights = np.array([least / variance if variance else 1.0 for variance in variances])
    mean = np.einsum("s,st->t", weights / weights.sum(), readings)
    # The first rounding keeps the last bit of a weight from deciding an exact half.
    return np.rint(np.round(mean, 9)).astype(int)


def _earnings(variances: Sequence[float], reward: NDArray) -> Iterator[tuple[NDArray, NDArray]]:
    """Slabs of joint states: their readings, and P(state) times each answer's expected reward."""
    positions = len(reward)
    if not variances:
        yield np.empty((0, 1), int), reward.mean(axis=0)[None]
        return
    first, *others = (likelihood(variance, positions) for variance in variances)
    prior = np.full((1, positions), 1 / positions)
    rest = reduce(lambda so_far, sensor: (so_far[:, None] * sensor).reshape(-1, positions), others, prior)
    grid = np.indices([positions] * len(others)).reshape(len(others), len(rest))
    for reading, chance in enumerate(first):
        yield np.vstack([np.full(len(rest), reading), grid]), (rest * chance) @ reward
