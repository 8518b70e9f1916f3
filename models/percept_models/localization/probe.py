"""Probing a frozen learner as children are probed: with a light and a sound that may disagree about the place.

This is our addition to Daee et al. (2014). Every measure is worked out exactly from the policy; nothing is sampled.
The first sensor plays the light, and the second the sound.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.localization.exact import best_answers, likelihood, observe
from percept_models.localization.world import World

Floats = NDArray[np.float64]
DOMINANT_WEIGHT = 0.98
"""A sense with more weight than this dominates. Fusion and switching then predict the same, so there is no index."""


class Policy(NamedTuple):
    chances: Floats
    """`[run, first reading, second reading, answer]`: shared equally among the answers of highest value."""
    by_joint: Floats
    """`[run, first reading, second reading]`: the chance of an answer that the joint space owns."""


class Answers(NamedTuple):
    """Each has one entry per conflict. At conflict 0 there is no weight and no switching index."""

    sd: Floats
    weight: Floats
    """Of the first sensor. The second has the rest."""
    switching: Floats
    """0 for fusion, 1 for switching between the senses, and more for guessing."""
    errors: Floats
    """The chance of each answer minus place, from `1 - positions` up, with the light on the positive side."""


class Benchmark(NamedTuple):
    sd: float
    """With no conflict."""
    weight: float


def middle_third(positions: int) -> NDArray[np.int64]:
    """The places that are probed. The ends of the line would pull answers inward."""
    return np.arange(positions // 3, positions - positions // 3)


def largest_conflict(positions: int) -> int:
    """Any larger one moves a stimulus off the line."""
    return 2 * (positions // 3)


def why_not_probed(world: World) -> str:
    """Empty if the world has exactly two working Gaussian sensors."""
    for sensor in world.sensors:
        if sensor.variance is None:
            return f"{sensor.name} is a noise sensor"
        if sensor.fails_at:
            return f"{sensor.name} fails at step {sensor.fails_at:,}"
    return "" if len(world.sensors) == 2 else f"this world has {len(world.sensors)}"


@dataclass(frozen=True)
class Probe:
    """A trial at place x with conflict d puts the light at x + d/2 and the sound at x - d/2. Both signs are tried."""

    world: World
    conflicts: tuple[int, ...] = (0, 4, 8, 12)

    def __post_init__(self) -> None:
        if cause := why_not_probed(self.world):
            raise ValueError(f"the probe needs exactly two working Gaussian sensors, but {cause}")
        if not all(0 <= conflict <= largest_conflict(self.world.positions) for conflict in self.conflicts):
            raise ValueError(f"conflicts go from 0 to {largest_conflict(self.world.positions)} on this line")

    def answers(self, chances: Floats) -> Answers:
        """Of one policy, `[first reading, second reading, answer]`."""
        positions, d = self.world.positions, np.array(self.conflicts, float)
        line, trials = np.arange(positions), self._trials
        # P(r | x, d) = sum over v, a of Lv(v | x + d/2) La(a | x - d/2) pi(r | v, a), as [sign, d, x, r].
        by_places = trials.lights @ np.moveaxis(chances, -1, 0) @ trials.sounds.T
        answers = np.moveaxis(by_places, 0, -1)[trials.light, trials.sound]
        # Moments are taken within one place and sign: pooling first would count differences in bias as noise.
        mean = answers @ line
        variance = (answers @ line**2 - mean**2).mean(axis=(0, 2)).clip(0)
        first, second = self.reading_variances
        with np.errstate(divide="ignore", invalid="ignore"):
            w = np.where(d > 0, 0.5 + (mean[0] - mean[1]).mean(axis=-1) / (2 * d), np.nan)
            fusion = w**2 * first + (1 - w) ** 2 * second
            switching = w * first + (1 - w) * second + w * (1 - w) * d**2
            index = np.where(
                np.maximum(w, 1 - w) <= DOMINANT_WEIGHT, (variance - fusion) / (switching - fusion), np.nan
            )
        places = middle_third(positions)
        error = (line - places[:, None] + positions - 1).ravel()
        errors = [np.bincount(error, each.ravel(), 2 * positions - 1) / len(places) for each in answers[0]]
        return Answers(np.sqrt(variance), w, index, np.array(errors))

    def joint_dominance(self, by_joint: Floats) -> float:
        """How often the joint space owns the answer on the trials with no conflict."""
        return float(np.vdot(self._chance_of_readings, by_joint))

    def benchmarks(self) -> dict[str, Benchmark]:
        """Each sensor's own noise, the best single sense, maximum likelihood, and the observer, who must round."""
        positions, (first, second) = self.world.positions, self.reading_variances
        readings = np.indices((positions, positions))
        better, weight = int(second < first), second / (first + second) if first + second else 0.5
        # A very noisy sensor reaches the ends of the line, and then its best use alone beats its own readings.
        alone = self._of_rule(best_answers(self.world, better)[readings[better]]).sd
        observer = self._of_rule(observe(self.world, readings.reshape(2, -1)).reshape(positions, positions))
        return {
            f"{self.world.sensors[0].name} readings": Benchmark(np.sqrt(first), 1),
            f"{self.world.sensors[1].name} readings": Benchmark(np.sqrt(second), 0),
            "best sense": Benchmark(min(np.sqrt(min(first, second)), alone), 1 - better),
            "maximum likelihood": Benchmark(np.sqrt(weight * first), weight),
            "observer": observer,
        }

    def _of_rule(self, answers: NDArray[np.integer]) -> Benchmark:
        """Of a policy with one answer to each pair of readings. The weight is that at the smallest conflict."""
        smallest = min((conflict for conflict in self.conflicts if conflict), default=0)
        found = Probe(self.world, (0, smallest)).answers(np.eye(self.world.positions)[answers])
        return Benchmark(found.sd[0], found.weight[1])

    @cached_property
    def reading_variances(self) -> tuple[float, float]:
        """Vv and Va: of each sensor's rounded and clamped readings, averaged over the places."""
        line = np.arange(self.world.positions)
        first, second = (
            float(np.sum(chances * (line - (chances @ line)[:, None]) ** 2, axis=1).mean())
            for chances in self._likelihoods(middle_third(self.world.positions))
        )
        return first, second

    @cached_property
    def _chance_of_readings(self) -> Floats:
        lights, sounds = self._likelihoods(middle_third(self.world.positions))
        return lights.T @ sounds / len(lights)

    @cached_property
    def _trials(self) -> "_Trials":
        shifts = np.multiply.outer([0.5, -0.5], self.conflicts)[..., None]
        places, light = np.unique(middle_third(self.world.positions) + shifts, return_inverse=True)
        return _Trials(*self._likelihoods(places), light, light[::-1])

    def _likelihoods(self, places: NDArray) -> tuple[Floats, Floats]:
        first, second = (
            likelihood(sensor.variance or 0, self.world.positions, places).T.copy() for sensor in self.world.sensors
        )
        return first, second


class _Trials(NamedTuple):
    lights: Floats
    """`[place, reading]`, for each distinct place of a stimulus."""
    sounds: Floats
    light: NDArray[np.intp]
    """`[sign, conflict, x]`: which of those places the light is at."""
    sound: NDArray[np.intp]
