"""Trials, and the regression index: the paper's measure of central tendency. Needs no JAX."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Trials(NamedTuple):
    """Cells are numbered from 0. A network takes magnitudes as `ranges.Placement` gives them, about 0 to 1."""

    cell: NDArray[np.integer]
    stimulus: NDArray[np.floating]
    response: NDArray[np.floating]

    def take(self, rows: NDArray[np.bool_] | NDArray[np.integer] | slice) -> "Trials":
        return Trials._make(column[rows] for column in self)


class Lines(NamedTuple):
    """Least-squares lines of response on stimulus, one per cell."""

    slope: Floats
    intercept: Floats


def cell_means(cell: NDArray[np.integer], values: NDArray[np.floating]) -> Floats:
    return np.bincount(cell, values) / np.maximum(np.bincount(cell), 1)


def fit_lines(cell: NDArray[np.integer], stimulus: NDArray[np.floating], response: NDArray[np.floating]) -> Lines:
    """Cells are numbered from 0 with no gaps, and each has at least two different stimuli."""
    mean_stimulus, mean_response = cell_means(cell, stimulus), cell_means(cell, response)
    centred = stimulus - mean_stimulus[cell]
    slope = cell_means(cell, centred * response) / cell_means(cell, centred**2)
    return Lines(slope, mean_response - slope * mean_stimulus)


def regression_index(
    cell: NDArray[np.integer], stimulus: NDArray[np.floating], response: NDArray[np.floating]
) -> Floats:
    """One minus each cell's slope: 0 is veridical, 1 is the same answer to every stimulus."""
    return 1 - fit_lines(cell, stimulus, response).slope


def residual_sd(trials: Trials) -> Floats:
    """Each cell's, around its least-squares line."""
    slope, intercept = fit_lines(*trials)
    residual = trials.response - intercept[trials.cell] - slope[trials.cell] * trials.stimulus
    return np.sqrt(np.bincount(trials.cell, residual**2) / np.maximum(np.bincount(trials.cell) - 2, 1))


def power_law_index(trials: Trials) -> Floats:
    """Each cell's index if one law, response = a * stimulus^b, held in all of them. NaN for signed stimuli.

    A compressive law is flatter at larger stimuli, so it makes indices differ with no prior at all.
    """
    positive = trials.response > 0
    if trials.stimulus.min() <= 0 or len(np.unique(trials.stimulus[positive])) < 2:
        return np.full(trials.cell.max() + 1, np.nan)
    exponent = np.polyfit(np.log(trials.stimulus[positive]), np.log(trials.response[positive]), 1)[0]
    shape = (trials.stimulus / trials.stimulus.max()) ** exponent
    return regression_index(trials.cell, trials.stimulus, shape * (shape @ trials.response) / (shape @ shape))
