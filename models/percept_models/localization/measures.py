"""The paper's measures, from counts per run and bin of steps. `ends` holds each bin's last step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.statistics.bootstrap import percentile_interval, resample_counts
from percept_models.statistics.estimates import mean_estimate


class Step(NamedTuple):
    """A step, or infinity for "not within the run", and its 95% bootstrap interval. One run gives NaN for that."""

    value: float
    low: float
    high: float


def bin_ends(steps: int, bin_steps: int) -> NDArray[np.int64]:
    return np.r_[np.arange(bin_steps, steps, bin_steps), steps]


def trailing_sum(counts: NDArray, bins: int) -> NDArray[np.int64]:
    """Over each bin of the last axis and those before it, `bins` in all, or as many as there are."""
    sums = np.cumsum(counts, axis=-1, dtype=np.int64)
    sums[..., bins:] -= sums[..., :-bins].copy()
    return sums


def smooth(counts: NDArray, ends: NDArray, bins: int) -> NDArray[np.float64]:
    """The trailing moving average per step."""
    return trailing_sum(counts, bins) / trailing_sum(np.diff(ends, prepend=0), bins)


def crossover(owned: NDArray, ends: NDArray, bins: int, seed: int = 0) -> Step:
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


def steps_to_share(points: NDArray, observer: NDArray, ends: NDArray, share: float, seed: int = 0) -> Step:
    """The first step at which summed reward reaches a share of the observer's, or infinity if none does.

    `points` and `observer` are `[run, bin]`. A run is resampled together with its own observer.
    """

    def first_reached(reached: NDArray) -> NDArray:
        reached = reached & earning
        return np.where(reached.any(axis=1), ends[reached.argmax(axis=1)], np.inf)

    own, best = (np.cumsum(counts, axis=1, dtype=np.int64) for counts in (points, observer))
    earning = best.any(axis=0)
    return _bootstrap(first_reached, own - share * best + 1e-9, seed)


def age_of_gain(sd: NDArray, ages: NDArray, best_sense: float, seed: int = 0) -> Step:
    """The age from which the SD of answers, averaged over runs, stays below that of the best single sense.

    `sd` is `[run, age]`, and is interpolated on a logarithmic scale of age. There is no gain unless the 95% interval
    of the last SD lies below `best_sense`, since an agent that follows that sense alone hovers around it.
    """

    def last_crossing(excess: NDArray) -> float:
        behind = np.flatnonzero(excess >= 0)
        if len(behind) == 0:
            return float(ages[0])
        if behind[-1] == len(ages) - 1:
            return np.inf
        pair = [behind[-1] + 1, behind[-1]]
        age = np.exp(np.interp(0, excess[pair], np.log(ages[pair])))
        return float(np.rint(float(f"{age:.3g}")))  # Interpolation supports no more digits.

    runs, excess = len(sd), sd - best_sense + 1e-9
    if runs == 1:
        return Step(last_crossing(excess[0]), np.nan, np.nan)
    if mean_estimate(excess[:, -1]).interval()[1] >= 0:
        return Step(np.inf, np.inf, np.inf)
    resampled = np.einsum("br,ra->ba", resample_counts(runs, seed), excess)
    return Step(last_crossing(excess.mean(axis=0)), *percentile_interval([last_crossing(each) for each in resampled]))


def _bootstrap(statistic: Callable[[NDArray], NDArray], curves: NDArray, seed: int) -> Step:
    """Percentiles of a statistic of where curves, summed over runs, are positive. It takes a batch of those."""
    runs, positive = len(curves), curves.sum(axis=0) > 0
    value = statistic(positive[None])[0]
    if runs == 1:
        return Step(value, np.nan, np.nan)
    # Resampling cannot change a sign on which all runs agree.
    disputed = (curves > 0).any(axis=0) & (curves <= 0).any(axis=0)
    columns = np.ascontiguousarray(curves[:, disputed], float)
    values = []
    for batch in np.split(resample_counts(runs, seed), 10):
        signs = np.repeat(positive[None], len(batch), axis=0)
        # einsum stays on one thread; BLAS's threads stall for seconds on a busy machine.
        signs[:, disputed] = np.einsum("br,rc->bc", batch, columns) > 0
        values.append(statistic(signs))
    return Step(value, *percentile_interval(np.concatenate(values)))
