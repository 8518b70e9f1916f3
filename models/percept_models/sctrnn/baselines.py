"""Folds within cells, and the simple models that a network has to beat on held-out trials. Needs no JAX."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln

from percept_models.sctrnn.regression import fit_lines

Floats = NDArray[np.float64]


class Observations(NamedTuple):
    """Trials in the data's units. Cells are numbered from 0."""

    cell: NDArray[np.integer]
    stimulus: Floats
    response: Floats

    def take(self, rows: NDArray[np.bool_]) -> "Observations":
        return Observations._make(column[rows] for column in self)


class Scores(NamedTuple):
    """Per held-out trial. The likelihood is a density per unit of the response, so models can be compared."""

    prediction: Floats
    log_likelihood: Floats


Baseline = Callable[[Observations, Observations, float], Scores]
"""Takes the training trials, the held-out ones, and the least SD that it may predict."""


def assign_folds(cell: NDArray[np.integer], stimulus: Floats, folds: int, random: np.random.Generator) -> NDArray:
    """Each run of `folds` neighbouring stimuli in a cell is dealt out at random, so every fold spans the range."""
    order = np.lexsort((random.random(len(cell)), stimulus, cell))
    counts = np.bincount(cell)
    padded = -(-counts // folds) * folds
    deals = random.permuted(np.tile(np.arange(folds), (padded.sum() // folds, 1)), axis=1).ravel()
    spare = padded - counts
    fold = np.empty(len(cell), int)
    fold[order] = deals[np.arange(len(cell)) + (spare.cumsum() - spare)[cell[order]]]
    return fold


def normal_log_density(error: Floats, variance: Floats) -> Floats:
    return -0.5 * (np.log(2 * np.pi * variance) + error**2 / variance)


def _student_log_density(error: Floats, variance: Floats, freedom: NDArray[np.integer]) -> Floats:
    spread = freedom * variance
    return -0.5 * np.log(spread) - betaln(0.5, freedom / 2) - (freedom + 1) / 2 * np.log1p(error**2 / spread)


def residual_variance(trials: Observations) -> Floats:
    """Each cell's, around its least-squares line."""
    slope, intercept = fit_lines(*trials)
    residual = trials.response - intercept[trials.cell] - slope[trials.cell] * trials.stimulus
    return np.bincount(trials.cell, residual**2) / np.maximum(np.bincount(trials.cell) - 2, 1)


def cell_mean(training: Observations, held_out: Observations, least_sd: float) -> Scores:
    """The same response to every stimulus. Like the next two, it predicts a Student's t, as its fit is uncertain."""
    count, cell = np.bincount(training.cell), held_out.cell
    mean = np.bincount(training.cell, training.response) / count
    variance = np.bincount(training.cell, (training.response - mean[training.cell]) ** 2) / (count - 1)
    predictive = np.maximum(variance, least_sd**2) * (1 + 1 / count)
    return Scores(mean[cell], _student_log_density(held_out.response - mean[cell], predictive[cell], count[cell] - 1))


def line(training: Observations, held_out: Observations, least_sd: float) -> Scores:
    """A least-squares line per cell. Each needs three trials and two different stimuli."""
    count, cell = np.bincount(training.cell), held_out.cell
    slope, intercept = fit_lines(*training)
    centre = np.bincount(training.cell, training.stimulus) / count
    spread = np.bincount(training.cell, (training.stimulus - centre[training.cell]) ** 2)
    leverage = 1 / count[cell] + (held_out.stimulus - centre[cell]) ** 2 / spread[cell]
    predictive = np.maximum(residual_variance(training), least_sd**2)[cell] * (1 + leverage)
    prediction = intercept[cell] + slope[cell] * held_out.stimulus
    return Scores(prediction, _student_log_density(held_out.response - prediction, predictive, count[cell] - 2))


def log_observer(training: Observations, held_out: Observations, least_sd: float) -> Scores:
    """A Bayesian observer with a Gaussian prior and Gaussian noise on log magnitudes, which must be positive.

    Its log response is a weighted mean of the log stimulus and the prior's mean, plus noise: a line in logs.
    The weight is left free, because a negative regression index is real.
    """
    fitted, tested = (
        Observations(each.cell, np.log(each.stimulus), np.log(each.response)) for each in (training, held_out)
    )
    in_logs = line(fitted, tested, least_sd / training.response.max())
    mean = np.exp(in_logs.prediction + residual_variance(fitted)[held_out.cell] / 2)
    return Scores(mean, in_logs.log_likelihood - tested.response)


BASELINES: dict[str, Baseline] = {"mean": cell_mean, "line": line, "log_observer": log_observer}
