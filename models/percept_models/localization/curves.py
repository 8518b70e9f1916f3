"""One agent's counts over all its runs, and the measures that follow from them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from percept_models.localization import measures
from percept_models.localization.measures import Step

COUNTS = ("points", "passed", "owned")


@dataclass(frozen=True)
class Curves:
    ends: NDArray[np.int64]
    """The last step of each bin."""
    reward_width: int
    owners: list[str]
    """The sources and then the joint space; empty for an agent without sources."""
    points: NDArray
    """`[run, bin]`"""
    passed: NDArray
    """`[run, source, bin]`"""
    owned: NDArray
    """`[run, owner, bin]`"""

    def reward(self, after: float = 0, until: float = np.inf) -> NDArray[np.float64]:
        """Each run's mean reward over the bins that end after one step and by another."""
        return self._rate(self.points, after, until) / self.reward_width

    def acceptance(self, source: str, after: float = 0, until: float = np.inf) -> NDArray[np.float64]:
        return self._rate(self.passed[:, self.owners.index(source)], after, until)

    def dominance(self, owner: str, after: float = 0, until: float = np.inf) -> NDArray[np.float64]:
        return self._rate(self.owned[:, self.owners.index(owner)], after, until)

    def crossover(self, smoothing: int, seed: int = 0) -> Step:
        return measures.crossover(self.owned, self.ends, self.bins_in(smoothing), seed)

    def bins_in(self, steps: int) -> int:
        return max(1, round(steps / int(self.ends[0])))

    def _rate(self, counts: NDArray, after: float, until: float) -> NDArray[np.float64]:
        inside = (self.ends > after) & (self.ends <= until)
        if not inside.any():
            raise ValueError(f"no bin ends after step {after} and by step {until}")
        return counts[:, inside].sum(axis=1) / np.diff(self.ends, prepend=0)[inside].sum()
