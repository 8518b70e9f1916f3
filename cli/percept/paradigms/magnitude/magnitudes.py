"""Mistakes that would give a believable, wrong regression index.

Each test marks rows or describes what it found. `guards.py` decides, from the settings, what follows.
"""

import numpy as np
import pandas as pd

WILD = 3
"""A response above this many times the largest stimulus is wild. Real data sets peak at 2.2."""
_PERIODS = {"180": 180.0, "360": 360.0, "3.14159265": np.pi, "6.28318531": 2 * np.pi}
_NINES = (99.0, 999.0, 9999.0, 99999.0)
_UNIT_CHANGES = np.array([2.54, 10, 1000 / 60, 25.4, 180 / np.pi, 60, 100, 1000, 1e6])
"""Inches, the metric prefixes, frames at 60 Hz, radians and minutes."""


def group_means(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(group, values) / np.maximum(np.bincount(group), 1)


def tame_range(stimulus: np.ndarray) -> tuple[float, float]:
    """Beyond it a response is wild. Signed stimuli get, on either side, the room that stimuli from zero up have."""
    low, high = stimulus.min(), stimulus.max()
    if low >= 0:
        return (0 if low > 0 else -WILD * high), WILD * high
    return low - (WILD - 1) * (high - low), high + (WILD - 1) * (high - low)


def placeholders(cell: np.ndarray, stimulus: np.ndarray, typed: np.ndarray, factor: float) -> list[float]:
    """The responses, as typed, that are codes for "no answer": zero, a value far outside the stimuli, or a deadline.

    A real zero, or a real 99 at the end of a slider, answers the stimuli that are near it. A code does not.
    """
    stimulus, sizes = stimulus / factor, np.bincount(cell)
    low, high, (least, most) = stimulus.min(), stimulus.max(), tame_range(stimulus)
    far = (typed < least) | (typed > most)
    if np.count_nonzero(far) > len(far) / 2 and len(np.unique(typed[far][:100])) > 3:
        return []  # other units
    counts = pd.Series(typed[far]).value_counts()
    codes = [0.0, *counts.index[counts >= counts.sum() / 10], *(nines for nines in _NINES if nines > 1.25 * high)]
    found = []
    for code in dict.fromkeys(codes):
        rows = typed == code
        share = (np.bincount(cell[rows], minlength=len(sizes)) / sizes).max()
        if rows.sum() < 3 or share < (0.2 if low <= code <= high else 0.002):
            continue
        distance = np.abs(stimulus - code)
        distant = distance > group_means(cell, distance)[cell]
        # A slider that stops at zero also piles up, but then many more answers lie just above it.
        reach = max(abs(code - np.clip(code, low, high)) / 2, max(abs(low), abs(high)) / 5)
        nearby = ~rows & (np.abs(typed - code) <= reach)
        if distant[rows].mean() >= 0.25 or share == 1 or rows.sum() > 3 * nearby.sum() + 3 * (low <= code):
            found.append(float(code))
    rest = ~far & ~np.isin(typed, found)
    return found + (_deadlines(cell[rest], stimulus[rest], typed[rest]) if rest.any() else [])


def _deadlines(cell: np.ndarray, stimulus: np.ndarray, typed: np.ndarray) -> list[float]:
    """Values above all stimuli that pile up, but neither as the end of a slider does nor as round numbers do."""
    counts = pd.Series(typed[typed > stimulus.max()]).value_counts()
    found = []
    for code in counts.index[counts >= 3][:20]:
        neighbours = counts[(np.abs(counts.index - code) < (code - stimulus.min()) / 4) & (counts.index != code)]
        if counts[code] < 3 * max(neighbours, default=0):
            continue
        rows, is_small = typed == code, stimulus <= group_means(cell, stimulus)[cell]
        usual = pd.Series(typed).where(is_small & ~rows).groupby(cell)
        too_high = typed > usual.transform("mean") + 4 * usual.transform("std")
        answers_small_stimuli = (rows & is_small & too_high).sum() >= max(2, counts[code] / 5)
        stands_alone = neighbours.empty and len(set(np.sort(typed[~rows])[-10:])) >= 8
        if answers_small_stimuli or stands_alone:
            found.append(float(code))
    return found


def stimulus_codes(stimulus: np.ndarray, response: np.ndarray) -> np.ndarray:
    """One negative value, such as -1, among stimuli and answers that are otherwise all positive."""
    negative = stimulus < 0
    is_code = negative.any() and np.ptp(stimulus[negative]) == 0 and (response[~negative] >= 0).all()
    is_code = is_code and ((response[negative] > 0) | (response[negative] == stimulus[negative])).all()
    steps = np.diff(np.unique(stimulus)) if is_code else np.zeros(1)
    return negative & (is_code and len(steps) > 1 and not np.isclose(steps[0], steps[1]))


def wild_stimuli(stimulus: np.ndarray) -> np.ndarray:
    """The few largest stimuli, or the few farthest out among signed ones, if a wide gap parts them from all others."""
    size, gap = (stimulus, WILD) if stimulus.min() >= 0 else (np.abs(stimulus - np.median(stimulus)), 2 * WILD - 1)
    count = 2 + len(size) // 200
    if len(size) < 10:
        return np.zeros(len(size), bool)
    top = np.sort(np.partition(size, -count)[-count:])
    gaps = (top[1:] > gap * top[:-1]) & (top[:-1] > 0)
    return size > (top[gaps.argmax()] if gaps.any() else np.inf)


def largest_stimulus(subject: np.ndarray, stimulus: np.ndarray) -> np.ndarray:
    """For each row: the study's, unless its subject has a much smaller range, whose wild answers would hide in it."""
    own = np.zeros(int(subject.max()) + 1)
    np.maximum.at(own, subject, stimulus)
    has_own_range = (own > 0) & (own < own.max() / 2) & (np.bincount(subject) >= 10)
    return np.where(has_own_range, own, own.max())[subject]


def holds_errors(stimulus: np.ndarray, response: np.ndarray) -> bool:
    """Whether the responses to positive stimuli scatter around zero, as response minus stimulus does."""
    negative = response[response < 0]
    if stimulus.min() < 0 or len(negative) < len(response) / 10 or len(np.unique(negative)) <= 3:
        return False
    return bool(np.median(response) < np.median(stimulus) / 2.25)


def unit_ratio(stimulus: np.ndarray, response: np.ndarray) -> float | None:
    """How much larger the responses are than the stimuli, if that is more than any bias explains."""
    # Inches are 2.54 cm. Signed answers shrink toward zero, so they get more room.
    limit = 2.25 if stimulus.min() >= 0 else 6
    stimulus, response = np.abs(stimulus), np.abs(response)
    with np.errstate(all="ignore"):
        if not _beyond(response.mean() / stimulus.mean(), limit):
            return None
        ratio = np.median(response) / np.median(stimulus)
    return float(ratio) if _beyond(ratio, limit) else None


def unit_change(stimulus: np.ndarray, response: np.ndarray, ratio: float) -> float | None:
    """The real change of unit that is near the ratio, if the responses also rise with the stimuli."""
    changes = np.concatenate([_UNIT_CHANGES, 1 / _UNIT_CHANGES])
    with np.errstate(all="ignore"):
        misses = np.abs(np.log(changes / ratio))
        rises = pd.Series(stimulus).rank().corr(pd.Series(response).rank()) > 0.3
    return float(changes[misses.argmin()]) if rises and misses.min() < np.log(1.25) else None


def groups_in_other_units(group: np.ndarray, stimulus: np.ndarray, response: np.ndarray) -> dict[int, float]:
    """The first row of each cell or file whose responses are far off its stimuli, with their ratio."""
    with np.errstate(all="ignore"):
        ratios = np.bincount(group, np.abs(response)) / np.bincount(group, np.abs(stimulus))
    suspects = np.flatnonzero(_beyond(ratios, 5) & (np.bincount(group) >= 3))[:100]
    members = (group == suspect for suspect in suspects)
    return {int(rows.argmax()): ratio for rows in members if (ratio := unit_ratio(stimulus[rows], response[rows]))}


def groups_far_apart(group: np.ndarray, stimulus: np.ndarray) -> tuple[np.ndarray, np.ndarray, float] | None:
    """The rows of cells or files whose stimuli are as milliseconds, those that are as seconds, and their ratio."""
    size = pd.Series(np.abs(stimulus))
    means = group_means(group, size.to_numpy())
    means[(np.bincount(group) < 3) | (means == 0)] = np.nan
    if np.isnan(means).all() or np.nanmax(means) < 50 * np.nanmin(means):
        return None
    # One wild stimulus moves a mean, but not a median.
    mean, median = means[group], size.groupby(group).transform("median").to_numpy()
    large = (mean >= 50 * np.nanmin(means)) & (median >= 25 * np.nanmin(means))
    return (large, mean <= mean[large].max() / 50, mean[large].max() / np.nanmin(means)) if large.any() else None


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
