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


def reported_percept(segregated: ArrayLike, hold: int) -> NDArray[np.bool_]:
    """Start integrated (False), and flip after `hold` contrary judgments in a row along the last axis.

    `hold` 1 returns the judgments, as in the chapter. Larger values are our addition.
    """
    if hold < 1:
        raise ValueError("hold should be at least 1")
    judgments = np.asarray(segregated, bool)
    tone = np.arange(judgments.shape[-1], dtype=np.int32)

    def latest(marked: NDArray[np.bool_]) -> NDArray[np.int32]:
        return np.maximum.accumulate(np.where(marked, tone, -1), axis=-1)

    # The percept is whichever judgment was last made `hold` times in a row.
    return latest(tone - latest(~judgments) >= hold) > latest(tone - latest(judgments) >= hold)
