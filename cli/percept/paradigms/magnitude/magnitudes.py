"""Mistakes that would give a believable, wrong regression index.

Each test marks rows or describes what it found. `guards.py` decides, from the settings, what follows.
"""

import numpy as np

from percept_models.groups import Groups

WILD = 3
"""A response above this many times the largest stimulus is wild. Real data sets peak at 2.2."""
_PERIODS = {"180": 180.0, "360": 360.0, "3.14159265": np.pi, "6.28318531": 2 * np.pi}
_NINES = (99.0, 999.0, 9999.0, 99999.0)


def sizes(values: np.ndarray) -> np.ndarray:
    return values if values.min() >= 0 else np.abs(values)


def placeholders(cells: Groups, stimulus: np.ndarray, typed: np.ndarray, factor: float) -> list[float]:
    """The responses, as typed, that are codes for "no answer": zero, or a value far outside the stimuli.

    A real zero, or a real 99 at the end of a slider, answers the stimuli that are near it. A code does not.
    """
    low, high = stimulus.min() / factor, stimulus.max() / factor
    reach = max(abs(low), abs(high))
    far = (typed > WILD * reach) | (typed < (0 if low > 0 else -WILD * reach))
    if np.count_nonzero(far) > len(far) / 2 and len(np.unique(typed[far][:100])) > 3:
        return []  # other units
    values, counts = np.unique(typed[far], return_counts=True)
    common = np.argsort(-counts)[:10]
    codes = [value for value, count in zip(values[common], counts[common], strict=True) if count >= counts.sum() / 10]
    found = []
    for code in dict.fromkeys([0.0, *codes, *(nines for nines in _NINES if nines > 1.25 * high)]):
        rows = typed == code
        if np.count_nonzero(rows) < 3 or (share := cells.means(rows).max()) < (0.2 if low <= code <= high else 0.002):
            continue
        distance = np.abs(stimulus / factor - code)
        distant = distance > cells.means(distance)[cells.codes]
        # A slider that stops at zero also piles up, but then many more answers lie just above it.
        nearby = (typed != code) & (np.abs(typed - code) <= max(abs(code - np.clip(code, low, high)) / 2, reach / 5))
        if distant[rows].mean() >= 0.25 or share == 1 or rows.sum() > 3 * nearby.sum() + 3 * (low <= code):
            found.append(float(code))
    return found


def wild_stimuli(stimulus: np.ndarray) -> np.ndarray:
    """The few largest stimuli, if a wide gap parts them from all others."""
    size = sizes(stimulus)
    count = 2 + len(size) // 200
    if len(size) < 10 or np.count_nonzero(size >= size.max() / WILD) >= count:
        return np.zeros(len(size), bool)
    top = np.sort(np.partition(size, -count)[-count:])
    gaps = (top[1:] > WILD * top[:-1]) & (top[:-1] > 0)
    return size > (top[gaps.argmax()] if gaps.any() else np.inf)


def unit_ratio(stimulus: np.ndarray, response: np.ndarray) -> float | None:
    """How much larger the responses are than the stimuli, if that is more than any bias explains."""
    # Inches are 2.54 cm. Signed answers shrink toward zero, so they get more room.
    limit = 2.25 if stimulus.min() >= 0 else 6
    stimulus, response = sizes(stimulus), sizes(response)
    with np.errstate(all="ignore"):
        if not _beyond(response.mean() / stimulus.mean(), limit):
            return None
        ratio = np.median(response) / np.median(stimulus)
    return float(ratio) if _beyond(ratio, limit) else None


def group_in_other_units(groups: Groups, stimulus: np.ndarray, response: np.ndarray) -> tuple[int, float] | None:
    """A row of the first cell or file whose responses are far off its stimuli, and their ratio."""
    with np.errstate(all="ignore"):
        ratios = groups.means(sizes(response)) / groups.means(sizes(stimulus))
    for suspect in np.flatnonzero(_beyond(ratios, 5) & (groups.sizes >= 3))[:100]:
        rows = groups.codes == suspect
        if ratio := unit_ratio(stimulus[rows], response[rows]):
            return groups.first_row(suspect), ratio
    return None


def groups_far_apart(groups: Groups, stimulus: np.ndarray) -> tuple[int, int, float] | None:
    """Rows of two cells or files whose stimuli differ as seconds do from milliseconds, and their ratio."""
    means = groups.means(sizes(stimulus))
    means[(groups.sizes < 3) | (means == 0)] = np.nan
    if np.isnan(means).all() or (ratio := np.nanmax(means) / np.nanmin(means)) < 50:
        return None
    large, small = np.nanargmax(means), np.nanargmin(means)
    if np.median(sizes(stimulus[groups.codes == large])) < 25 * means[small]:
        return None  # one wild stimulus
    return groups.first_row(large), groups.first_row(small), ratio


def _beyond(ratio: np.ndarray, limit: float) -> np.ndarray:
    return (ratio > limit) | (ratio < 1 / limit)


def wrapped(stimulus: np.ndarray, response: np.ndarray) -> tuple[str, np.ndarray] | None:
    """The period of a circle that the stimuli span, and the rows whose errors go nearly around it."""
    span = np.ptp(stimulus)
    for name, period in _PERIODS.items():
        if 0.65 * period <= span <= 1.01 * period:
            turns = np.abs(response - stimulus) / period
            around = (turns > 0.75) & (turns < 1.25)
            # Guesses on a line give three errors of this size for each one that looks wrapped.
            halfway = (turns > 0.5) & (turns <= 0.75)
            on_circle = np.ptp(np.quantile(response, [0.001, 0.999])) <= 1.05 * period
            if around.sum() >= max(2, halfway.sum() / 2) and on_circle:
                return name, around
    return None


def unwrap(stimulus: np.ndarray, response: np.ndarray, period: float) -> np.ndarray:
    """Move each response by whole turns to within half a turn of its stimulus."""
    return response - period * np.round((response - stimulus) / period)
