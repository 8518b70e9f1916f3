"""Run a trained network on many trials, averaging over draws of the posterior noise."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import ArrayLike, NDArray

from percept_models.compiler import network_kernel
from percept_models.sctrnn.network import (
    STEPS,
    Constants,
    Network,
    Stacked,
    forward,
    negative_log_likelihood,
    stack,
    targets,
)
from percept_models.sctrnn.regression import Floats, Trials

__all__ = ["Evaluation", "Readout", "Trials", "evaluate", "pooled_prediction", "sweep"]

Readout = Literal["trained", "paper"]
"""`trained` is step 20's prediction of the ramp's end. `paper` is step 21 minus step 0, but 21 was never trained."""
LAST_TRAINED = STEPS - 2


class Evaluation(NamedTuple):
    """One value per trial, averaged over the draws. Magnitudes are in the units of `Trials`."""

    reproduction: Floats
    nll: Floats
    end_mean: Floats
    """With `end_variance`, the prediction of a single response."""
    end_variance: Floats


class Ramps(NamedTuple):
    """Trials to run, each at an H of its own."""

    cell: np.ndarray
    stimulus: np.ndarray
    response: np.ndarray
    h_prior: np.ndarray
    h_sensor: np.ndarray


def call_shape() -> tuple[int, int]:
    """The blocks in a call of the kernel, and the ramps in a block. A CPU keeps a block in its cache."""
    return (16, 256) if jax.default_backend() == "cpu" else (1, 32_768)


@partial(network_kernel, static_argnums=(0, 1))
def _measure(
    measures: int,
    readout: Readout,
    network: Stacked,
    ramps: Ramps,
    noise: Float[Array, "block step ramp"],
    constants: Constants,
) -> Float[Array, "measure block ramp"]:
    """The first few fields of `Evaluation`. The rest are not computed."""

    def block(inputs: tuple[tuple[Array, ...], Array]) -> Array:
        (cell, stimulus, response, h_prior, h_sensor), noise = inputs
        own = constants._replace(h_prior=h_prior, h_sensor=h_sensor)
        _, mean, variance, _ = forward(network, cell, stimulus, noise, own)
        nll = negative_log_likelihood(mean[: LAST_TRAINED + 1], variance[: LAST_TRAINED + 1], targets(response))
        # A ramp starts at -1, and rises by twice its magnitude.
        end_mean, end_variance = (mean[LAST_TRAINED] + 1) / 2, variance[LAST_TRAINED] / 4
        reproduction = end_mean if readout == "trained" else (mean[STEPS - 1] - mean[0]) / 2
        return jnp.stack([reproduction, nll.mean(0), end_mean, end_variance][:measures])

    return jax.lax.map(block, (ramps, noise)).swapaxes(0, 1)


def _average(
    measures: int,
    readout: Readout,
    network: Network,
    constants: Constants,
    ramps: Ramps,
    draws: int,
    noise_for: Callable[[NDArray[np.intp], NDArray[np.intp]], NDArray[np.float32]],
) -> Floats:
    """Measures by ramps. `noise_for(ramp, draw)` gives the posterior noise, with the steps on a new last axis."""
    stacked, count, shape = stack(network), len(ramps.cell), call_shape()
    shared = jax.device_put((stacked, constants.traced(len(stacked.initial_states))))
    columns = [np.asarray(ramps.cell, np.int32), *(np.asarray(column, np.float32) for column in ramps[1:])]
    totals = np.zeros((measures, count))
    for first in range(0, count * draws, np.prod(shape)):
        rows, draw = np.divmod(first + np.arange(np.prod(shape)).reshape(shape), draws)
        taken = Ramps._make(column.take(rows, mode="clip") for column in columns)
        noise = noise_for(np.minimum(rows, count - 1), draw).swapaxes(1, 2)
        values = np.reshape(np.asarray(_measure(measures, readout, shared[0], taken, noise, shared[1])), (measures, -1))
        used = rows[rows < count]
        present, starts = np.unique(used, return_index=True)
        totals[:, present] += np.add.reduceat(values[:, : len(used)], starts, 1, np.float64)
    return totals / draws


def _generator(seed: int, identity: tuple[int, ...]) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=identity))


def evaluate(
    network: Network,
    trials: Trials,
    seed: int,
    identity: tuple[int, ...],
    constants: Constants,
    draws: int = 10,
    sample: bool = True,
    readout: Readout = "trained",
) -> Evaluation:
    """Every trial has draws of its own, in mirrored pairs. A seed and an identity give the same ones at every H."""
    random = _generator(seed, identity)

    def noise_for(rows: NDArray[np.intp], _: NDArray[np.intp]) -> NDArray[np.float32]:
        blocks, width = rows.shape
        halves = sample * random.standard_normal((blocks, STEPS, width // 2), np.float32)
        return np.stack([halves, -halves], -1).reshape(blocks, STEPS, width).swapaxes(1, 2)

    ramps = Ramps._make(np.broadcast_arrays(*trials, constants.h_prior, constants.h_sensor))
    measures = len(Evaluation._fields)
    return Evaluation(*_average(measures, readout, network, constants, ramps, draws if sample else 1, noise_for))


def sweep(
    network: Network,
    trials: Trials,
    seed: int,
    identity: tuple[int, ...],
    constants: Constants,
    h_prior: ArrayLike,
    h_sensor: ArrayLike,
    draws: int = 10,
    sample: bool = True,
    readout: Readout = "trained",
) -> Floats:
    """The reproductions at each pair of H values: pairs by trials.

    A cell has the same draws at every stimulus and H, in mirrored pairs, so that the noise all but cancels in a slope.
    """
    shape = len(network.initial_states), -(-draws // 2), 1, STEPS
    halves = sample * _generator(seed, identity).standard_normal(shape, np.float32)
    noise = np.concatenate([halves, -halves], 2).reshape(len(halves), -1, STEPS)
    grid = np.broadcast_arrays(*trials, np.asarray(h_prior)[:, None], np.asarray(h_sensor)[:, None])
    ramps = Ramps._make(column.ravel() for column in grid)
    [reproduction] = _average(
        1, readout, network, constants, ramps, draws if sample else 1, lambda rows, draw: noise[ramps.cell[rows], draw]
    )
    return reproduction.reshape(grid[0].shape)


def pooled_prediction(end_mean: Floats, end_variance: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of an equal mixture of several networks' predictions, which are networks by trials."""
    return end_mean.mean(0), end_variance.mean(0) + end_mean.var(0)
