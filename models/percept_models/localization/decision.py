"""From intervals to an action. `judge` is elementwise, so it serves all actions of a step or many steps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int, UInt32

from percept_models.compiler import LANES, unfused
from percept_models.localization.agents import Rule
from percept_models.localization.bounds import TOLERANCE, Confidence, Interval, Triple


class Verdict(NamedTuple):
    value: Float[Array, "..."]
    owner: Int[Array, "..."]
    """A source's number. The joint space comes after the last source."""
    passed: list[Bool[Array, "..."]]
    """For each source, whether it passed the generalisation test."""


def judge(
    rule: Rule, confidence: Confidence, joint: Triple, pooled: Sequence[Triple], offers: Sequence[Interval]
) -> Verdict:
    """Value an action, given each source's pooled triple and the interval of that triple."""
    own = confidence.interval(joint)
    passed = [confidence.meets(triple.without(joint), own) for triple in pooled]
    value, owner = own.high, jnp.full(own.high.shape, len(pooled))
    found, best = jnp.zeros(own.high.shape, bool), jnp.zeros_like(own.high)
    for source, (passes, offer) in enumerate(zip(passed, offers, strict=True)):
        merit = offer.high if rule == "mos" else -offer.half
        chosen = passes & (~found | (merit > best + TOLERANCE))
        found, best = found | passes, jnp.where(chosen, merit, best)
        value, owner = jnp.where(chosen, offer.high, value), jnp.where(chosen, source, owner)
    capped = own.high + TOLERANCE < value
    return Verdict(jnp.where(capped, own.high, value), jnp.where(capped, len(pooled), owner), passed)


def ucb1(state: Triple, rho: float | Array, full_reward: float, tuned: bool = False) -> Float[Array, " actions"]:
    n = state.n.astype(float)
    visits = unfused(jnp.sum, state.n) if tuned else state.n.sum()
    exploration = rho * full_reward**2 * jnp.log(visits.astype(float))
    return jnp.where(state.n == 0, jnp.inf, (state.total.astype(float) + jnp.sqrt(exploration * n)) / n)


def pick(values: Float[Array, " padded"], luck: UInt32[Array, ""], tuned: bool = False) -> UInt32[Array, ""]:
    """The action of highest value. Of `k` equals it takes number `floor(k * luck / 2**32)`.

    Values are at least 0, and those of padding are negative.
    """

    def fold(combine: Callable[..., Array], term: Callable[[Array, Array], Array]) -> Array:
        def lanes(values: Array) -> Array:
            # Such floats sort as their bits do, and integers compare faster.
            terms = term(jnp.arange(len(values)), lax.bitcast_convert_type(values, jnp.int64))
            return lax.reduce(terms.reshape(-1, LANES), np.int64(0), combine, [0])

        # XLA's reductions are scalar code on a CPU, so the bulk is done a vector at a time first.
        return lax.reduce(unfused(lanes, values) if tuned else lanes(values), np.int64(0), combine, [0])

    best = lax.bitcast_convert_type(fold(lax.max, lambda _, bits: bits), jnp.float64)
    least = lax.bitcast_convert_type(best - TOLERANCE, jnp.int64).clip(0)
    # One sum counts the ties and, in the usual case of a single best action, names it.
    code = fold(lax.add, lambda action, bits: jnp.where(bits >= least, action + 2**32, 0))

    def among_ties() -> Array:
        rank = ((code >> 32) * luck.astype(jnp.int64)) >> 32

        def bisect(_: Array, search: tuple[Array, Array]) -> tuple[Array, Array]:
            action, stride = search
            before = fold(lax.add, lambda a, bits: jnp.where((bits >= least) & (a < action + stride), 1, 0))
            return jnp.where(before <= rank, action + stride, action), stride >> 1

        digits = (len(values) - 1).bit_length()
        return lax.fori_loop(0, digits, bisect, (np.int64(0), np.int64(2 ** (digits - 1))))[0]

    return lax.cond(code >> 32 == 1, lambda: code, among_ties).astype(jnp.uint32)
