"""Run a trained network on many trials, averaging over draws of the posterior noise."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import ArrayLike, NDArray

from percept_models.sctrnn.arithmetic import kernel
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


class Trials(NamedTuple):
    """Cells are numbered from 0. Magnitudes are divided by the study's `scale`."""

    cell: NDArray[np.integer]
    stimulus: NDArray[np.floating]
    response: NDArray[np.floating]


class Evaluation(NamedTuple):
    """One value per trial, averaged over the draws. Magnitudes are in the units of `Trials`."""

    reproduction: NDArray[np.float64]
    nll: NDArray[np.float64]
    end_mean: NDArray[np.float64]
    """With `end_variance`, the prediction of a single response."""
    end_variance: NDArray[np.float64]


def call_shape() -> tuple[int, int]:
    """The blocks in a call of the kernel, and the ramps in a block. A CPU keeps a block in its cache."""
    return (16, 256) if jax.default_backend() == "cpu" else (1, 32_768)


@partial(kernel, static_argnums=0)
def _measure(
    measures: int, network: Stacked, ramps: Trials, noise: Float[Array, "block step ramp"], constants: Constants
) -> Float[Array, "measure block ramp"]:
    """The first few fields of `Evaluation`. The rest are not computed."""

    def block(inputs: tuple[tuple[Array, Array, Array], Array]) -> Array:
        (cell, stimulus, response), noise = inputs
        _, mean, variance, _ = forward(network, cell, stimulus, noise, constants)
        nll = negative_log_likelihood(mean[:-1], variance[:-1], targets(response)).mean(0)
        # A ramp rises by twice its magnitude.
        return jnp.stack([(mean[-1] - mean[0]) / 2, nll, (mean[-2] + 1) / 2, variance[-2] / 4][:measures])

    return jax.lax.map(block, (ramps, noise)).swapaxes(0, 1)


def _average(
    measures: int,
    network: Network,
    trials: Trials,
    seeds: np.random.SeedSequence,
    settings: Sequence[Constants],
    draws: int,
    sample: bool,
) -> NDArray[np.float64]:
    """Settings by measures by trials. Each trial is run as `draws` consecutive ramps."""
    random, draws = np.random.default_rng(seeds), draws if sample else 1
    blocks, width = call_shape()
    stacked, count = stack(network), len(trials.cell)
    columns = [np.asarray(each, dtype) for each, dtype in zip(trials, (np.int32, np.float32, np.float32), strict=True)]
    totals = np.zeros((len(settings), measures, count))
    for first in range(0, count * draws, blocks * width):
        rows = np.arange(first, first + blocks * width) // draws
        ramps = Trials._make(column.take(rows, mode="clip").reshape(blocks, width) for column in columns)
        noise = random.standard_normal((blocks, STEPS, width), np.float32) * sample
        inputs = jax.device_put((stacked, ramps, noise))
        rows = rows[rows < count]
        present, starts = np.unique(rows, return_index=True)
        for total, constants in zip(totals, settings, strict=True):
            values = np.reshape(
                np.asarray(_measure(measures, *inputs, Constants._make(map(float, constants)))), (measures, -1)
            )
            total[:, present] += np.add.reduceat(values[:, : len(rows)], starts, 1, np.float64)
    return totals / draws


def evaluate(
    network: Network,
    trials: Trials,
    seed: int,
    identity: tuple[int, ...],
    constants: Constants,
    draws: int = 10,
    sample: bool = True,
) -> Evaluation:
    """The same seed and identity give the same random numbers at every H."""
    seeds = np.random.SeedSequence(seed, spawn_key=identity)
    return Evaluation(*_average(len(Evaluation._fields), network, trials, seeds, [constants], draws, sample)[0])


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
) -> NDArray[np.float64]:
    """The reproductions that `evaluate` gives at each pair of H values: pairs by trials."""
    settings = [
        constants._replace(h_prior=prior, h_sensor=sensor)
        for prior, sensor in zip(np.asarray(h_prior), np.asarray(h_sensor), strict=True)
    ]
    return _average(1, network, trials, np.random.SeedSequence(seed, spawn_key=identity), settings, draws, sample)[:, 0]
