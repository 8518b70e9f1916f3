"""Fitting averaged buildup curves: the listener's parameters, and two descriptive curves to measure it against."""

import numpy as np
from numpy.typing import NDArray

from percept_models.fitting.parameters import Parameter
from percept_models.streaming.dynamics import Fluctuation

BASELINES = {"exponential": False, "delayed exponential": True}
"""Whether each has a delay, beside its height and time constant."""


def listener_parameters(start: Fluctuation, semitones_per_unit: float) -> dict[str, Parameter]:
    mean, sd, tau, w_start = start
    return {
        "w_start": Parameter(-8, 8, mean if w_start is None else w_start, step=-1.5),
        "sd": Parameter(0, 3, sd, step=-0.3),
        "mean": Parameter(-6, 6, mean, step=0.5),
        "tau": Parameter(min(tau, 1), max(tau, 1e5), tau, log_offset=0, step=0.7),
        "semitones_per_unit": Parameter(0.01, 100, semitones_per_unit, step=semitones_per_unit / 3),
    }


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
