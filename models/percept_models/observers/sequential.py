"""Observers whose prior follows the stimuli that they have seen."""

from collections.abc import Callable
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax

from percept_models.fitting.parameters import Floats, Parameter
from percept_models.observers.model import Cell, Observer, PerTrial, Scalar, Values


class Weights(NamedTuple):
    use: Scalar
    """The weight of the stimulus in this trial's estimate."""
    learn: Scalar
    """Its weight in the level that the next trial starts from."""
    variance: Scalar
    """P, the uncertainty of that level, relative to sensory variance."""


def _follow(y: PerTrial, cell: Cell, weigh: Callable[[Scalar], Weights]) -> PerTrial:
    def step(state: tuple[Scalar, Scalar], trial: tuple[Scalar, Scalar]) -> tuple[tuple[Scalar, Scalar], Scalar]:
        seen, first = trial
        level = jnp.where(first, seen, state[0])
        use, learn, variance = weigh(jnp.where(first, 1.0, state[1]))
        return (level + learn * (seen - level), variance), level + use * (seen - level)

    return lax.scan(step, (y[0], jnp.ones_like(y[0])), (y, cell.first))[1]


def _kalman_weights(p: Values, variance: Scalar) -> Weights:
    learn = (variance + p["q"]) / (variance + p["q"] + 1)
    return Weights(2 * learn / (1 + learn), learn, learn)


def _two_state_weights(p: Values, variance: Scalar) -> Weights:
    learn = variance / (variance + p["v"] + 1)
    return Weights((variance + p["v"]) / (variance + p["v"] + 1), learn, variance + p["q"] - learn * variance)


def _irm(p: Values, cell: Cell) -> PerTrial:
    return _follow(cell.stimulus, cell, lambda variance: Weights(1 - p["memory"], 1 - p["memory"], variance))


def _kalman(p: Values, cell: Cell) -> PerTrial:
    return _follow(jnp.log1p(cell.stimulus / cell.d0), cell, lambda variance: _kalman_weights(p, variance))


def _two_state(p: Values, cell: Cell) -> PerTrial:
    return _follow(jnp.log1p(cell.stimulus / cell.d0), cell, lambda variance: _two_state_weights(p, variance))


def steady_weights(name: str, p: dict[str, Floats]) -> dict[str, Floats]:
    """`use` and `learn` once the filter has settled. They stay well defined where `v` or `q` is on a bound."""
    if name not in ("kalman", "two_state"):
        return {}
    q, v = p["q"], p.get("v", 0.0)
    settled = (q + np.sqrt(q**2 + 4 * q * (v + 1))) / 2
    learn = settled / (settled + v + 1)
    return {"use": 2 * learn / (1 + learn) if name == "kalman" else (settled + v) / (settled + v + 1), "learn": learn}


DRIFT = "believed variance of the drift"

irm = Observer(
    "irm", {"memory": Parameter(0, 1, 0.3, log_offset=1, label="weight of the reference")}, _irm, sequential=True
)
kalman = Observer(
    "kalman",
    {"q": Parameter(0, 100, (0.3, 5), 0.001, label=DRIFT, skewed=True)},
    _kalman,
    log_scale=True,
    sequential=True,
)
two_state = Observer(
    "two_state",
    {
        "v": Parameter(0, 100, 1, log_offset=0.1, label="believed variance of the stimuli", skewed=True),
        "q": Parameter(0, 100, (0.001, 1), log_offset=0.001, label=DRIFT, skewed=True),
    },
    _two_state,
    log_scale=True,
    sequential=True,
)
