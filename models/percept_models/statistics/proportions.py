"""The sampling error of a share of independent simulated trials."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from percept_models.statistics.estimates import Floats


def binomial_margin(share: ArrayLike, trials: int, level: float = 0.95) -> Floats:
    """How far the observed share strays from a true `share`, by the normal approximation."""
    given = np.asarray(share, float)
    return ndtri((1 + level) / 2) * np.sqrt(given * (1 - given) / trials)
