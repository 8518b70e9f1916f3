"""Damped, projected Newton steps up many likelihoods at once."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.fitting.parameters import Floats

Rows = NDArray[np.int64]

MOST_STEPS = 300
NEAR_THE_TOP = 1.0
"""Once a step gains fewer nats than this, BFGS updates take over from the outer products."""
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 10.0, 1e-4, 1e12
"""In nats per squared width of the box."""


class Slope(NamedTuple):
    """Log-likelihoods and their derivatives, one row per problem."""

    value: Floats
    gradient: Floats
    information: Floats
    """The sum of the outer products of each observation's gradient."""


class Summit(NamedTuple):
    position: Floats
    value: Floats
    """Minus infinity where the likelihood was not finite at the start."""
    information: Floats
    converged: NDArray[np.bool_]


def _newton_step(gradient: Floats, curvature: Floats, damping: Floats, least: Floats, most: Floats) -> Floats:
    """Climbs the quadratic model within `least` and `most`: goes as far as the first wall, and on along it."""
    identity = np.eye(gradient.shape[1])
    damped = curvature + (damping[:, None] + 1e-10 * np.einsum("nii->ni", curvature))[:, None] * identity
    held = ((least >= 0) & (gradient <= 0)) | ((most <= 0) & (gradient >= 0))
    step = np.zeros_like(gradient)
    for _ in identity:
        pull = np.where(held, 0, gradient - np.einsum("nij,nj->ni", damped, step))
        system = np.where(held[:, :, None] | held[:, None, :], identity, damped)
        direction = np.linalg.solve(system, pull[..., None])[..., 0]
        wall = np.where(direction > 0, most, least) - step
        room = np.divide(wall, direction, out=np.full_like(step, np.inf), where=direction != 0)
        reach = np.minimum(room.min(1, keepdims=True), 1)
        step += reach * direction
        held |= (room <= reach) | (reach == 1)
        if held.all():
            break
    return step


def _promise(step: Floats, gradient: Floats, curvature: Floats) -> Floats:
    return np.einsum("ni,ni->n", step, gradient - np.einsum("nij,nj->ni", curvature, step) / 2)


def _bfgs(curvature: Floats, step: Floats, fall: Floats) -> Floats:
    """The update for a step over which the gradient fell by `fall`, with Powell's damping to keep it positive."""
    expected = np.einsum("nij,nj->ni", curvature, step)
    before = np.maximum(np.einsum("ni,ni->n", step, expected), 1e-30)
    seen = np.einsum("ni,ni->n", step, fall)
    trust = 0.8 * before / np.maximum(before - seen, 0.8 * before)
    fall = trust[:, None] * fall + (1 - trust[:, None]) * expected
    after = trust * seen + (1 - trust) * before
    gained = np.einsum("ni,nj,n->nij", fall, fall, 1 / after)
    return curvature + gained - np.einsum("ni,nj,n->nij", expected, expected, 1 / before)


def ascend(
    slope: Callable[[Floats, Rows], Slope], start: Floats, low: Floats, high: Floats, tolerance: float = 1e-6
) -> Summit:
    """Maximises one problem per row of `start`, until less than `tolerance` nats are left to gain.

    `slope(positions, rows)` is asked only about the rows that still climb. No row's path depends on another's.
    """
    low, high = np.broadcast_to(low, start.shape), np.broadcast_to(high, start.shape)
    width = high - low

    def measure(position: Floats, rows: Rows) -> Slope:
        """In widths of the box, so that damping treats all parameters alike."""
        value, gradient, information = slope(position, rows)
        free = width[rows] > 0
        gradient = np.where(free, gradient, 0) * width[rows]
        information = np.where(free[:, :, None] & free[:, None], information, 0)
        information = information * width[rows, :, None] * width[rows, None]
        finite = np.isfinite(value) & np.isfinite(information).all((1, 2))
        return Slope(
            np.where(finite, value, -np.inf),
            np.where(finite[:, None], gradient, 0),
            np.where(finite[:, None, None], information, 0),
        )

    position = np.clip(start, low, high)
    value, gradient, information = measure(position, np.arange(len(start)))
    curvature, damping = information.copy(), np.full(len(start), FIRST_DAMPING)
    converged, span = np.zeros(len(start), bool), np.where(width > 0, width, 1)
    rows = np.flatnonzero(np.isfinite(value))
    for _ in range(MOST_STEPS):
        least, most = (low - position)[rows] / span[rows], (high - position)[rows] / span[rows]
        undamped = _newton_step(gradient[rows], curvature[rows], np.full(len(rows), LEAST_DAMPING), least, most)
        done = (_promise(undamped, gradient[rows], curvature[rows]) < tolerance) | (damping[rows] > MOST_DAMPING)
        converged[rows[done]] = True
        rows, least, most = rows[~done], least[~done], most[~done]
        if not len(rows):
            break
        step = _newton_step(gradient[rows], curvature[rows], damping[rows], least, most)
        tried = np.clip(position[rows] + step * width[rows], low[rows], high[rows])
        there = measure(tried, rows)
        gain = there.value - value[rows]
        kept_promise = gain / np.maximum(_promise(step, gradient[rows], curvature[rows]), 1e-300)
        # A failed step is retried with enough damping to halve it, at least.
        halving = np.einsum("ni,ni->n", step, gradient[rows]) / np.maximum((step**2).sum(1), 1e-300)
        eased = np.maximum(damping[rows] * np.where(kept_promise > 0.5, 0.2, 1), LEAST_DAMPING)
        damping[rows] = np.where(gain > 0, eased, np.maximum(4 * damping[rows], halving))
        updated = _bfgs(curvature[rows], step, gradient[rows] - there.gradient)
        near = np.abs(gain) < NEAR_THE_TOP
        curvature[rows[near]] = updated[near]
        curvature[rows[gain >= NEAR_THE_TOP]] = there.information[gain >= NEAR_THE_TOP]
        moved = rows[gain > 0]
        position[moved] = tried[gain > 0]
        value[moved], gradient[moved], information[moved] = (part[gain > 0] for part in there)
    return Summit(position, value, information / (span[:, :, None] * span[:, None]), converged)
