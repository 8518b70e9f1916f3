"""The response stage that all observers share, so that they differ only in how they estimate the stimulus."""

from dataclasses import dataclass
from math import log, pi
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike

from percept_models.fitting.parameters import Floats, Parameter
from percept_models.observers.model import Cell, Values

LAPSE = 0.01
LOG_ROOT_TWO_PI = log(2 * pi) / 2


@dataclass(frozen=True)
class Stage:
    lapse: float = LAPSE
    """The share of responses that ignore the stimulus. It is never fitted."""
    d0: float | None = None
    """The origin of the log scale, in the data's units. None is a tenth of each cell's mean stimulus."""
    signed_range: float | None = None
    """Where some stimuli are not positive: the range of all of them, which sets the bounds of `bias` and `noise`."""

    @staticmethod
    def for_stimuli(stimulus: ArrayLike, lapse: float = LAPSE, d0: float | None = None) -> "Stage":
        given = np.asarray(stimulus, float)
        return Stage(lapse, d0, None if given.min() > 0 else float(np.ptp(given)))

    @property
    def parameters(self) -> dict[str, Parameter]:
        if (extent := self.signed_range) is not None:
            return {
                "bias": Parameter(-extent, extent, 0, label="added to every estimate"),
                "noise": Parameter(extent / 1000, 2 * extent, extent / 6, 0, label="SD of responses"),
            }
        return {
            "gain": Parameter(0.25, 4, 1, log_offset=0, label="response per unit of estimate"),
            "noise": Parameter(0.02, 2, 0.15, log_offset=0, label="response SD over the mean stimulus"),
            "power": Parameter(0, 1, 0.5, log_offset=1, label="growth of noise with magnitude"),
        }

    def lapse_range(self, low: ArrayLike, high: ArrayLike) -> tuple[Floats, Floats]:
        """The start and the length of the range that lapses are spread over, given a cell's extreme stimuli."""
        a, b = np.asarray(low, float), np.asarray(high, float)
        if self.signed_range is None:
            return np.zeros_like(b), 3 * b
        return a - (b - a), 3 * (b - a)

    def with_lapses(self, log_density: Floats, low: Floats, high: Floats) -> Floats:
        """For a model from elsewhere, which is to be scored as the observers are."""
        with np.errstate(divide="ignore"):
            lapsing = np.log(self.lapse / self.lapse_range(low, high)[1])
        return np.logaddexp(np.log1p(-self.lapse) + log_density, lapsing)


class Normal(NamedTuple):
    mean: Array
    log_sd: Array

    def log_density(self, response: Array) -> Array:
        return -(((response - self.mean) * jnp.exp(-self.log_sd)) ** 2) / 2 - self.log_sd - LOG_ROOT_TWO_PI


def respond(p: Values, cell: Cell, estimate: Array, log_scale: bool = False) -> Normal:
    """The response to each estimate, unless the subject lapses."""
    if "bias" in p:
        return Normal(estimate + p["bias"], jnp.full_like(estimate, jnp.log(p["noise"])))
    mu = cell.d0 * (p["gain"] * jnp.exp(estimate) - 1) if log_scale else p["gain"] * estimate
    mu = jnp.maximum(mu, cell.low / 100)
    # sd = noise c (mu / c)^power
    return Normal(mu, jnp.log(p["noise"] * cell.mean) + p["power"] * jnp.log(mu / cell.mean))
