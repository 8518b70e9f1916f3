"""One decision laid open, by the same functions that the learning loop calls."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike, NDArray

from percept_models.localization.agents import Agent
from percept_models.localization.bounds import Triple, confidence
from percept_models.localization.decision import among_the_best, judge, ucb1
from percept_models.localization.memory import Layout, Memory
from percept_models.localization.world import World


class Decision(NamedTuple):
    """Intervals are (low, high) along the last axis, as rewards between 0 and 1."""

    sources: list[str]
    joint: NDArray[np.float64]
    """`[action, 2]`"""
    pooled: NDArray[np.float64]
    """`[source, action, 2]`"""
    residual: NDArray[np.float64]
    """`[source, action, 2]`"""
    passed: NDArray[np.bool_]
    """`[source, action]`"""
    values: NDArray[np.float64]
    owners: list[str]
    best: list[int]
    """The actions of highest value. The agent plays one of them at random."""

    def columns(self) -> dict[str, ArrayLike]:
        """One row per action, for `pandas.DataFrame`."""
        table: dict[str, ArrayLike] = {"value": self.values, "owner": self.owners}
        table["joint low"], table["joint high"] = self.joint.T
        for number, source in enumerate(self.sources):
            table[f"{source} low"], table[f"{source} high"] = self.pooled[number].T
            table[f"{source} residual low"], table[f"{source} residual high"] = self.residual[number].T
            table[f"{source} passed"] = self.passed[number]
        return table


def explain(agent: Agent, world: World, memory: Memory, readings: Sequence[int], run: int = 0) -> Decision:
    """What an agent with this memory makes of one reading from each of the world's sensors."""
    if len(readings) != len(world.sensors) or not all(0 <= reading < world.positions for reading in readings):
        raise ValueError(f"give {len(world.sensors)} readings, each from 0 to {world.positions - 1}")
    rows = Layout.of(agent, world).rows(jnp.array([readings[sensor] for sensor in agent.joint(world)]))
    units = float(world.reward_width) ** np.arange(3)
    joint, *pooled = (
        np.asarray(table)[run, int(row), :, : world.positions].T / units
        for table, row in zip(memory.triples, rows, strict=True)
    )
    return explain_triples(agent, world, joint, pooled)


@jax.enable_x64()
def explain_triples(agent: Agent, world: World, joint: ArrayLike, pooled: Sequence[ArrayLike]) -> Decision:
    """The decision from triples of rewards: a row of (n, S, Q) per action, jointly and for each source."""
    owners, width = agent.owners(world), world.reward_width
    own, *others = (_in_points(triples, width) for triples in (joint, *pooled))
    if len(others) != len(owners) - 1:
        raise ValueError(f"give pooled triples for each of {owners[:-1]}")
    bounds, actions = confidence(agent.bound, agent.alpha, width), len(own.n)

    def ends(triples: Sequence[Triple]) -> NDArray[np.float64]:
        high, half = np.reshape([bounds.interval(t) for t in triples], (-1, 2, actions)).swapaxes(0, 1)
        return np.stack([np.where(np.isinf(half), 0, high) - 2 * half, high], axis=-1) / width

    verdict = judge(agent.rule, bounds, [own, *others], [bounds.interval(triple) for triple in (own, *others)])
    values = np.asarray(ucb1(own, agent.rho, width) if agent.rule == "ucb1" else verdict.value)
    return Decision(
        sources=owners[:-1],
        joint=ends([own])[0],
        pooled=ends(others),
        residual=ends([triple.without(own) for triple in others]),
        passed=np.array(verdict.passed, bool).reshape(-1, actions),
        values=values / width,
        owners=[owners[owner] for owner in np.asarray(verdict.owner)],
        best=np.flatnonzero(among_the_best(values)).tolist(),
    )


def _in_points(triples: ArrayLike, width: int) -> Triple:
    n, total, squares = np.asarray(triples, float).T
    # Rounding brings back the exact sums that dividing by the width may have blurred.
    sums = (np.where(np.isclose(x, np.rint(x), 1e-14, 0), np.rint(x), x) for x in (total * width, squares * width**2))
    return Triple(jnp.asarray(n.astype(int)), *map(jnp.asarray, sums))
