"""The H at which the networks' rise in regression index equals a difference between people. Needs no JAX.

H is a factor on the prior's variance throughout. Above 1 the index hardly falls, so a condition with less central
tendency than the reference is swept toward the reference, and the H that is reported is the reciprocal.
"""

from typing import NamedTuple

import numpy as np

from percept_models.sctrnn.regression import Floats
from percept_models.statistics.comparisons import Design
from percept_models.statistics.estimates import Estimate


class Side(NamedTuple):
    """One side of a match. Any axes before those named are separate studies."""

    observed: Floats
    """Each person's observed regression index."""
    delta: Floats
    """The networks' rise in that index, as swept H by people."""


class Match(NamedTuple):
    """0 stands for "below the swept range", infinity for "above it", and a NaN end for "no interval"."""

    h: Floats
    low: Floats
    high: Floats
    difference: Estimate
    """The other side's mean index minus the reference's."""
    stronger: Estimate
    """What remains of that difference with the reference at each swept H."""
    weaker: Estimate
    """The same with the other side at each swept H."""


def _first_zero(log_h: Floats, gap: Floats) -> Floats:
    """Going outward from H = 1, the log H at which `gap` has first fallen to zero. Minus infinity if it never does."""
    reached = gap <= 0
    after = reached.argmax(-1)
    before = np.maximum(after - 1, 0)
    left, right = (np.take_along_axis(gap, step[..., None], -1)[..., 0] for step in (before, after))
    share = np.divide(left, left - right, out=np.zeros_like(left), where=after > 0)
    return np.where(reached.any(-1), log_h[before] + share * (log_h[after] - log_h[before]), -np.inf)


def match(h: Floats, reference: Side, other: Side, design: Design, level: float = 0.95) -> Match:
    """`h` descends from 1. The interval holds every H at which a t test cannot tell the difference from the rise.

    At H = 1 that is the ordinary test of the two sides, so the interval excludes 1 exactly when that test does.
    """
    first, second = other.observed[..., None, :], reference.observed[..., None, :]
    stronger = design.difference(first, second + reference.delta)
    weaker = design.difference(first + other.delta, second)

    def crossing(on_stronger: Floats, on_weaker: Floats) -> Floats:
        at_one, log_h = on_stronger[..., 0], np.log(h)
        found = np.where(at_one >= 0, _first_zero(log_h, on_stronger), -_first_zero(log_h, -on_weaker))
        return np.where(np.isnan(at_one), np.nan, np.exp(found))

    # A larger difference needs a lower H, so the upper end of the one gives the lower end of the other.
    high, low = map(crossing, stronger.interval(level), weaker.interval(level))
    difference = design.difference(other.observed, reference.observed)
    return Match(crossing(stronger.value, weaker.value), low, high, difference, stronger, weaker)
