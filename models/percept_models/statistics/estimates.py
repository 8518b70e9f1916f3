"""Estimates with Student's t intervals. The interval excludes zero exactly when p is below its level."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

Floats = NDArray[np.float64]


class Estimate(NamedTuple):
    """Arrays of one shape. `error` is the standard error, and is NaN where there is no interval."""

    value: Floats
    error: Floats
    freedom: Floats

    def interval(self, level: float = 0.95) -> tuple[Floats, Floats]:
        margin = stdtrit(self.freedom, (1 + level) / 2) * self.error
        return self.value - margin, self.value + margin

    @property
    def p(self) -> Floats:
        """Two-sided, against zero."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return 2 * stdtr(self.freedom, -np.abs(self.value / self.error))


def mean_estimate(values: ArrayLike) -> Estimate:
    """The mean over the last axis, whose entries are independent: people, or runs. NaN entries are left out."""
    given = np.asarray(values, float)
    count = np.sum(~np.isnan(given), -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.nansum(given, -1) / count
        variance = np.nansum((given - mean[..., None]) ** 2, -1) / (count - 1)
        return Estimate(mean, np.sqrt(variance / count), np.where(count > 1, count - 1, np.nan)[()])


def independent_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` minus `second`, which rest on different people, with Welch's degrees of freedom."""
    variance = first.error**2 + second.error**2
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = variance**2 / (first.error**4 / first.freedom + second.error**4 / second.freedom)
    return Estimate(first.value - second.value, np.sqrt(variance), freedom)


def jackknife(whole: ArrayLike, leaving_one_out: Floats) -> Estimate:
    """A statistic, given its value without each person in turn, who are on the last axis."""
    spread = mean_estimate(leaving_one_out)
    error = np.where(np.isnan(leaving_one_out).any(-1), np.nan, spread.error * spread.freedom)
    return Estimate(np.asarray(whole, float)[()], error[()], spread.freedom)
