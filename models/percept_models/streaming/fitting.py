"""Fitting buildup curves: a search that can be paused, and two descriptive baselines."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Parameter(NamedTuple):
    start: float
    step: float
    """The edge of the first simplex. SciPy's default is relative, and would leave a start of 0 stuck."""
    low: float
    high: float


class Optimum(NamedTuple):
    values: NDArray[np.float64]
    converged: bool


class _Paused(Exception):
    pass


def search(
    cost: Callable[[NDArray], float],
    parameters: Sequence[Parameter],
    limit: int,
    known: Sequence[float] = (),
    budget: int | None = None,
) -> tuple[list[float], Optimum | None]:
    """Minimise `cost` by Nelder-Mead in at most `limit` evaluations, and return those and the optimum.

    After `budget` new evaluations it pauses, with None for the optimum. The search is deterministic, so
    handing the costs back as `known` replays it for free up to that point.
    """
    from scipy.optimize import minimize

    costs: list[float] = []

    def replayed(values: NDArray) -> float:
        if budget is not None and len(costs) == len(known) + budget:
            raise _Paused
        costs.append(known[len(costs)] if len(costs) < len(known) else cost(values))
        return costs[-1]

    start, step, low, high = np.array(parameters, float).T
    step = np.where((low <= start + step) & (start + step <= high), step, -step)
    simplex = np.vstack([start, start + np.diag(step)])
    options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 1e-4, "maxfev": limit}
    try:
        best = minimize(replayed, start, method="Nelder-Mead", bounds=np.c_[low, high], options=options)
    except _Paused:
        return costs, None
    return costs, Optimum(best.x, bool(best.success))


def rmse(observed: NDArray, predicted: NDArray) -> float:
    return float(np.sqrt(np.mean((observed - predicted) ** 2)))


def exponential(t: NDArray, height: NDArray | float, tau: NDArray | float, delay: NDArray | float) -> NDArray:
    return -height * np.expm1(-np.maximum(t - delay, 0) / tau)


def fit_exponential(t: NDArray, p: NDArray, delayed: bool) -> tuple[float, float, float]:
    """The least-squares height (at most 1), tau and delay (0 unless `delayed`) of `exponential`.

    The height has a closed form. The others come from a grid that closes in on its best point, since the
    delay gives the cost a kink at every time point.
    """
    end, points = max(t.max(), 1e-9), 33
    limits = np.array([[np.log(end / 1000), np.log(end * 1000)], [0, end if delayed else 0]])
    box = limits
    for _ in range(8):
        axes = [np.linspace(low, high, points if low < high else 1) for low, high in box]
        grid = np.stack([axis.ravel() for axis in np.meshgrid(*axes)], axis=1)
        shapes = exponential(t, 1.0, np.exp(grid[:, :1]), grid[:, 1:])
        overlap, power = shapes @ p, np.maximum((shapes**2).sum(axis=1), 1e-300)
        heights = np.clip(overlap / power, 0, 1)
        best = np.argmin(heights * (heights * power - 2 * overlap))
        box = np.clip(grid[best, :, None] + np.diff(box) * [-1 / 6, 1 / 6], limits[:, :1], limits[:, 1:])
    return float(heights[best]), float(np.exp(grid[best, 0])), float(grid[best, 1])
