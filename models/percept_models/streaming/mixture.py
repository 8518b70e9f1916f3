"""One judgment: did one Gaussian source or two produce the tones in memory? The symbols are in docs/streaming.md.

Windows lie along the last axis, so that every operation runs across a batch of them.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Float, Int

from percept_models.streaming.special import digamma, lgamma, log

FEWEST_TONES = 3
"""A shorter window is always heard as one stream."""
BLOCK = 4
"""Tones are summed this many at a time, in a loop of traced length: one compilation serves any window."""


class Prior(NamedTuple):
    """All but W, which changes from judgment to judgment."""

    beta0: float = 0.001
    """Precision of a source's mean, relative to the source's own."""
    nu0: float = 1.0
    """Degrees of freedom of a source's precision."""
    alpha0: float = 1.0
    """Dirichlet concentration of the two sources' weights."""
    sweeps: int = 10
    """Variational sweeps per judgment."""


class Evidence(NamedTuple):
    one: Float[Array, " batch"]
    """L1, the exact log evidence for one source."""
    two: Float[Array, " batch"]
    """F2, the variational lower bound on the log evidence for two."""

    @property
    def margin(self) -> Float[Array, " batch"]:
        """Positive where two sources win. The ln 2 counts both ways to label them."""
        return self.two + math.log(2) - self.one


class _Source(NamedTuple):
    """The Normal-Gamma posterior of a source that holds `n` tones."""

    n: Array
    beta: Array
    mean: Array
    nu: Array
    scatter: Array


def _source(n: Array, s: Array, q: Array, a: Array, prior: Prior) -> _Source:
    beta = prior.beta0 + n
    mean = s / beta
    return _Source(n, beta, mean, prior.nu0 + n, a + jnp.maximum(q - s * mean, 0))


def _log_evidence(source: _Source, a: Array, prior: Prior) -> Array:
    """G."""
    n, beta, _, nu, scatter = source
    logs = log(prior.beta0 / beta) + prior.nu0 * log(a) - nu * log(scatter)
    return (logs - n * math.log(math.pi)) / 2 + lgamma(nu / 2) - lax.lgamma(prior.nu0 / 2)


def _scores(sources: _Source, prior: Prior) -> Float[Array, "3 source batch"]:
    """The level, curvature and mean with which l[k] = level - curvature (y - mean)^2."""
    n, beta, mean, nu, scatter = sources
    level = digamma(prior.alpha0 + n) + (digamma(nu / 2) - log(scatter) - 1 / beta) / 2
    return jnp.stack([level, nu / (2 * scatter), mean])


def _log_odds(scores: Array, y: Array) -> Array:
    """l[1] - l[2] for tones of value `y`."""
    first, second = (
        level - curvature * (y - mean) ** 2 for level, curvature, mean in scores.swapaxes(0, 1)[:, :, None]
    )
    return first - second


def _sum_over_tones(
    terms: Callable[[Array], tuple[Array, ...]], sums: int, x: Array, top: Array | int, count: Array
) -> Array:
    """Sum each of `terms(x)` over `count` rows from `top` on, in one pass."""

    def add_block(block: Array, totals: Array) -> Array:
        rows = lax.dynamic_slice_in_dim(x, top + block * BLOCK, BLOCK, allow_negative_indices=False)
        heard = (block * BLOCK + jnp.arange(BLOCK, dtype=count.dtype))[:, None] < count[None]
        values = tuple(jnp.where(heard, term, 0) for term in terms(rows))
        zeros = (x.dtype.type(0),) * sums
        return totals + jnp.stack(lax.reduce(values, zeros, lambda a, b: tuple(map(lax.add, a, b)), (0,)))

    blocks = (count.max() + BLOCK - 1) // BLOCK
    return lax.fori_loop(jnp.zeros_like(blocks), blocks, add_block, jnp.zeros((sums, len(count)), x.dtype))


def evidence(
    x: Float[Array, "capacity batch"],
    count: Int[Array, " batch"],
    w: Float[Array, " batch"],
    prior: Prior,
    top: Array | int = 0,
) -> Evidence:
    """Weigh `count` tones of each column of `x`, from row `top` on, at the precision of `x`."""
    x = jnp.pad(x, ((0, -len(x) % BLOCK), (0, 0)))
    prior = jax.tree.map(lambda value: jnp.asarray(value, x.dtype), prior)._replace(sweeps=prior.sweeps)
    a, tones = 1 / w, count.astype(x.dtype)
    over_tones = partial(_sum_over_tones, x=x, top=top, count=count)
    centre = over_tones(lambda x: (x,), 1) / tones[None]

    def moments(r: Array, y: Array) -> tuple[Array, ...]:
        return r, r * y, r * y * y

    def both(first: Array) -> _Source:
        n, s, q = jnp.stack([first, whole - first], axis=1)
        return _source(jnp.maximum(n, 0), s, q, a[None], prior)

    def sweep(_: Array, first: Array) -> Array:
        scores = _scores(both(first), prior)
        return over_tones(lambda x: moments(lax.logistic(_log_odds(scores, x - centre)), x - centre), 3)

    def last_terms(x: Array) -> tuple[Array, ...]:
        z = _log_odds(scores, x - centre)
        e = jnp.exp(-jnp.abs(z))
        lesser = e / (1 + e)
        return *moments(jnp.where(z > 0, 1 - lesser, lesser), x - centre), log(1 + e) + jnp.abs(z) * lesser

    whole = over_tones(lambda x: moments(jnp.ones_like(x), x - centre), 3)
    first = over_tones(lambda x: moments((x > centre).astype(x.dtype), x - centre), 3)
    first = lax.fori_loop(1, prior.sweeps, sweep, first)
    scores = _scores(both(first), prior)
    last = over_tones(last_terms, 4)
    sources, alpha0 = both(last[:3]), prior.alpha0
    each = _log_evidence(sources, a[None], prior) + lgamma(alpha0 + sources.n)
    weights = lax.lgamma(2 * alpha0) - 2 * lax.lgamma(alpha0) - lgamma(tones + 2 * alpha0)
    one = _log_evidence(_source(whole[0], whole[1], whole[2], a, prior), a, prior)
    return Evidence(one, each[0] + each[1] + weights + last[3])
