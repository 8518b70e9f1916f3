"""The regression index, the paper's measure of central tendency. Needs no JAX."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.groups import Groups


class Lines(NamedTuple):
    """Least-squares lines of response on stimulus, one per cell."""

    slope: NDArray[np.float64]
    intercept: NDArray[np.float64]


def fit_lines(cell: NDArray[np.integer], stimulus: NDArray[np.floating], response: NDArray[np.floating]) -> Lines:
    """Cells are numbered from 0 with no gaps, and each has at least two different stimuli."""
    means = Groups(np.asarray(cell)).means
    mean_stimulus, mean_response = means(stimulus), means(response)
    centred = stimulus - mean_stimulus[cell]
    slope = means(centred * response) / means(centred**2)
    return Lines(slope, mean_response - slope * mean_stimulus)


def regression_index(
    cell: NDArray[np.integer], stimulus: NDArray[np.floating], response: NDArray[np.floating]
) -> NDArray[np.float64]:
    """One minus each cell's slope: 0 is veridical, 1 is the same answer to every stimulus."""
    return 1 - fit_lines(cell, stimulus, response).slope
