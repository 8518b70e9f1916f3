"""From intervals to an action. `judge` is elementwise, so it serves all actions of a step or many steps."""

from collections.abc import Sequence
from typing import NamedTuple

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int, UInt32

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


def ucb1(state: Triple, rho: float, full_reward: float) -> Float[Array, " actions"]:
    n = state.n.astype(float)
    exploration = rho * full_reward**2 * jnp.log(state.n.sum(dtype=state.n.dtype).astype(float))
    return jnp.where(state.n == 0, jnp.inf, (state.total.astype(float) + jnp.sqrt(exploration * n)) / n)


def pick(values: Float[Array, " padded"], actions: int, luck: UInt32[Array, ""]) -> Int[Array, ""]:
    """The best of the first `actions`. Of `k` equals it takes number `floor(k * luck / 2**32)`."""
    index = jnp.arange(len(values), dtype=jnp.int32)
    # No value is negative, so their bits sort as they do, and integer maxima vectorise where floats' do not.
    bits = jnp.where(index < actions, lax.bitcast_convert_type(values, jnp.int64), -1)
    best = lax.bitcast_convert_type(bits.max(), jnp.float64)
    tied = bits >= lax.bitcast_convert_type(best - TOLERANCE, jnp.int64).clip(0)
    # One sum counts the ties and, in the usual case of a single best action, names it.
    code = jnp.where(tied, index.astype(jnp.int64) + 2**32, 0).sum()
    count = code >> 32

    def among_ties() -> Int[Array, ""]:
        rank = (count * luck.astype(jnp.int64)) >> 32
        return lax.fori_loop(
            0, rank + 1, lambda _, last: jnp.where(tied & (index > last), index, actions).min(), jnp.int32(-1)
        )

    return lax.cond(count == 1, lambda: code.astype(jnp.int32), among_ties)
