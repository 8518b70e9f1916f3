"""Comparing two conditions or groups over people, and correcting for the number of comparisons."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtr

from percept_models.statistics.estimates import Estimate, Floats, independent_difference, mean_estimate

Mask = NDArray[np.bool_]


class Design(NamedTuple):
    """Which people count on each side of a comparison."""

    paired: bool
    first: Mask
    second: Mask

    @property
    def name(self) -> str:
        return "paired" if self.paired else "independent"

    def difference(self, first: Floats, second: Floats) -> Estimate:
        """The paired t test, or Welch's. People are on the last axis."""
        if self.paired:
            return mean_estimate((first - second)[..., self.first])
        return independent_difference(mean_estimate(first[..., self.first]), mean_estimate(second[..., self.second]))


class Correlation(NamedTuple):
    r: float
    low: float
    high: float
    p: float
    people: int


def choose_design(in_first: Mask, in_second: Mask) -> Design:
    """Pair the shared people if they are half of the smaller side. Otherwise leave them out of the larger side."""
    shared = in_first & in_second
    if shared.any() and 2 * shared.sum() >= min(in_first.sum(), in_second.sum()):
        return Design(True, shared, shared)
    if in_first.sum() >= in_second.sum():
        return Design(False, in_first & ~shared, in_second)
    return Design(False, in_first, in_second & ~shared)


def compare(first: ArrayLike, second: ArrayLike) -> tuple[Estimate, Design]:
    """The mean of `first` minus that of `second`. Each has one entry per person, NaN where that person is absent."""
    one, other = np.asarray(first, float), np.asarray(second, float)
    design = choose_design(~np.isnan(one), ~np.isnan(other))
    return design.difference(one, other), design


def holm(p: ArrayLike) -> Floats:
    """Holm's correction. A NaN is no test, and does not count."""
    raw = np.asarray(p, float)
    order = np.argsort(raw)
    corrected = np.empty_like(raw)
    corrected[order] = np.maximum.accumulate(raw[order] * (np.sum(~np.isnan(raw)) - np.arange(len(raw))))
    return np.minimum(corrected, 1)


def correlation(x: ArrayLike, y: ArrayLike, group: ArrayLike | None = None) -> Correlation:
    """Pearson's r with Fisher's 95% interval. With `group`, of each person's distance from their group's means."""
    pairs = np.array([x, y], float)
    known = ~np.isnan(pairs).any(0)
    names, member = np.unique((np.zeros(len(known)) if group is None else np.asarray(group))[known], False, True)
    people = len(member)
    freedom = people - len(names) - 1
    centred = np.array([each - (np.bincount(member, each) / np.bincount(member))[member] for each in pairs[:, known]])
    lengths = np.linalg.norm(centred, axis=1)
    if freedom < 2 or (lengths <= 1e-12 * np.linalg.norm(pairs[:, known], axis=1)).any():
        return Correlation(np.nan, np.nan, np.nan, np.nan, people)
    r = np.clip(centred[0] @ centred[1] / lengths.prod(), -1, 1)
    with np.errstate(divide="ignore"):
        low, high = np.tanh(np.arctanh(r) + ndtri([0.025, 0.975]) / np.sqrt(freedom - 1))
        p = 2 * stdtr(freedom, -abs(r) * np.sqrt(freedom / (1 - r**2)))
    return Correlation(float(r), float(low), float(high), float(p), people)
