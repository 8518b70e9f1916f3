"""Intervals for least-squares slopes. Imports no SciPy, which would slow `percept inspect` by a sixth."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


def slope_margins(line: NDArray[np.integer], centred: Floats, residual: Floats) -> Floats:
    """Half of each slope's 95% interval, by the HC3 error, which stays right where the noise grows with the predictor.

    `line` numbers each point's line, and `centred` is its predictor less that line's mean predictor.
    """
    count, squares = np.bincount(line), np.bincount(line, centred**2)
    leverage = 1 / count[line] + centred**2 / squares[line]
    # A line passes through a point of leverage 1 whatever its noise, so the slope's error is unknown.
    freedom_left = np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    error = np.sqrt(np.bincount(line, (centred * residual / freedom_left) ** 2)) / squares
    return error * np.array([critical_t(int(points) - 2) if points > 2 else np.nan for points in count])


@cache
def critical_t(freedom: int) -> float:
    """Student's t for a 95% interval.

    With t = sqrt(freedom) tan(angle), the angle's density is proportional to cos(angle) ** (freedom - 1). Newton's
    method finds the angle that holds 95% of it, rising steadily from the normal distribution's value.
    """
    scale = 2 / math.sqrt(math.pi) * math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    angle = math.atan(1.96 / math.sqrt(freedom))
    for _ in range(10):
        within = scale * angle / 2 * (_WEIGHTS @ np.cos(angle / 2 * (_NODES + 1)) ** (freedom - 1))
        angle += (0.95 - within) / (scale * math.cos(angle) ** (freedom - 1))
    return math.sqrt(freedom) * math.tan(angle)
