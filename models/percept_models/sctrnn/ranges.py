"""Placing any study's magnitudes where the paper's lie, one range of stimuli at a time. Needs no JAX.

This is our addition. The paper divides by its largest magnitude, which would let one large trial, an unrelated
condition or the choice of origin move H.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from percept_models.sctrnn.regression import Floats, Trials, cell_means
from percept_models.statistics.estimates import mean_estimate

Numbers = NDArray[np.integer]

# The paper's stimuli have their centre at 0.485 of its scale, which is 7.7 of their SDs.
CENTRE = 0.485
SPREADS_PER_SCALE = 7.7
RESPONSE_REACH = 0.45
"""99% of the responses lie within this share of the scale from the centre."""


class Placement(NamedTuple):
    """One value per cell. A network sees the magnitude L as (L - origin) / scale."""

    range: Numbers
    origin: Floats
    scale: Floats
    sensor_variance: Floats

    @classmethod
    def fixed(cls, cells: int, scale: float, sensor_variance: float) -> "Placement":
        """The paper's rule: one range, with its origin at 0."""
        return cls(np.zeros(cells, int), np.zeros(cells), np.full(cells, scale), np.full(cells, sensor_variance))

    def inward(self, cell: Numbers, magnitude: NDArray[np.floating]) -> NDArray[np.float32]:
        """In single precision, so that the same study in other units gives the network the same numbers."""
        return ((magnitude - self.origin[cell]) / self.scale[cell]).astype(np.float32)

    def outward(self, cell: Numbers, placed: NDArray[np.floating]) -> Floats:
        return self.origin[cell] + self.scale[cell] * placed

    def placed(self, trials: Trials) -> Trials:
        cell = trials.cell
        return Trials(cell.astype(np.int32), self.inward(cell, trials.stimulus), self.inward(cell, trials.response))


class Stimuli(NamedTuple):
    """Where a set of stimuli lies, with the standard errors of its centre and of its log spread."""

    centre: float
    spread: float
    centre_error: float
    spread_error: float

    def comparable(self, other: "Stimuli") -> bool:
        """Alike, or no more different than short or wandering sequences are by chance."""
        shift = max(min(self.spread, other.spread) / 2, 2 * np.hypot(self.centre_error, other.centre_error))
        stretch = max(np.log(4 / 3), 2 * np.hypot(self.spread_error, other.spread_error))
        return abs(self.centre - other.centre) <= shift and abs(np.log(self.spread / other.spread)) <= stretch


def _clipped(stimulus: NDArray[np.floating]) -> NDArray[np.floating]:
    """To the 1st and 99th percentiles, rounded inward: in a small set, one stray value would otherwise set them."""
    low, high = np.quantile(stimulus, 0.01, method="higher"), np.quantile(stimulus, 0.99, method="lower")
    return np.clip(stimulus, low, high) if low < high else stimulus


def _describe(cells: Sequence[NDArray[np.floating]]) -> Stimuli:
    """Standard errors are over the cells, or over the trials of a single one."""
    stimulus = _clipped(np.concatenate(cells))
    centre, spread = stimulus.mean(), stimulus.std()
    if len(cells) == 1:
        return Stimuli(centre, spread, spread / np.sqrt(len(stimulus) - 1), 1 / np.sqrt(2 * (len(stimulus) - 1)))
    cell = np.repeat(np.arange(len(cells)), list(map(len, cells)))
    centre_error, variance_error = mean_estimate(
        [cell_means(cell, each) for each in (stimulus, (stimulus - centre) ** 2)]
    ).error
    return Stimuli(centre, spread, centre_error, variance_error / (2 * spread**2))


def _spreads_differ_twofold(cells: Sequence[NDArray[np.floating]]) -> bool:
    log_spread = np.log([_clipped(each).std() for each in cells])
    chance = ndtri(1 - 0.025 / len(cells)) / np.sqrt([2 * (len(each) - 1) for each in cells])
    return (log_spread - chance).max() - (log_spread + chance).min() > np.log(2)


def _gather(sets: Sequence[Stimuli]) -> Numbers:
    """In order of centre, each set joins the first range with all of whose members it is comparable."""
    ranges: list[set[Stimuli]] = []
    number = np.empty(len(sets), int)
    for index in sorted(range(len(sets)), key=sets.__getitem__):
        fitting = (n for n, members in enumerate(ranges) if all(map(sets[index].comparable, members)))
        number[index] = next(fitting, len(ranges))
        if number[index] == len(ranges):
            ranges.append(set())
        ranges[number[index]].add(sets[index])
    return number


def _split(label: Numbers, values: NDArray[np.generic]) -> list[NDArray]:
    """The values of label 0, of label 1, and so on."""
    return np.split(values[np.argsort(label, kind="stable")], np.bincount(label).cumsum()[:-1])


def find_ranges(trials: Trials, condition: Numbers, full: NDArray[np.bool_]) -> Numbers:
    """Each cell's range. `condition` numbers each cell's condition from 0.

    A cell that is not `full`, such as a sitting that was cut off, has no say, and joins the nearest of its condition.
    """
    stimuli = _split(trials.cell, trials.stimulus)
    conditions = _split(condition, np.arange(len(condition)))
    voters = [cells[full[cells]] if full[cells].any() else cells for cells in conditions]
    sets = voters
    if any(_spreads_differ_twofold([stimuli[cell] for cell in cells]) for cells in voters):
        sets = list(np.concatenate(voters)[:, None])
    number = np.full(len(condition), -1)
    for cells, found in zip(sets, _gather([_describe([stimuli[cell] for cell in each]) for each in sets]), strict=True):
        number[cells] = found
    centre = cell_means(trials.cell, trials.stimulus)
    for cell in np.flatnonzero(number < 0):
        others = voters[condition[cell]]
        number[cell] = number[others[np.abs(centre[others] - centre[cell]).argmin()]]
    return number


def place(trials: Trials, ranges: Numbers, sensor_variance: float) -> Placement:
    """Each range's map, from its pooled stimuli. A NaN response, such as a held-out one, is not looked at."""
    maps = []
    for rows in _split(ranges[trials.cell], np.arange(len(trials.cell))):
        stimulus = _clipped(trials.stimulus[rows])
        centre, natural_scale = stimulus.mean(), SPREADS_PER_SCALE * stimulus.std()
        reach = np.nanquantile(np.abs(trials.response[rows] - centre), 0.99)
        scale = max(natural_scale, reach / RESPONSE_REACH)
        # Wide responses shrink the stimuli on the scale. The sensor's noise shrinks with them, so that H does not move.
        maps.append((centre - CENTRE * scale, scale, sensor_variance * (natural_scale / scale) ** 2))
    return Placement(ranges, *np.array(maps)[ranges].T)
