"""What a learning agent is, and how much memory it needs."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from percept_models.localization.world import World

Rule = Literal["mos", "lus", "ucb1", "upper"]
Bound = Literal["student", "chebyshev", "bernstein"]
Subset = tuple[int, ...]


@dataclass(frozen=True)
class Agent:
    rule: Rule = "mos"
    """`mos` and `lus` consult sources. The rivals do not: `upper` plays its own highest upper end."""
    sensors: Subset | None = None
    """The sensors that make up its joint state, by position in the world's list. None means all."""
    power_set: bool = False
    """Whether every proper subset of its sensors is a source, rather than each single sensor."""
    bound: Bound = "student"
    alpha: float = 0.1
    rho: float = 0.2
    """UCB1's exploration coefficient."""

    def joint(self, world: World) -> Subset:
        return tuple(range(len(world.sensors))) if self.sensors is None else self.sensors

    def sources(self, world: World) -> tuple[Subset, ...]:
        """By size and then by sensor, which is the order that settles ties."""
        if self.rule not in ("mos", "lus"):
            return ()
        sensors = self.joint(world)
        sizes = range(1, max(2, len(sensors))) if self.power_set else [1]
        return tuple(subset for size in sizes for subset in combinations(sensors, size))

    def owners(self, world: World) -> list[str]:
        """The name of each source, and last that of the joint space."""
        names = ["+".join(world.sensors[sensor].name for sensor in source) for source in self.sources(world)]
        return [*names, "joint"]


def padded(positions: int) -> int:
    """Rows hold a whole number of vector registers. The extra actions are never played."""
    return -(-positions // 16) * 16


def sum_type(world: World, steps: int) -> type[np.signedinteger]:
    """The narrowest integer that holds any sum of squared points over this many steps."""
    return np.int32 if steps * world.reward_width**2 < 2**31 else np.int64


def keeps_intervals(rows: int, positions: int) -> bool:
    """Whether a joint table stores its intervals. That saves 13% of a life, but only while it stays in the cache."""
    return rows * padded(positions) <= 2**17


def table_bytes(agent: Agent, world: World, steps: int) -> int:
    """The size of one run's memory."""
    triple, interval = 3 * np.dtype(sum_type(world, steps)).itemsize, 16
    joint_rows = world.positions ** len(agent.joint(world))
    pooled_rows = sum(world.positions ** len(source) for source in agent.sources(world))
    kept_rows = pooled_rows
    if agent.rule != "ucb1" and keeps_intervals(joint_rows, world.positions):
        kept_rows += joint_rows
    return padded(world.positions) * ((joint_rows + pooled_rows) * triple + kept_rows * interval)
