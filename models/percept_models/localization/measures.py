"""The paper's measures, from counts per run and bin of steps. `ends` holds each bin's last step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

RESAMPLES = 1000


class Estimate(NamedTuple):
    """A value and its 95% interval over runs. The interval is NaN where there is only one run."""

    value: NDArray
    low: NDArray
    high: NDArray


def mean_over_runs(values: NDArray) -> Estimate:
    """With Student's interval. Runs are the first axis."""
    runs, mean = len(values), values.mean(axis=0)
    half = stdtrit(runs - 1, 0.975) * values.std(axis=0, ddof=1) / np.sqrt(runs) if runs > 1 else np.nan
    return Estimate(mean, mean - half, mean + half)


def trailing_sum(counts: NDArray, bins: int) -> NDArray[np.int64]:
    """Over each bin of the last axis and those before it, `bins` in all, or as many as there are."""
    sums = np.cumsum(counts, axis=-1, dtype=np.int64)
    sums[..., bins:] -= sums[..., :-bins].copy()
    return sums


def smooth(counts: NDArray, ends: NDArray, bins: int) -> NDArray[np.float64]:
    """The trailing moving average per step."""
    return trailing_sum(counts, bins) / trailing_sum(np.diff(ends, prepend=0), bins)


def crossover(owned: NDArray, ends: NDArray, bins: int, seed: int = 0) -> Estimate:
    """The step from which the joint space stays strictly the most dominant, or infinity if there is none.

    `owned` is `[run, owner, bin]`, with the joint space last. Runs are averaged before the curves are
    compared: the mean of single runs' crossovers is a different and much later number.
    """

    def first_lasting_lead(leads: NDArray) -> NDArray:
        behind: NDArray = np.any(~leads, axis=1)
        last_behind = np.where(behind.any(axis=1), len(ends) - 1 - behind[:, ::-1].argmax(axis=1), -1)
        return np.append(ends, np.inf)[last_behind + 1]

    sums = trailing_sum(owned, bins)
    return _bootstrap(first_lasting_lead, sums[:, -1:] - sums[:, :-1], seed)


def steps_to_share(points: NDArray, observer: NDArray, ends: NDArray, share: float, seed: int = 0) -> Estimate:
    """The first step at which summed reward reaches a share of the observer's, or infinity if none does.

    `points` and `observer` are `[run, bin]`. A run is resampled together with its own observer.
    """

    def first_reached(reached: NDArray) -> NDArray:
        reached = reached & earning
        return np.where(reached.any(axis=1), ends[reached.argmax(axis=1)], np.inf)

    own, best = (np.cumsum(counts, axis=1, dtype=np.int64) for counts in (points, observer))
    earning = best.any(axis=0)
    return _bootstrap(first_reached, own - share * best + 1e-9, seed)


def _bootstrap(statistic: Callable[[NDArray], NDArray], curves: NDArray, seed: int) -> Estimate:
    """Percentiles of a statistic of where curves, summed over runs, are positive. It takes a batch of those."""
    runs, positive = len(curves), curves.sum(axis=0) > 0
    value = statistic(positive[None])[0]
    if runs == 1:
        return Estimate(value, *np.full(2, np.nan))
    # Resampling cannot change a sign on which all runs agree.
    disputed = (curves > 0).any(axis=0) & (curves <= 0).any(axis=0)
    columns = np.ascontiguousarray(curves[:, disputed], float)
    weights = np.random.default_rng(seed).multinomial(runs, np.full(runs, 1 / runs), RESAMPLES).astype(float)
    values = []
    for batch in np.split(weights, 10):
        signs = np.repeat(positive[None], len(batch), axis=0)
        # einsum stays on one thread; BLAS's threads stall for seconds on a busy machine.
        signs[:, disputed] = np.einsum("br,rc->bc", batch, columns) > 0
        values.append(statistic(signs))
    return Estimate(value, *np.quantile(np.concatenate(values), [0.025, 0.975], method="inverted_cdf"))
