"""Observers who take the posterior mean of a noisy measurement, which the likelihood must average over.

A measurement m of a stimulus u is Normal(u, wm u), so up to a factor its density is
k(m, u) = exp(-((m / u - 1) / wm)^2 / 2). Both integrals are sums of exponentials over a matrix. Their derivatives are
written as moments of that one matrix, because automatic ones would fill another matrix for each parameter.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import Float

from percept_models.compiler import matmul
from percept_models.fitting.parameters import Parameter
from percept_models.observers.model import Cell, Observer, PerTrial, Scalar, Values
from percept_models.observers.response import LOG_ROOT_TWO_PI, Normal

PerNode = Float[Array, " nodes"]

NODES = 128
REACH = 6
"""Measurements are followed to this many SDs."""


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _posterior_mean(gaussian: bool, m: PerNode, wm: Scalar, width: Scalar, u: PerNode, log_w: PerNode) -> PerNode:
    """e(m), in units of the cell's mean, for a prior that is Normal(1, width) or else flat."""
    return _posterior_moments(gaussian, m, wm, width, u, log_w, [u])[0]


def _posterior_moments(
    gaussian: bool, m: PerNode, wm: Scalar, width: Scalar, u: PerNode, log_w: PerNode, of: list[PerNode]
) -> Array:
    log_prior = log_w - ((u - 1) / width) ** 2 / 2 if gaussian else log_w
    log_posterior = log_prior[:, None] - ((1 / (u * wm))[:, None] * m - 1 / wm) ** 2 / 2
    log_posterior -= log_posterior.max(0)  # Far from a narrow prior, every term would be too small to hold.
    sums = matmul(jnp.stack([jnp.ones_like(u), *of]), jnp.exp(log_posterior))
    return sums[1:] / sums[0]


@_posterior_mean.defjvp
def _posterior_mean_change(gaussian: bool, at: tuple[Array, ...], by: tuple[Array, ...]) -> tuple[PerNode, PerNode]:
    """A change in the log posterior moves the mean by its covariance with u."""
    (m, wm, width, u, log_w), (dm, dwm, dwidth, _, _) = at, by
    spread = (u - 1) ** 2
    e, inverse, inverse_square, mean_spread, u_spread = _posterior_moments(
        gaussian, m, wm, width, u, log_w, [u, 1 / u, 1 / u**2, spread, u * spread]
    )
    with_inverse, with_inverse_square = 1 - e * inverse, inverse - e * inverse_square
    by_m = (with_inverse - m * with_inverse_square) / wm**2
    by_wm = (m**2 * with_inverse_square - 2 * m * with_inverse) / wm**3
    by_width = (u_spread - e * mean_spread) / width**3
    return e, by_m * dm + by_wm * dwm + by_width * dwidth


class Measurements(NamedTuple):
    """The grid of measurements that a trial's likelihood is averaged over."""

    in_sds: PerNode
    """m / wm."""
    log_step: PerNode
    """ln cosh(t), which is proportional to the distance between neighbouring measurements."""
    inverse_wm: Scalar

    def log_weights(self, stimulus: PerTrial) -> Float[Array, "nodes trials"]:
        """Not yet scaled to sum to 1 in each trial."""
        return self.log_step[:, None] - (self.in_sds[:, None] * (1 / stimulus) - self.inverse_wm) ** 2 / 2


def _joint(grid: Measurements, responses: Normal, stimulus: PerTrial, response: PerTrial) -> tuple[Array, Array]:
    weights = grid.log_weights(stimulus)
    precision = jnp.exp(-responses.log_sd)
    error = precision[:, None] * response - (precision * responses.mean)[:, None]
    return jnp.exp(weights), jnp.exp(weights - error**2 / 2 - responses.log_sd[:, None])


def _above_zero(density: PerTrial) -> PerTrial:
    return jnp.maximum(density, 1e8 * jnp.finfo(density.dtype).tiny)


def _log_ratio(joint: PerTrial, total: PerTrial) -> PerTrial:
    return jnp.log(_above_zero(joint) / total) - LOG_ROOT_TWO_PI


@jax.custom_jvp
def averaged_log_density(grid: Measurements, responses: Normal, stimulus: PerTrial, response: PerTrial) -> PerTrial:
    """ln of Normal(r; mu(m), sd(m)) averaged over m."""
    weights, joint = _joint(grid, responses, stimulus, response)
    return _log_ratio(joint.sum(0), weights.sum(0))


