"""Landmarks of a curve of P(segregated). One that does not exist is None."""

import numpy as np
from numpy.typing import NDArray

from percept_models.statistics.proportions import binomial_margin

PLATEAU_TONES = 18

Limits = tuple[float | None, float | None]


def crossing(x: NDArray, p: NDArray, level: float) -> float | None:
    """Where `p` first rises through `level`, interpolated linearly."""
    rises = np.flatnonzero((p[:-1] < level) & (p[1:] >= level))
    if not rises.size:
        return None
    step = slice(rises[0], rises[0] + 2)
    return float(np.interp(level, p[step], x[step]))


def crossing_limits(x: NDArray, p: NDArray, level: float, trials: int) -> Limits:
    """95% limits of a crossing: where `p` enters and leaves the binomial band around `level`."""
    reach = float(binomial_margin(level, trials))
    return crossing(x, p, level - reach), crossing(x, p, level + reach)


def _span(low: float | None, high: float | None) -> float | None:
    return None if low is None or high is None else max(high - low, 0)


def width(x: NDArray, p: NDArray) -> float | None:
    """The range of `x` over which P rises from 0.2 to 0.8."""
    low, high = crossing(x, p, 0.2), crossing(x, p, 0.8)
    return _span(low, high) or None


def width_limits(x: NDArray, p: NDArray, trials: int) -> Limits:
    """The narrowest and widest that the 95% limits of both ends allow."""
    start, end = crossing_limits(x, p, 0.2, trials), crossing_limits(x, p, 0.8, trials)
    return _span(start[1], end[0]), _span(start[0], end[1])


def plateau(p: NDArray) -> float | None:
    return float(p[-PLATEAU_TONES:].mean()) if len(p) >= PLATEAU_TONES else None


def triplet_means(p: NDArray) -> tuple[NDArray, NDArray]:
    """Tones 2, 5, 8, ... and the mean of each whole triplet."""
    means = p[: len(p) // 3 * 3].reshape(-1, 3).mean(axis=1)
    return 3.0 * np.arange(len(means)) + 2, means


def half_rise(p: NDArray) -> float | None:
    """The tone at which the triplets' means reach half the plateau."""
    level = plateau(p)
    return crossing(*triplet_means(p), level / 2) if level else None
