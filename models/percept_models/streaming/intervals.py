"""How long percepts last, and which distribution describes that best."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaincc, gammaln, log_ndtr, polygamma

from percept_models.fitting.likelihood import maximize
from percept_models.fitting.parameters import Parameter
from percept_models.statistics.estimates import Estimate, mean_estimate

FEWEST_INTERVALS = 20


class Intervals(NamedTuple):
    segregated: NDArray[np.bool_]
    tones: NDArray[np.int64]


class IntervalFit(NamedTuple):
    """A maximum-likelihood fit.

    `shape` and `scale` are the SD and the exponential of the mean of the logarithm (log-normal), the shape
    and scale (gamma), or the SD and mean (normal).
    """

    shape: float
    scale: float
    log_likelihood: NDArray[np.float64]
    """Of each interval."""


def complete_intervals(percept: NDArray[np.bool_]) -> Intervals:
    """The complete phases: the first and last are cut short by the run, and are left out."""
    starts = np.flatnonzero(percept[1:] != percept[:-1]) + 1
    return Intervals(percept[starts[:-1]], np.diff(starts))


def can_fit(durations: NDArray) -> bool:
    return len(durations) >= FEWEST_INTERVALS and bool(durations.min() < durations.max())


def log_density(distribution: str, shape: float, scale: float, d: NDArray) -> NDArray[np.float64]:
    if distribution == "gamma":
        return (shape - 1) * np.log(d) - d / scale - gammaln(shape) - shape * np.log(scale)
    if distribution == "lognormal":
        return log_density("normal", shape, np.log(scale), np.log(d)) - np.log(d)
    return -(((d - scale) / shape) ** 2) / 2 - np.log(shape * np.sqrt(2 * np.pi))


def _gamma_shape(gap: float) -> float:
    """Solve ln(k) - digamma(k) = gap. Newton's method rises to the root from 1 / (2 gap), a lower bound."""
    shape = 0.5 / gap
    for _ in range(12):
        shape -= (np.log(shape) - digamma(shape) - gap) / (1 / shape - polygamma(1, shape))
    return float(shape)


def fit_continuous(durations: NDArray) -> dict[str, IntervalFit]:
    """Treat durations as real numbers, as is usual. Empty if there are too few, or all are equal."""
    if not can_fit(durations):
        return {}
    logs, mean = np.log(durations), durations.mean()
    shape = _gamma_shape(np.log(mean) - logs.mean())
    estimates = {
        "lognormal": (logs.std(), np.exp(logs.mean())),
        "gamma": (shape, mean / shape),
        "normal": (durations.std(), mean),
    }
    return {
        name: IntervalFit(float(shape), float(scale), log_density(name, shape, scale, durations))
        for name, (shape, scale) in estimates.items()
    }


LOG_SURVIVAL: dict[str, Callable[[float | NDArray, float | NDArray, NDArray], NDArray]] = {
    "lognormal": lambda shape, scale, d: log_ndtr(-np.log(d / scale) / shape),
    "gamma": lambda shape, scale, d: np.log(np.maximum(gammaincc(shape, d / scale), 1e-300)),
}


def _log_mass(distribution: str, shape: float, scale: float, d: NDArray, hold: int) -> NDArray[np.float64]:
    """ln of (F(d + 0.5) - F(d - 0.5)) / (1 - F(hold - 0.5))."""
    before, after, possible = (
        LOG_SURVIVAL[distribution](shape, scale, edge) for edge in (d - 0.5, d + 0.5, np.array(hold - 0.5))
    )
    return before + np.log(np.maximum(-np.expm1(after - before), 1e-300)) - possible


def fit_whole_tones(durations: NDArray, hold: int) -> dict[str, IntervalFit]:
    """Respect that a duration is a whole number of tones, and at least `hold`.

    The normal is left out: cut off at `hold`, its likelihood has no maximum for durations this skewed.
    """
    if not can_fit(durations):
        return {}
    values, position = np.unique(durations, return_inverse=True)
    starts = fit_continuous(durations)

    def fit(name: str) -> IntervalFit:
        def log_likelihood(p: dict[str, float]) -> NDArray[np.float64]:
            return _log_mass(name, p["shape"], p["scale"], values, hold)[position]

        first = {"shape": starts[name].shape, "scale": starts[name].scale}
        around = {key: Parameter(value * 1e-6, value * 1e6, value, log_offset=0) for key, value in first.items()}
        best = maximize(log_likelihood, around).values
        return IntervalFit(best["shape"], best["scale"], log_likelihood(best))

    return {name: fit(name) for name in LOG_SURVIVAL}


def advantage(fit: IntervalFit, rival: IntervalFit) -> Estimate:
    """Nats per interval by which `fit` beats `rival`, taking the intervals to be independent."""
    return mean_estimate(fit.log_likelihood - rival.log_likelihood)
