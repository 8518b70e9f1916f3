"""A synthetic study with the design and the summary figures of the one in Tsfasman et al. (2022)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.sctrnn.regression import fit_lines

CONDITIONS = ("individual", "mechanical", "social")
LENGTHS = np.linspace(6, 14, 11).round(1)
REPEATS = 6
SUBJECTS = 25


class Spread(NamedTuple):
    """How a measure varies over subjects, by condition. Correlations are for the pairs 01, 02 and 12."""

    mean: tuple[float, float, float]
    sd: tuple[float, float, float]
    correlations: tuple[float, float, float] = (0, 0, 0)


REGRESSION_INDEX = Spread((0.445, 0.289, 0.232), (0.132, 0.189, 0.167), (0.21, 0.08, 0.84))
RESPONSE_TO_10 = Spread((9.63, 11.25, 11.39), (1.05, 1.23, 1.39), (0.43, 0.48, 0.78))
RESIDUAL_SD = Spread((1.40, 1.56, 1.48), (0.45, 0.44, 0.46))


def _draw_subjects(random: np.random.Generator, spread: Spread) -> NDArray[np.float64]:
    """Subjects by conditions. The draws are whitened, so their sample moments are exactly those asked for."""
    draws = random.standard_normal((SUBJECTS, len(CONDITIONS)))
    white = np.linalg.qr(draws - draws.mean(0)).Q * np.sqrt(SUBJECTS - 1)
    correlation = np.eye(len(CONDITIONS))
    correlation[np.tril_indices(len(CONDITIONS), -1)] = spread.correlations
    return white @ np.linalg.cholesky(correlation).T * spread.sd + spread.mean


def synthetic_trials(seed: int = 0) -> dict[str, NDArray[np.generic]]:
    """Columns subject, condition, stimulus and response, in cm."""
    random = np.random.default_rng(seed)
    index, centre, noise = (_draw_subjects(random, each) for each in (REGRESSION_INDEX, RESPONSE_TO_10, RESIDUAL_SD))
    subject, condition, length, _ = np.indices((SUBJECTS, len(CONDITIONS), len(LENGTHS), REPEATS)).reshape(4, -1)
    cell, stimulus = (subject, condition), LENGTHS[length]
    errors = random.normal(0, np.maximum(noise[cell], 0.3))
    # The summary figures are of fitted lines, sampling error included, so the errors must not tilt the lines again.
    number = subject * len(CONDITIONS) + condition
    slope, intercept = fit_lines(number, stimulus, errors)
    errors -= intercept[number] + slope[number] * stimulus
    response = centre[cell] + (1 - index[cell]) * (stimulus - 10) + errors
    return {
        "subject": np.array([f"synthetic-{number + 1:02d}" for number in range(SUBJECTS)])[subject],
        "condition": np.array(CONDITIONS)[condition],
        "stimulus": stimulus,
        "response": np.maximum(response, 0.5).round(2),
    }
