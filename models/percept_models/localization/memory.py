"""An agent's tables, and how one step reads and writes them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from jax import lax
from jaxtyping import Array, Float, Int

from percept_models.compiler import unfused
from percept_models.localization.agents import Agent, Rule, Subset, keeps_intervals, padded, sum_type
from percept_models.localization.bounds import Confidence, Interval, Triple
from percept_models.localization.world import World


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
    """A table of `[row, field, action]` for each space of the `Layout`."""

    triples: list[Int[Array, "*runs rows 3 padded"]]
    """(n, S, Q) in points."""
    intervals: list[Float[Array, "*runs rows 2 padded"] | None]
    """The `Interval` of each triple, or None where it is worked out when it is needed."""

    def recall(self, confidence: Confidence, rows: Sequence[Array]) -> tuple[list[Triple], list[Interval]]:
        """The triple and the interval of every action, in one row of each space."""
        return self._read(confidence, [partial(_fields_in_row, row=row) for row in rows])

    def recall_all(self, confidence: Confidence, layout: Layout) -> tuple[list[Triple], list[Interval]]:
        """The same in every joint state. Each sensor has an axis, of length 1 in a space that lacks the sensor."""
        sensors = layout.spaces[0]
        shapes = [[layout.positions if sensor in space else 1 for sensor in sensors] for space in layout.spaces]
        return self._read(confidence, [partial(_fields_in_shape, shape=shape) for shape in shapes])

    def _read(
        self, confidence: Confidence, readers: Sequence[Callable[[Array], Sequence[Array]]]
    ) -> tuple[list[Triple], list[Interval]]:
        triples = [Triple(*fields(table)) for table, fields in zip(self.triples, readers, strict=True)]
        intervals = [
            confidence.interval(triple) if kept is None else Interval(*fields(kept))
            for triple, kept, fields in zip(triples, self.intervals, readers, strict=True)
        ]
        return triples, intervals

    def record(
        self, confidence: Confidence, rows: Sequence[Array], action: Array, points: Array
    ) -> tuple["Memory", list[Triple]]:
        """Add a reward to one cell of each space. Also returns those cells' triples, as they now stand."""
        triples, intervals, played = [], [], []
        for table, kept, row in zip(self.triples, self.intervals, rows, strict=True):
            table = unfused(_add_to_cell, table, row, action, Triple.of(points))
            # Reading a table as it was before the write would make XLA copy it whole.
            triple = unfused(_read_triple, table, row, action)
            triples.append(table)
            if kept is not None:
                kept = write_cell(kept, row, action, unfused(Confidence.interval, confidence, triple))
            intervals.append(kept)
            played.append(triple)
        return Memory(triples, intervals), played


def newborn(agent: Agent, world: World, steps: int, runs: int = 1) -> Memory:
    """Empty tables, with sums wide enough for a life of `steps`."""
    sizes = [world.positions ** len(space) for space in Layout.of(agent, world).spaces]
    actions, sums = padded(world.positions), sum_type(world, steps)
    keeps = [agent.rule != "ucb1" and keeps_intervals(sizes[0], world.positions)] + [True] * len(sizes[1:])
    triples: list[Any] = [np.zeros((runs, size, 3, actions), sums) for size in sizes]
    intervals: list[Any] = [
        np.full((runs, size, 2, actions), np.inf) if kept else None for size, kept in zip(sizes, keeps, strict=True)
    ]
    return Memory(triples, intervals)


def write_cell(table: Array, row: Array | np.uint32, column: Array, fields: Sequence[Array]) -> Array:
    """Set `table[row, :, column]`."""

    def write(table: Array, row: Array, column: Array, fields: Sequence[Array]) -> Array:
        for field, value in enumerate(fields):
            table = lax.dynamic_update_slice(table, value.reshape(1, 1, 1), (row, np.uint32(field), column))
        return table

    return unfused(write, table, row, column, fields)


def _add_to_cell(table: Array, row: Array, action: Array, added: Triple) -> Array:
    for field, value in enumerate(added):
        corner = (row, np.uint32(field), action)
        table = lax.dynamic_update_slice(table, lax.dynamic_slice(table, corner, (1, 1, 1)) + value, corner)
    return table


def _read_triple(table: Array, row: Array, action: Array) -> Triple:
    corners = [(row, np.uint32(field), action) for field in range(3)]
    return Triple(*(lax.dynamic_slice(table, corner, (1, 1, 1))[0, 0, 0] for corner in corners))


def _fields_in_row(table: Array, row: Array) -> list[Array]:
    """Sliced one by one, since XLA would copy a whole row out an element at a time."""
    corners = [(row, np.uint32(field), np.uint32(0)) for field in range(table.shape[1])]
    return [lax.dynamic_slice(table, corner, (1, 1, table.shape[2]))[0, 0] for corner in corners]


def _fields_in_shape(table: Array, shape: Sequence[int]) -> list[Array]:
    return [table[:, field].reshape(*shape, -1) for field in range(table.shape[1])]
