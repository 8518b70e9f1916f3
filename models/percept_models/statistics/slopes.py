"""Intervals for least-squares slopes."""

import numpy as np
from numpy.typing import NDArray

from percept_models.statistics.estimates import Estimate, Floats


def slope_estimates(line: NDArray[np.integer], centred: Floats, residual: Floats, slope: Floats) -> Estimate:
    """Each line's slope with its HC3 standard error, which stays right where the noise grows with the predictor.

    `line` numbers each point's line, and `centred` is its predictor less that line's mean predictor.
    """
    count, squares = np.bincount(line), np.bincount(line, centred**2)
    leverage = 1 / count[line] + centred**2 / squares[line]
    # A line passes through a point of leverage 1 whatever its noise, so the slope's error is unknown.
    freedom_left = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    error = np.sqrt(np.bincount(line, (centred * residual / freedom_left) ** 2)) / squares
    return Estimate(slope, error, np.where(count > 2, count - 2.0, np.nan))
