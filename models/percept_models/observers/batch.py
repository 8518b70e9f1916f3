"""Cells of any lengths, padded into the few shapes that are compiled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import ArrayLike

from percept_models.fitting.ascent import Rows, Slope
from percept_models.fitting.likelihood import differences
from percept_models.fitting.parameters import Floats, Space
from percept_models.observers import kernels
from percept_models.observers.kernels import Padded
from percept_models.observers.model import Cell, Observer
from percept_models.observers.response import Stage
from percept_models.observers.trials import Trials

TRIALS_IN_A_BLOCK = 4096
FEWEST_IN_A_BLOCK, FEWEST_FILTERS_IN_A_BLOCK = 4, 16
"""A filter's step costs much the same for 4 cells as for 16, so long cells are filtered twice as fast in the latter."""
SHORTEST_STEP_DOWN = 128


class Prediction(NamedTuple):
    """For each scored trial of a cell."""

    log_likelihood: Floats
    mean: Floats
    """Of a response that is no lapse, like `sd`."""
    sd: Floats


def padded_lengths(longest: int) -> np.ndarray:
    """At most four, in rising order. They are rounded, so that similar studies share their compiled code."""
    unit = max(8, 2 ** (longest.bit_length() - 4))
    top = -(-longest // unit) * unit
    return np.array([top // part for part in (16, 4, 2) if top // part >= SHORTEST_STEP_DOWN] + [top])


def work_size(observer: Observer, trials: Trials) -> int:
    """How many trials the observer has to go through."""
    return len(trials.stimulus) if observer.sequential else int(trials.scored.sum())


class Batch:
    """An observer and the cells that it is evaluated on. Methods take parameter values, and the cell of each row."""

    double_precision = True

    def __init__(self, observer: Observer, stage: Stage, cells: Sequence[Trials], longest: int = 0) -> None:
        self.observer, self.stage = observer, stage
        self.names = (*observer.parameters, *stage.parameters)
        self.cells = [trials.cell(stage.d0) for trials in cells]
        self.used = [np.flatnonzero(trials.scored | bool(observer.sequential)) for trials in cells]
        self.scored = [trials.scored[used] for trials, used in zip(cells, self.used, strict=True)]
        sizes = [len(used) for used in self.used]
        lengths = padded_lengths(max(longest, *sizes))
        self.length = lengths[np.searchsorted(lengths, sizes)]
        self.place, self.blocks = np.zeros(len(cells), int), {}
        for length in np.unique(self.length).tolist():
            members = np.flatnonzero(self.length == length).tolist()
            self.place[members] = np.arange(len(members))
            padded = [self._padded(member, cells[member].response, length) for member in members]
            self.blocks[length] = jax.tree.map(lambda *parts: np.array(parts), *padded)

    def _padded(self, number: int, response: Floats, length: int) -> Padded:
        cell, used, lapse = self.cells[number], self.used[number], self.stage.lapse

        def pad(values: ArrayLike, filler: object) -> np.ndarray:
            return np.concatenate([np.asarray(values)[used], np.full(length - len(used), filler)])

        longer = cell._asdict() | {"stimulus": pad(cell.stimulus, cell.mean), "first": pad(cell.first, False)}
        lapsing = np.log(lapse / self.stage.lapse_range(cell.low, cell.high)[1]) if lapse else -np.inf
        return Padded._make([Cell._make(longer.values()), pad(response, np.nan), np.log1p(-lapse), lapsing, None])

    def _given(self, values: Floats, number: int, with_derivatives: bool) -> Floats:
        """Calls an observer that is not batched on the cell as it is, without padding."""
        observer, used = self.observer, self.used[number]
        own, cell = values[: len(observer.parameters)], self.cells[number]
        function = jax.jit(observer.estimate) if observer.runs == "compiled" else observer.estimate

        def estimate(at: Floats) -> Floats:
            return np.asarray(function(dict(zip(observer.parameters, at, strict=True)), cell.copy()), float)[used]

        given = np.zeros((self.length[number], 1 + len(own)))
        with np.errstate(all="ignore"):
            given[: len(used), 0] = estimate(own)
            if with_derivatives and len(own):
                given[: len(used), 1:] = differences(estimate, Space(observer.parameters), own)
        return given

    def _run(self, kernel: Callable, values: Floats, cells: Rows) -> Iterator[tuple[Rows, list[Floats]]]:
        fewest = FEWEST_FILTERS_IN_A_BLOCK if self.observer.sequential else FEWEST_IN_A_BLOCK
        for length, stacked in self.blocks.items():
            matching, size = np.flatnonzero(self.length[cells] == length), max(fewest, TRIALS_IN_A_BLOCK // length)
            for start in range(0, len(matching), size):
                rows = matching[start : start + size]
                filling = np.arange(size) % len(rows)
                places = self.place[cells[rows[filling]]]
                block = jax.tree.map(lambda part, places=places: part[places], stacked)
                with jax.enable_x64(self.double_precision), jax.numpy_rank_promotion("allow"):
                    if self.observer.runs != "batched":
                        given = [self._given(values[row], cells[row], kernel is kernels.slopes) for row in rows]
                        block = block._replace(given=np.array(given)[filling])
                    results = kernel(self.observer, self.names, np.int64(len(rows)), values[rows[filling]], block)
                yield rows, [np.asarray(part)[: len(rows)] for part in results]

    def slopes(self, values: Floats, cells: Rows) -> Slope:
        count, width = values.shape
        whole = Slope(np.empty(count), np.empty((count, width)), np.empty((count, width, width)))
        for rows, parts in self._run(kernels.slopes, values, cells):
            for target, part in zip(whole, parts, strict=True):
                target[rows] = part
        return whole

    def _per_trial(self, kernel: Callable, values: Floats) -> list[list[Floats]]:
        found: dict[int, list[Floats]] = {}
        for rows, parts in self._run(kernel, values, np.arange(len(self.cells))):
            for position, row in enumerate(rows):
                found[row] = [part[position, : len(self.used[row])][self.scored[row]] for part in parts]
        return [found[row] for row in range(len(self.cells))]

    def predictions(self, values: Floats) -> list[Prediction]:
        """`values` has one row for each cell, here and in `draws`."""
        return [Prediction(*parts) for parts in self._per_trial(kernels.predictions, values)]

    def draws(self, values: Floats) -> list[list[Floats]]:
        return self._per_trial(kernels.draws, values)


class SinglePrecisionBatch(Batch):
    """For the slopes of an observer whose parameters have no unit. They are good to about 1e-6 nats a trial."""

    double_precision = False

    def __init__(self, observer: Observer, stage: Stage, cells: Sequence[Trials], longest: int = 0) -> None:
        # In units of each cell's mean nothing overflows, and a response beyond a million of those is a lapse anyway.
        units = np.array([trials.cell().mean for trials in cells])
        scaled = [
            replace(trials, stimulus=trials.stimulus / unit, response=np.clip(trials.response / unit, -1e6, 1e6))
            for trials, unit in zip(cells, units, strict=True)
        ]
        super().__init__(observer, stage, scaled, longest)
        self.shift = np.log(units) * [scored.sum() for scored in self.scored]

    def slopes(self, values: Floats, cells: Rows) -> Slope:
        found = super().slopes(values, cells)
        return found._replace(value=found.value - self.shift[cells])
