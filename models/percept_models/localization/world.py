"""The localisation task: a target on a line, sensors that read it, and a reward for answering near it."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Sensor:
    name: str
    variance: float | None = None
    """Of the Gaussian noise on its reading. None makes a noise sensor, which reads uniformly at random."""
    fails_at: int | None = None
    """The first step at which it reads uniformly at random. Steps count from 1."""

    @property
    def working_steps(self) -> float:
        """For how many steps its reading says something about the target."""
        if self.variance is None:
            return 0
        return np.inf if self.fails_at is None else self.fails_at - 1


@dataclass(frozen=True)
class World:
    sensors: tuple[Sensor, ...] = (Sensor("visual", 3), Sensor("auditory", 5))
    positions: int = 30
    reward_width: int = 4
    """An answer earns `max(0, reward_width - error)` points, and its reward is `points / reward_width`.

    Points are whole numbers, so their sums stay exact however long a run is.
    """

    @property
    def steps_of_guessing(self) -> int:
        """About how long it takes to try every answer to every reading twice, which makes their intervals finite."""
        return 3 * self.positions**2

    def points(self, answer: ArrayLike, target: ArrayLike) -> NDArray[np.integer]:
        return np.maximum(0, self.reward_width - np.abs(np.subtract(answer, target)))

    def phases(self, start: int, stop: int) -> list[tuple[int, int]]:
        """Split a range of steps, counted from 0, where a sensor fails."""
        failures = {int(s.working_steps) for s in self.sensors if start < s.working_steps < stop}
        edges = [start, *sorted(failures), stop]
        return list(pairwise(edges))
