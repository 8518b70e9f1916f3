"""Profile-likelihood intervals, which respect bounds and need no symmetry."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from percept_models.fitting.ascent import Summit
from percept_models.fitting.likelihood import Likelihoods, climb
from percept_models.fitting.parameters import Floats, Space

LEVEL = 0.95
MOST_ROUNDS = 12
CLOSE_ENOUGH = 0.03
"""In standard errors. A last secant step follows."""


class Profile(NamedTuple):
    """Positions on the search's scale, one row per problem."""

    low: Floats
    high: Floats
    highest: Floats
    """The best position met on the way, which shows whether the summit was only a local one."""
    highest_value: Floats


def _target(observations: np.ndarray, free: int) -> Floats:
    """The root of the deviance at an interval's end. It is exact for linear regression, and tends to 1.96."""
    freedom = np.maximum(observations - free, 1)
    return np.sqrt(observations * np.log1p(stdtrit(freedom, (1 + LEVEL) / 2) ** 2 / freedom))


def profile(likelihoods: Likelihoods, space: Space, summit: Summit, observations: np.ndarray) -> Profile:
    """Moves each free parameter both ways, refitting the others, until the likelihood has fallen far enough."""
    ends = np.array([summit.position, summit.position])
    highest, highest_value = summit.position.copy(), summit.value.copy()
    side, problem, axis = np.nonzero(np.isfinite(summit.value)[:, None] & space.free & np.ones((2, 1, 1), bool))
    sign, centre, moved = 2 * side - 1, summit.position[problem, axis], np.eye(len(space.free), dtype=bool)[axis]
    room = np.where(side, space.high[axis] - centre, centre - space.low[axis])
    target = _target(observations[problem], int(space.free.sum()))

    # The first guess is Wald's, with a ridge that keeps it inside the box where the likelihood is flat.
    ridge = np.diag(50 / np.where(space.free, space.high - space.low, 1) ** 2)
    covariance = np.linalg.inv(summit.information + ridge)[problem, axis]
    distance = np.minimum(target * np.sqrt(covariance[moved]), room)
    position = summit.position[problem] + (sign * distance / covariance[moved])[:, None] * covariance

    inner, inner_root = np.zeros_like(room), np.zeros_like(room)
    outer, outer_root = np.full_like(room, np.nan), np.full_like(room, np.nan)
    rows = np.flatnonzero(room > 0)
    for _ in range(MOST_ROUNDS):
        if not len(rows):
            break
        pinned = (centre + sign * distance)[rows, None]
        low, high = np.where(moved[rows], pinned, space.low), np.where(moved[rows], pinned, space.high)
        found = climb(likelihoods, space, problem[rows], position[rows], low, high, tolerance=2e-3)
        for row in np.flatnonzero(found.value > highest_value[problem[rows]]):
            if found.value[row] > highest_value[own := problem[rows[row]]]:
                highest[own], highest_value[own] = found.position[row], found.value[row]
        position[rows] = found.position
        root = np.sqrt(np.clip(2 * (summit.value[problem[rows]] - found.value), 1e-12, 100))
        inside = root < target[rows]
        inner[rows[inside]], inner_root[rows[inside]] = distance[rows[inside]], root[inside]
        outer[rows[~inside]], outer_root[rows[~inside]] = distance[rows[~inside]], root[~inside]
        close = np.abs(root - target[rows]) < CLOSE_ENOUGH
        share = ((target - inner_root) / (outer_root - inner_root))[rows]
        between = inner[rows] + np.where(close, share, np.clip(share, 0.15, 0.85)) * (outer - inner)[rows]
        further = np.minimum(distance[rows] * np.minimum(target[rows] / root, 4), room[rows])
        distance[rows] = np.where(np.isnan(between), further, between)
        rows = rows[~close & (inner[rows] < room[rows])]
    ends[side, problem, axis] = centre + sign * distance
    return Profile(ends[0], ends[1], highest, highest_value)
