"""The two sequential parts of the model: the drift of W, and the percept that a listener reports."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.typing import ArrayLike, NDArray


class Fluctuation(NamedTuple):
    """W = 10^w, where w is low-passed Gaussian noise."""

    mean: float = 0.0
    sd: float = 1.0
    """The SD of w after filtering. The chapter can also be read as giving it before."""
    tau: float = 200.0
    """The filter's time constant, in time units."""
    w_start: float | None = None
    """w at the first tone, or None to draw it from its stationary distribution."""


@jax.jit
def _low_pass(inputs: Array, decay: Array) -> Array:
    return lax.scan(lambda last, new: (decay * last + new,) * 2, jnp.zeros_like(inputs[0]), inputs)[1]


def fluctuate(noise: NDArray, soa: float, fluctuation: Fluctuation) -> NDArray[np.float64]:
    """w = log10 W at each tone, from standard normal `noise` with time along its last axis."""
    mean, sd, tau, start = fluctuation
    inputs = sd * np.sqrt(-np.expm1(-2 * soa / tau)) * noise.T.astype(float)
    inputs[0] = sd * noise.T[0] if start is None else start - mean
    with jax.enable_x64(True):
        return mean + np.asarray(_low_pass(inputs, np.exp(-soa / tau))).T


@jax.jit
def _hold(judgments: Array, hold: Array) -> Array:
    def step(state: tuple[Array, Array], judgment: Array) -> tuple[tuple[Array, Array], Array]:
        percept, contrary = state
        contrary = jnp.where(judgment != percept, contrary + 1, 0)
        flips = contrary == hold
        return (percept ^ flips, jnp.where(flips, 0, contrary)), percept ^ flips

    return lax.scan(step, (jnp.zeros_like(judgments[0]), jnp.zeros_like(judgments[0], jnp.int32)), judgments)[1]


def reported_percept(segregated: ArrayLike, hold: int) -> NDArray[np.bool_]:
    """Start integrated (False), and flip after `hold` contrary judgments in a row along the last axis.

    `hold` 1 returns the judgments, as in the chapter. Larger values are our addition.
    """
    if hold < 1:
        raise ValueError("hold should be at least 1")
    return np.asarray(_hold(np.asarray(segregated, bool).T, np.int32(hold))).T
