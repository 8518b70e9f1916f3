"""Run a trained network on many trials, averaging over draws of the posterior noise."""

from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import ArrayLike, NDArray

from percept_models.sctrnn.network import STEPS, Constants, Network, negative_log_likelihood, ramp, unroll

BLOCK = 512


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
    end_variance: NDArray[np.float64]


@jax.jit
def _block(network: Network, trials: Trials, noise: jax.Array, constants: Constants) -> tuple[jax.Array, ...]:
    mean, variance, _, _ = unroll(network, trials.cell, trials.stimulus, noise, constants)
    nll = negative_log_likelihood(mean[:, :-1], variance[:, :-1], ramp(trials.response)[:, 1:]).mean(1)
    return (mean[:, -1] - mean[:, 0]) / 2, nll, (mean[:, -2] + 1) / 2, variance[:, -2] / 4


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
    random = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=identity))
    count = len(trials.cell)
    draws = draws if sample else 1
    blocks = []
    for start in range(0, count, BLOCK):
        rows = np.arange(start, start + BLOCK) % count
        block = Trials._make(np.asarray(column)[rows] for column in trials)
        noise = random.standard_normal((draws, BLOCK, STEPS), np.float32) * sample
        blocks.append(np.mean([_block(network, block, draw, constants) for draw in noise], 0, np.float64))
    return Evaluation(*np.concatenate(blocks, 1)[:, :count])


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
        constants._replace(h_prior=float(prior), h_sensor=float(sensor))
        for prior, sensor in zip(np.asarray(h_prior), np.asarray(h_sensor), strict=True)
    ]
    return np.stack(
        [evaluate(network, trials, seed, identity, each, draws, sample).reproduction for each in settings]
    )
