"""The learning loop."""

from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Int

from percept_models.compiler import COMPILER_OPTIONS, as_one_kernel
from percept_models.localization.agents import Agent
from percept_models.localization.bounds import Confidence, Triple, confidence
from percept_models.localization.decision import judge, pick, ucb1
from percept_models.localization.memory import Layout, Memory, item, sample
from percept_models.localization.trials import Trials
from percept_models.localization.world import World


class Choices(NamedTuple):
    actions: Int[Array, "runs steps"]
    owners: Int[Array, "runs steps"]
    """Who owned the played action, as a position in `Agent.owners`."""
    passed: Bool[Array, "runs sources steps"]
    """Whether each source passed for the played action."""


@jax.enable_x64()
def learn(
    agent: Agent, world: World, memory: Memory, trials: Trials, steps: int | None = None, tuned: bool = True
) -> tuple[Memory, Choices]:
    """Play the first `steps` trials. The memory is updated in place, so the one passed in is used up.

    Choices after `steps` mean nothing. `tuned` gives XLA hints for the CPU, which change only the speed.
    """
    kernel = _kernel(Layout.of(agent, world), tuned and len(trials.targets) == 1 and jax.default_backend() == "cpu")
    bounds = confidence(agent.bound, agent.alpha, world.reward_width)
    steps = trials.targets.shape[1] if steps is None else steps
    return kernel(memory, trials, bounds, float(agent.rho), np.array(agent.joint(world)), np.uint32(steps))[:2]


@cache
def _kernel(layout: Layout, tuned: bool) -> Any:
    def learn_runs(memory: Memory, trials: Trials, *settings: Any) -> Any:
        def run(memory: Memory, trials: Trials) -> Any:
            return _learn(layout, tuned, memory, trials, *settings)

        if len(trials.targets) > 1:
            return jax.vmap(run)(memory, trials)
        # Even over one run, vmap would turn the slices into slower gathers and scatters.
        return jax.tree.map(lambda x: x[None], run(*jax.tree.map(lambda x: x[0], (memory, trials))))

    return jax.jit(learn_runs, donate_argnums=0, compiler_options=COMPILER_OPTIONS if tuned else None)


def _learn(
    layout: Layout,
    tuned: bool,
    memory: Memory,
    trials: Trials,
    bounds: Confidence,
    rho: Array,
    sensors: Array,
    steps: Array,
) -> tuple[Memory, Choices, Array]:
    """One run. The last result is only there to keep `Memory.prefetch` from being optimised away."""
    # Unsigned indices need half the bounds checks.
    rows = layout.rows(trials.readings[sensors].astype(jnp.uint32))
    width = jnp.asarray(bounds.full_reward, jnp.int32)

    def values_at(memory: Memory, step: Array) -> Array:
        joint, pooled, offers = memory.recall([item(row, step) for row in rows])
        if layout.rule == "ucb1":
            values = ucb1(joint, rho, bounds.full_reward, tuned)
        else:
            values = judge(layout.rule, bounds, joint, pooled, offers).value
        return jnp.where(jnp.arange(len(values)) < layout.positions, values, -1)

    def points_for(action: Array, target: Array) -> Array:
        return jnp.maximum(0, width - jnp.abs(action.astype(jnp.int32) - target))

    def play(step: Array, carry: Any) -> Any:
        memory, values, log, fetched = carry
        action = pick(values, item(trials.luck, step), tuned)
        points = points_for(action, item(trials.targets, step))
        memory, played = memory.record(bounds, [item(row, step) for row in rows], action, points)
        log = [
            lax.dynamic_update_index_in_dim(past, entry, step, 0)
            for past, entry in zip(log, [action.astype(jnp.int32), *played], strict=False)
        ]
        if tuned:
            fetched = memory.prefetch(rows, step, fetched)
        # Valuing the next step here puts every read of the tables after the writes.
        return memory, values_at(memory, step + 1), log, fetched

    def loop(memory: Memory) -> Any:
        logged = memory.triples if memory.offers else []
        log = [jnp.zeros_like(trials.targets), *(jnp.zeros((len(rows[0]), 3), t.dtype) for t in logged)]
        return lax.fori_loop(np.uint32(0), steps, play, (memory, values_at(memory, jnp.uint32(0)), log, jnp.zeros(())))

    memory, _, (actions, *played), fetched = as_one_kernel(loop, memory) if tuned else loop(memory)
    if not played:
        owners, passed = jnp.zeros(actions.shape), jnp.zeros((0, len(actions)), bool)
    else:
        # Owners and passes matter for the played action only, so they are found for all steps at once.
        added = sample(points_for(actions, trials.targets).astype(played[0].dtype))
        joint, *pooled = (Triple(*triples.T).without(Triple(*added)) for triples in played)
        verdict = judge(layout.rule, bounds, joint, pooled, [bounds.interval(triple) for triple in pooled])
        owners, passed = verdict.owner, jnp.stack(verdict.passed)
    return memory, Choices(actions, owners.astype(jnp.int8), passed), fetched
