"""The learning loop."""

from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.experimental.xla_metadata import set_xla_metadata
from jaxtyping import Array, Bool, Int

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
    return kernel(memory, trials, bounds, float(agent.rho), np.array(agent.joint(world)), np.int32(steps))


@cache
def _kernel(layout: Layout, tuned: bool) -> Any:
    def learn_runs(memory: Memory, trials: Trials, *settings: Any) -> tuple[Memory, Choices]:
        def run(memory: Memory, trials: Trials) -> tuple[Memory, Choices]:
            return _learn(layout, tuned, memory, trials, *settings)

        if len(trials.targets) > 1:
            return jax.vmap(run)(memory, trials)
        # Even over one run, vmap would turn the slices into slower gathers and scatters.
        return jax.tree.map(lambda x: x[None], run(*jax.tree.map(lambda x: x[0], (memory, trials))))

    options = {"xla_cpu_prefer_vector_width": 512} if tuned else None
    return jax.jit(learn_runs, donate_argnums=0, compiler_options=options)


def _learn(
    layout: Layout,
    tuned: bool,
    memory: Memory,
    trials: Trials,
    bounds: Confidence,
    rho: Array,
    sensors: Array,
    steps: Array,
) -> tuple[Memory, Choices]:
    rows = layout.rows(trials.readings[sensors])
    width = jnp.asarray(bounds.full_reward, jnp.int32)

    def values_at(memory: Memory, step: Array) -> Array:
        joint, pooled, offers = memory.recall([item(row, step) for row in rows])
        if layout.rule == "ucb1":
            return ucb1(joint, rho, bounds.full_reward)
        return judge(layout.rule, bounds, joint, pooled, offers).value

    def points_for(action: Array, target: Array) -> Array:
        return jnp.maximum(0, width - jnp.abs(action - target))

    def play(step: Array, carry: Any) -> Any:
        memory, values, log = carry
        action = pick(values, layout.positions, item(trials.luck, step))
        points = points_for(action, item(trials.targets, step))
        memory, played = memory.record(bounds, [item(row, step) for row in rows], action, points)
        log = [
            lax.dynamic_update_index_in_dim(past, entry, step, 0, allow_negative_indices=False)
            for past, entry in zip(log, [action, *played], strict=False)
        ]
        # Valuing the next step here puts every read of the tables after the writes.
        return memory, values_at(memory, step + 1), log

    @jax.jit
    def loop(memory: Memory) -> Any:
        logged = memory.triples if memory.offers else []
        log = [jnp.zeros_like(trials.targets), *(jnp.zeros((len(rows[0]), 3), t.dtype) for t in logged)]
        return lax.fori_loop(np.int32(0), steps, play, (memory, values_at(memory, np.int32(0)), log))

    result = loop(memory)
    if tuned:
        # XLA otherwise runs each operation of each step as a kernel of its own.
        result = set_xla_metadata(result, xla_cpu_small_call="true", inlineable="false")
    memory, _, (actions, *played) = result
    if not played:
        return memory, Choices(actions, jnp.zeros(actions.shape, jnp.int8), jnp.zeros((0, len(actions)), bool))
    # Owners and passes matter for the played action only, so they are worked out for all steps at once.
    added = sample(points_for(actions, trials.targets).astype(played[0].dtype))
    joint, *pooled = (Triple(*triples.T).without(Triple(*added)) for triples in played)
    verdict = judge(layout.rule, bounds, joint, pooled, [bounds.interval(triple) for triple in pooled])
    return memory, Choices(actions, verdict.owner.astype(jnp.int8), jnp.stack(verdict.passed))