@averaged_log_density.defjvp
def _averaged_change(at: tuple, by: tuple) -> tuple[PerTrial, PerTrial]:
    """The change in each term's logarithm is a polynomial in 1 / s and r, with one set of coefficients per node."""
    (grid, responses, stimulus, response), (dgrid, dresponses, _, _) = at, by
    weights, joint = _joint(*at)
    mu, precision = responses.mean, jnp.exp(-2 * responses.log_sd)
    in_stimulus = [
        dgrid.log_step,
        dgrid.in_sds * grid.inverse_wm + grid.in_sds * dgrid.inverse_wm,
        -grid.in_sds * dgrid.in_sds,
    ]
    in_response = [
        (mu**2 * precision - 1) * dresponses.log_sd - mu * precision * dresponses.mean,
        precision * (dresponses.mean - 2 * mu * dresponses.log_sd),
        precision * dresponses.log_sd,
    ]
    powers = jnp.stack([jnp.ones_like(stimulus), 1 / stimulus, 1 / stimulus**2, response, response**2])
    both = jnp.stack([in_stimulus[0] + in_response[0], *in_stimulus[1:], *in_response[1:]])
    ones = jnp.ones_like(mu)
    total, density = matmul(ones, weights), _above_zero(matmul(ones, joint))
    change = (matmul(both, joint) * powers).sum(0) / density
    change -= (matmul(jnp.stack(in_stimulus), weights) * powers[:3]).sum(0) / total
    return _log_ratio(density, total), change


@dataclass(frozen=True)
class MeasuringObserver(Observer):
    """Its `estimate` is the posterior mean for measurements that equal the stimuli."""

    prior_range: Callable[[Cell], tuple[Scalar, Scalar]] = field(kw_only=True)
    nodes: int = field(default=NODES, kw_only=True)

    @property
    def needs_positive(self) -> bool:
        return True

    def measurements(self, p: Values, cell: Cell) -> tuple[Measurements, PerNode]:
        """The grid, and the estimate that each of its measurements gives."""
        wm = p["wm"]
        # The stimuli go beyond the cell's range only when a fit is asked about new ones.
        a, b = jnp.minimum(cell.low, cell.stimulus.min()), jnp.maximum(cell.high, cell.stimulus.max())
        ends = jnp.arcsinh(jnp.stack([jnp.maximum(0, 1 - REACH * wm), (1 + REACH * wm) * b / a]))
        growth = jnp.exp(ends[0] + (ends[1] - ends[0]) * (np.arange(self.nodes) + 0.5) / self.nodes)
        m, cosh = a * (growth - 1 / growth) / 2, (growth + 1 / growth) / 2
        return Measurements(m / wm, jnp.log(cosh), 1 / wm), _estimate(self.prior_range, self.nodes, p, cell, m)


def _estimate(prior_range: Callable, nodes: int, p: Values, cell: Cell, m: Array) -> Array:
    position, weight = np.polynomial.legendre.leggauss(nodes)
    low, high = prior_range(cell)
    u = low / cell.mean * jnp.exp(jnp.log(high / low) * (position + 1) / 2)
    width = p.get("width", jnp.ones_like(p["wm"]))
    return cell.mean * _posterior_mean("width" in p, m / cell.mean, p["wm"], width, u, jnp.log(weight))


def _own_range(cell: Cell) -> tuple[Scalar, Scalar]:
    return cell.low, cell.high


def _wide_range(cell: Cell) -> tuple[Scalar, Scalar]:
    return cell.low / 3, 2 * cell.high


def _bls(p: Values, cell: Cell) -> PerTrial:
    return _estimate(_own_range, NODES, p, cell, cell.stimulus)


def _bls_gauss(p: Values, cell: Cell) -> PerTrial:
    return _estimate(_wide_range, NODES, p, cell, cell.stimulus)


WM = Parameter(0.02, 0.8, (0.05, 0.2), log_offset=0, label="Weber fraction of the measurement")
WIDTH = Parameter(0.05, 3, (0.1, 0.4), log_offset=0, label="prior SD over the mean stimulus", skewed=True)

bls = MeasuringObserver("bls", {"wm": WM}, _bls, prior_range=_own_range, sequential=False)
bls_gauss = MeasuringObserver(
    "bls_gauss", {"wm": WM, "width": WIDTH}, _bls_gauss, prior_range=_wide_range, sequential=False
)
