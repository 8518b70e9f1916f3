"""An agent's tables, and how one step reads and writes them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int

from percept_models.localization.agents import Agent, Rule, Subset, padded, sum_type
from percept_models.localization.bounds import Confidence, Interval, Triple
from percept_models.localization.world import World

CACHED_BYTES = 2**24
"""A larger table is prefetched, `AHEAD` steps at a time."""
AHEAD = 32


class Layout(NamedTuple):
    """What is compiled in. Rivals on different single sensors share one."""

    rule: Rule
    positions: int
    spaces: tuple[Subset, ...]
    """The joint space and then each source, as positions among the agent's own sensors."""

    @classmethod
    def of(cls, agent: Agent, world: World) -> "Layout":
        own = agent.joint(world)
        spaces = tuple(tuple(map(own.index, space)) for space in (own, *agent.sources(world)))
        return cls(agent.rule, world.positions, spaces)

    def rows(self, readings: Int[Array, "sensors ..."]) -> list[Int[Array, "..."]]:
        """The row that these readings select in each space's table."""
        rows = []
        for first, *rest in self.spaces:
            row = readings[first]
            for sensor in rest:
                row = row * self.positions + readings[sensor]
            rows.append(row)
        return rows


class Memory(NamedTuple):
    """Tables of `[row, field, action]`."""

    triples: list[Int[Array, "*runs rows 3 padded"]]
    """(n, S, Q) in points: for the joint space, and then pooled for each source."""
    offers: list[Float[Array, "*runs rows 2 padded"]]
    """The `Interval` of each source's pooled triples."""

    def recall(self, rows: Sequence[Array]) -> tuple[Triple, list[Triple], list[Interval]]:
        """For every action: the joint triple, and each source's pooled triple and interval."""
        joint, *pooled = (Triple(*_fields(table, row)) for table, row in zip(self.triples, rows, strict=True))
        return joint, pooled, [Interval(*_fields(t, row)) for t, row in zip(self.offers, rows[1:], strict=True)]

    def prefetch(self, rows: Sequence[Array], step: Array, total: Array) -> Array:
        """Now and then, read from the rows that the next steps need, so that their cache misses overlap.

        The sum means nothing, but must be kept, or XLA drops the reads.
        """
        tables = [*zip(self.triples, rows, strict=True), *zip(self.offers, rows[1:], strict=True)]
        large = [(table, row) for table, row in tables if table.nbytes > CACHED_BYTES]

        def touch(total: Array) -> Array:
            for table, row in large:
                coming = lax.dynamic_slice_in_dim(row, step + 1, min(AHEAD, len(row)))
                lines = np.arange(0, table[0].size, 64 // table.dtype.itemsize, dtype=np.uint32)
                cells = coming[:, None] * table[0].size + lines
                total += table.ravel().at[cells].get(mode="promise_in_bounds").sum()
            return total

        return lax.cond(step % AHEAD == 0, touch, lambda total: total, total) if large else total

    def record(
        self, confidence: Confidence, rows: Sequence[Array], action: Array, points: Array
    ) -> tuple["Memory", list[Int[Array, " 3"]]]:
        """Add a reward. Also returns the triples that it went into, as they now stand."""
        added = sample(points.astype(self.triples[0].dtype))
        triples = [
            _write(table, row, action, _read(table, row, action) + added)
            for table, row in zip(self.triples, rows, strict=True)
        ]
        # Reading the tables as they were before the write would make XLA copy them whole.
        played = [_read(table, row, action) for table, row in zip(triples, rows, strict=True)]
        offers = [
            _write(table, row, action, jnp.stack(confidence.interval(Triple(*triple))))
            for table, row, triple in zip(self.offers, rows[1:], played[1:], strict=True)
        ]
        return Memory(triples, offers), played


def newborn(agent: Agent, world: World, steps: int, runs: int = 1) -> Memory:
    """Empty tables, with sums wide enough for a life of `steps`."""
    sizes = [world.positions ** len(space) for space in Layout.of(agent, world).spaces]
    actions, sums = padded(world.positions), sum_type(world, steps)
    triples: list[Any] = [np.zeros((runs, size, 3, actions), sums) for size in sizes]
    offers: list[Any] = [np.full((runs, size, 2, actions), np.inf) for size in sizes[1:]]
    return Memory(triples, offers)


def sample(points: Int[Array, "..."]) -> Int[Array, "3 ..."]:
    """The triple of a single reward."""
    return jnp.stack([jnp.ones_like(points), points, points * points])


def item(array: Array, index: Array | int) -> Array:
    return lax.dynamic_index_in_dim(array, index, keepdims=False)


def _fields(table: Array, row: Array) -> list[Array]:
    """Sliced one by one, since XLA would copy a whole row out an element at a time."""
    corners = [(row, np.uint32(field), np.uint32(0)) for field in range(table.shape[1])]
    return [lax.dynamic_slice(table, corner, (1, 1, table.shape[2]))[0, 0] for corner in corners]


def _read(table: Array, row: Array, action: Array) -> Array:
    corner = (row, np.uint32(0), action)
    return lax.dynamic_slice(table, corner, (1, table.shape[1], 1))[0, :, 0]


def _write(table: Array, row: Array, action: Array, fields: Array) -> Array:
    corner = (row, np.uint32(0), action)
    return lax.dynamic_update_slice(table, fields[None, :, None], corner)
