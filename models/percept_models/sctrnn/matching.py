"""The H at which the networks' rise in regression index equals a human difference between conditions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

Floats = NDArray[np.float64]

FEW_SUBJECTS = 20
RESAMPLES_AT_ONCE = 1000


class Estimate(NamedTuple):
    """`low` and `high` are NaN where there is no interval."""

    value: float
    low: float
    high: float


class Match(NamedTuple):
    """In `h`, 0 stands for "below the swept range" and infinity for "above it"."""

    h: Estimate
    difference: Estimate

    @property
    def differs(self) -> bool:
        return self.difference.low > 0 or self.difference.high < 0


def confidence_level(conditions: int, reference_was_chosen: bool, level: float = 0.95) -> float:
    """A reference chosen from the data could have made any pair: Bonferroni over all of them."""
    pairs = conditions * (conditions - 1) // 2 if reference_was_chosen else 1
    return 1 - (1 - level) / max(1, pairs)


def crossing(h: Floats, gap: Floats, rises_with_h: bool) -> Floats:
    """Where each row of `gap` is zero, interpolated in log H. Of several crossings, the nearest to H = 1."""
    log_h, rows, above, below = np.log(h), np.arange(len(gap)), gap > 0, gap < 0
    stays = (above[:, :-1] & above[:, 1:]) | (below[:, :-1] & below[:, 1:])
    outward = np.abs(log_h[:-1] + log_h[1:]).argsort()
    step = outward[stays[:, outward].argmin(1)]
    left, right = gap[rows, step], gap[rows, step + 1]
    share = np.divide(left, left - right, out=np.zeros_like(left), where=left != right)
    beyond = np.where(above[:, 0] == rises_with_h, -np.inf, np.inf)
    return np.exp(np.where(stays[rows, step], beyond, log_h[step] + share * np.diff(log_h)[step]))


def _resampled_weights(random: np.random.Generator, groups: list[NDArray[np.bool_]], count: int) -> Floats:
    weights = np.zeros((count, len(groups[0])))
    for members in groups:
        size = members.sum()
        drawn = random.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        weights[:, members] = np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size)
    return weights


def match(
    h: Floats,
    delta: Floats,
    reference: Floats,
    other: Floats,
    random: np.random.Generator,
    *,
    rises_with_h: bool = False,
    level: float = 0.95,
    resamples: int = 10_000,
) -> Match:
    """Match the mean of `other - reference`, with a percentile bootstrap over subjects.

    `reference` and `other` hold each subject's regression index, NaN where the subject lacks that condition.
    `delta` is subjects by `h`, which ascends. `rises_with_h` is true of H_sensor and false of H_prior.
    A subject is resampled whole; groups that share nobody are resampled separately.
    """
    in_reference, in_other = ~np.isnan(reference), ~np.isnan(other)
    groups = [in_reference | in_other] if (in_reference & in_other).any() else [in_reference, in_other]

    # Per subject: membership of each group, the two indices, then delta. Zero where a subject lacks a condition.
    terms = np.nan_to_num(np.column_stack([in_reference, in_other, other, reference, delta * in_reference[:, None]]))

    def means(weights: Floats) -> Floats:
        """Each resample's difference, followed by its mean delta at each H."""
        sums = weights @ terms
        sums = sums[(sums[:, 0] > 0) & (sums[:, 1] > 0)]
        averages = sums[:, 3:] / sums[:, :1]
        averages[:, 0] = sums[:, 2] / sums[:, 1] - averages[:, 0]
        return averages

    def statistics(rows: Floats) -> tuple[Floats, Floats]:
        return crossing(h, rows[:, 1:] - rows[:, :1], rises_with_h), rows[:, 0]

    observed = means(np.ones((1, len(reference))))
    values = [float(value[0]) for value in statistics(observed)]
    subjects, tail = min(in_reference.sum(), in_other.sum()), (1 - level) / 2
    if subjects < 2:
        return Match(*(Estimate(value, np.nan, np.nan) for value in values))
    counts = np.diff([*range(0, resamples, RESAMPLES_AT_ONCE), resamples])
    resampled = np.concatenate([means(_resampled_weights(random, groups, count)) for count in counts])
    # A percentile interval is too narrow with few subjects, and far out in the tails. Student's t corrects that.
    if subjects < FEW_SUBJECTS or level > 0.95:
        stretch = np.sqrt(subjects / (subjects - 1)) * stdtrit(subjects - 1, tail) / ndtri(tail)
        resampled = observed + stretch * (resampled - observed)
    ends = [np.quantile(each, [tail, 1 - tail], method="inverted_cdf") for each in statistics(resampled)]
    return Match(*(Estimate(value, *end.tolist()) for value, end in zip(values, ends, strict=True)))
