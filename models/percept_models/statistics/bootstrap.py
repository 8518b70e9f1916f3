"""The percentile bootstrap, for statistics with no standard error, such as where a mean curve crosses zero."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from percept_models.statistics.estimates import Floats

RESAMPLES = 1000


@lru_cache(maxsize=1)
def resample_counts(units: int, seed: int) -> Floats:
    """`[resample, unit]`: how often each resample holds each of the independent units."""
    counts = np.random.default_rng(seed).multinomial(units, np.full(units, 1 / units), RESAMPLES).astype(float)
    counts.flags.writeable = False
    return counts


def percentile_interval(resampled: ArrayLike) -> tuple[float, float]:
    """The 95% interval. Its ends are among the values, so they may be infinite."""
    low, high = np.quantile(np.asarray(resampled), [0.025, 0.975], method="inverted_cdf")
    return float(low), float(high)
