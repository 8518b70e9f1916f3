"""From intervals to an action. `judge` is elementwise, so it serves all actions of a step or many steps."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int, UInt32

from percept_models.compiler import clear_argmax, unfused
from percept_models.localization.agents import Rule
from percept_models.localization.bounds import TOLERANCE, Confidence, Interval, Triple

Values = TypeVar("Values", Array, np.ndarray)


class Verdict(NamedTuple):
    value: Float[Array, "..."]
    owner: Int[Array, "..."]
    """A source's number. The joint space comes after the last source."""
    passed: list[Bool[Array, "..."]]
    """For each source, whether it passed the generalisation test."""


def judge(rule: Rule, confidence: Confidence, triples: Sequence[Triple], intervals: Sequence[Interval]) -> Verdict:
    """Value an action. Both lists hold the joint state first, and then each source's pooled experience."""
    (joint, *pooled), (own, *offers) = triples, intervals
    # 1. The generalisation test: a source passes if its residual interval meets the joint interval.
    passed = [confidence.meets(triple.without(joint), own) for triple in pooled]
    # 2. Of those that pass, MOS takes the highest upper end and LUS the shortest interval. The earliest wins a tie.
    value, owner = own.high, jnp.full(own.high.shape, len(pooled))
    found, best = jnp.zeros(own.high.shape, bool), jnp.zeros_like(own.high)
    for source, (passes, offer) in enumerate(zip(passed, offers, strict=True)):
        merit = offer.high if rule == "mos" else -offer.half
        chosen = passes & (~found | (merit > best + TOLERANCE))
        found, best = found | passes, jnp.where(chosen, merit, best)
        value, owner = jnp.where(chosen, offer.high, value), jnp.where(chosen, source, owner)
    # 3. The joint upper end caps the value, and then the joint space owns the action.
    capped = own.high + TOLERANCE < value
    return Verdict(jnp.where(capped, own.high, value), jnp.where(capped, len(pooled), owner), passed)


def ucb1(state: Triple, rho: float | Array, full_reward: float) -> Float[Array, "... actions"]:
    """mean + sqrt(rho * ln(visits to the state) / n), in points. Untried actions come first."""
    n = state.n.astype(float)
    visits = unfused(partial(jnp.sum, axis=-1, keepdims=True), state.n)
    exploration = rho * full_reward**2 * jnp.log(visits.astype(float))
    return jnp.where(state.n == 0, jnp.inf, (state.total.astype(float) + jnp.sqrt(exploration * n)) / n)


def among_the_best(values: Values) -> Values:
    """Whether each action has the highest value. Actions are the first axis."""
    return values >= values.max(axis=0) - TOLERANCE


def pick(values: Float[Array, " actions"], luck: UInt32[Array, ""]) -> UInt32[Array, ""]:
    """The action of highest value. Of `k` equals it takes number `floor(k * luck / 2**32)`, counting from 0."""

    def break_tie() -> Array:
        best = among_the_best(values)
        number = best.sum(dtype=jnp.uint64) * luck // 2**32

        def next_action(walk: tuple[Array, Array]) -> tuple[Array, Array]:
            action, best_so_far = walk
            return action + 1, best_so_far + best[action + 1]

        start = (jnp.uint32(0), best[0].astype(number.dtype))
        return lax.while_loop(lambda walk: walk[1] <= number, next_action, start)[0]

    leader, leads_alone = clear_argmax(values, TOLERANCE)
    return lax.cond(leads_alone, lambda: leader, break_tie)
