"""Which trials a training step sees, and with what noise.

Trials are sorted by cell and stimulus and cut into as many strata as the batch has trials. A step takes one
trial from each stratum, weighted by the stratum's size, so its gradient is unbiased and covers the cells evenly.
With one trial per stratum, that is the whole data set.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int, UInt32

from percept_models.sctrnn.network import STEPS, AnyArray
from percept_models.sctrnn.regression import Trials

NOISE_STARTS = 2**17
# 2^32 over the golden ratio. Its multiples, as fractions of 2^32, spread out as evenly as any sequence can.
GOLDEN = np.uint32(2_654_435_769)


class Strata(NamedTuple):
    """Arrays are padded to a power of two, so that data of a similar size share a compiled kernel."""

    trials: Float[AnyArray, "trial 3"]
    """Cell, stimulus and response. With an array for each, XLA would hand part of every block to another thread."""
    first: Int[AnyArray, "block stratum"]
    size: Int[AnyArray, "block stratum"]
    blocks: int
    """How many are in use."""


class Randomness(NamedTuple):
    """One network's random numbers for one chunk of steps."""

    phase: UInt32[AnyArray, " stratum"]
    noise: Float[AnyArray, " number"]
    """Standard normal. A block reads a stretch of it: new numbers for each would cost a tenth of the time."""


def _padded(values: np.ndarray, unit: int) -> np.ndarray:
    units = -(-len(values) // unit)
    return np.pad(values, (0, (unit << (units - 1).bit_length()) - len(values)))


def stratify(trials: Trials, batch: int, block: int) -> Strata:
    """`batch` is at most the number of trials."""
    order, edges = np.arange(len(trials.cell)), np.arange(batch + 1, dtype=np.int32)
    if batch < len(order):
        order = np.lexsort((trials.stimulus, trials.cell))
        # A cell gets strata by the root of its size, or the small cells of an uneven study would hardly be seen.
        share = np.cumsum(np.bincount(trials.cell)[trials.cell[order]] ** -0.5)
        edges[1:] = np.searchsorted(share / share[-1], edges[1:] / batch) + 1
    return Strata(
        np.column_stack([_padded(np.asarray(column, np.float32)[order], 2**15) for column in trials]),
        _padded(edges[:-1], block).reshape(-1, block),
        _padded(np.diff(edges), block).reshape(-1, block),
        -(-batch // block),
    )


def draw_randomness(for_network: np.random.Generator, for_chunk: np.random.Generator, block: int) -> Randomness:
    return Randomness(
        for_network.integers(2**32, size=block, dtype=np.uint32),
        for_chunk.standard_normal(NOISE_STARTS + STEPS * block, np.float32),
    )


def take_block(
    strata: Strata, randomness: Randomness, step: Array, block: Array
) -> tuple[tuple[Array, Array, Array], Float[Array, " trial"], Float[Array, "21 trial"]]:
    """A block's trials, how many trials each stands for, and their posterior noise."""
    size = strata.size[block]
    fraction = ((randomness.phase + step.astype(jnp.uint32) * GOLDEN) >> 9).astype(jnp.float32) / 2**23
    rows = strata.first[block] + (fraction * size).astype(jnp.int32)
    start = (step * strata.blocks + block).astype(jnp.uint32) * GOLDEN % NOISE_STARTS
    noise = jax.lax.dynamic_slice_in_dim(randomness.noise, start, (STEPS - 1) * len(size))
    cell, stimulus, response = strata.trials[rows].T
    return (cell.astype(jnp.int32), stimulus, response), size.astype(jnp.float32), noise.reshape(STEPS - 1, -1)
