"""From intervals to an action. `judge` is elementwise, so it serves all actions of a step or many steps."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int, UInt32

from percept_models.compiler import unfused, within_rounding_of_max
from percept_models.localization.agents import Rule
from percept_models.localization.bounds import TOLERANCE, Confidence, Interval, Triple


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


def among_the_best(values: Float[Array, "... actions"]) -> Bool[Array, "... actions"]:
    """Whether each action has the highest value. Only padding has a negative one."""
    return within_rounding_of_max(values, TOLERANCE)


def pick(values: Float[Array, " actions"], luck: UInt32[Array, ""]) -> UInt32[Array, ""]:
    """The action of highest value. Of `k` equals it takes number `floor(k * luck / 2**32)`."""
    actions = np.arange(len(values), dtype=np.int64)
    # One sum gives both the number of best actions and, if there is only one, which it is.
    ties, only = divmod(jnp.where(among_the_best(values), actions + 2**32, 0).sum().astype(jnp.uint64), 2**32)

    def break_tie() -> Array:
        best, rank = among_the_best(values), ties * luck // 2**32

        def step(walk: tuple[Array, Array]) -> tuple[Array, Array]:
            action, best_so_far = walk
            return action + 1, best_so_far + best[action + 1]

        return lax.while_loop(lambda walk: walk[1] <= rank, step, (jnp.uint32(0), best[0].astype(rank.dtype)))[0]

    return lax.cond(ties == 1, lambda: only.astype(jnp.uint32), break_tie)
