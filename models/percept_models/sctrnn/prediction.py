"""What several networks together predict of single responses."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


class Prediction(NamedTuple):
    """A Gaussian per trial, in the data's units."""

    mean: Floats
    variance: Floats


def pooled_prediction(end_mean: Floats, end_variance: Floats, scale: float) -> Prediction:
    """The mean and variance of an equal mixture of the networks' predictions, which are networks by trials."""
    return Prediction(scale * end_mean.mean(0), scale**2 * (end_variance.mean(0) + end_mean.var(0)))
