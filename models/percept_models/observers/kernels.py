"""Compiled functions of a block of cells. Each is written for one cell, and `_each` maps it."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
from jax import Array, lax
from jaxtyping import Float

from percept_models.compiler import matmul, network_kernel
from percept_models.observers.bayesian import MeasuringObserver, averaged_log_density
from percept_models.observers.model import Cell, Observer, PerTrial, Scalar, Values
from percept_models.observers.response import Normal, respond

Result = TypeVar("Result")

kernel = partial(network_kernel, static_argnames=("observer", "names"))


class Padded(NamedTuple):
    """A cell at a length that others share."""

    cell: Cell
    response: PerTrial
    """NaN where a trial is not scored."""
    log_attending: Scalar
    """ln(1 - lapse)."""
    log_lapsing: Scalar
    """The log density that lapses add everywhere."""
    given: Float[Array, "trials derivatives"] | None = None
    """For an observer that is not batched: its estimates, then their derivatives by each of its parameters."""


def _responses(observer: Observer, p: Values, padded: Padded) -> Normal:
    if padded.given is None:
        estimate = jnp.asarray(observer.estimate({name: p[name] for name in observer.parameters}, padded.cell), float)
    else:
        own = jnp.array([p[name] for name in observer.parameters])
        estimate = padded.given[:, 0] + padded.given[:, 1:] @ (own - lax.stop_gradient(own))
    return respond(p, padded.cell, estimate, observer.log_scale)


def _log_likelihoods(observer: Observer, p: Values, padded: Padded) -> PerTrial:
    cell, scored = padded.cell, ~jnp.isnan(padded.response)
    response = jnp.where(scored, padded.response, cell.mean)
    if isinstance(observer, MeasuringObserver):
        grid, estimates = observer.measurements(p, cell)
        attending = averaged_log_density(grid, respond(p, cell, estimates), cell.stimulus, response)
    else:
        attending = _responses(observer, p, padded).log_density(response)
    return jnp.where(scored, jnp.logaddexp(padded.log_attending + attending, padded.log_lapsing), 0)


def _mixture(observer: Observer, p: Values, padded: Padded) -> tuple[Array, Normal]:
    """Each trial's response as a mixture of normal distributions, which run along the first axis."""
    if isinstance(observer, MeasuringObserver):
        grid, estimates = observer.measurements(p, padded.cell)
        weights = jax.nn.softmax(grid.log_weights(padded.cell.stimulus), axis=0)
        return weights, Normal._make(part[:, None] for part in respond(p, padded.cell, estimates))
    return jnp.ones((1, 1)), Normal._make(part[None] for part in _responses(observer, p, padded))


def _each(observer: Observer, function: Callable[..., Result], count: Array, *blocks: object) -> Result:
    """Only the first `count` rows matter."""
    if not isinstance(observer, MeasuringObserver):
        return jax.vmap(function)(*blocks)
    # One cell's matrices stay in the cache, and a block's would not.
    one = jax.jit(lambda row: function(*jax.tree.map(lambda block: block[row], blocks)))
    rows = len(jax.tree.leaves(blocks)[0])
    first_row = jnp.zeros_like(count)
    empty = jax.tree.map(lambda part: jnp.zeros((rows, *part.shape)), one.eval_shape(first_row))

    def fill(row: Array, results: Result) -> Result:
        return jax.tree.map(lambda block, part: block.at[row].set(part), results, one(row))

    return lax.fori_loop(first_row, count, fill, empty)


@kernel
def slopes(observer: Observer, names: tuple[str, ...], count: Array, values: Array, block: Padded) -> tuple[Array, ...]:
    """Each cell's log-likelihood, its gradient, and the outer products of its trials' gradients."""

    def one(row: Array, padded: Padded) -> tuple[Array, ...]:
        def terms(at: Array) -> PerTrial:
            return _log_likelihoods(observer, dict(zip(names, at, strict=True)), padded)

        along = jax.vmap(lambda direction: jax.jvp(terms, (row,), (direction,)), out_axes=(None, 0))
        value, scores = along(jnp.eye(len(names)))
        return value.sum(), scores.sum(1), matmul(scores, scores.T)

    return _each(observer, one, count, values, block)


@kernel
def predictions(
    observer: Observer, names: tuple[str, ...], count: Array, values: Array, block: Padded
) -> tuple[Array, ...]:
    """Each trial's log-likelihood, and the mean and SD of a response that is no lapse."""

    def one(row: Array, padded: Padded) -> tuple[Array, ...]:
        p = dict(zip(names, row, strict=True))
        weights, (mu, log_sd) = _mixture(observer, p, padded)
        mean = (weights * mu).sum(0)
        variance = (weights * ((mu - mean) ** 2 + jnp.exp(2 * log_sd))).sum(0)
        return _log_likelihoods(observer, p, padded), mean, jnp.sqrt(variance)

    return _each(observer, one, count, values, block)


@kernel
def draws(observer: Observer, names: tuple[str, ...], count: Array, values: Array, block: Padded) -> tuple[Array, ...]:
    """Each trial's mean and SD given its measurement, which is chosen by a uniform number in place of the response."""

    def one(row: Array, padded: Padded) -> tuple[Array, ...]:
        weights, (mu, log_sd) = _mixture(observer, dict(zip(names, row, strict=True)), padded)
        chosen = jnp.arange(len(weights))[:, None] == (weights.cumsum(0)[:-1] < padded.response).sum(0)
        return (chosen * mu).sum(0), jnp.exp((chosen * log_sd).sum(0))

    return _each(observer, one, count, values, block)
