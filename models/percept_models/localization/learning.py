"""The learning loop: value every action, play the best, and remember the reward."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float, Int, UInt32

from percept_models.compiler import as_one_kernel, prefetch, unfused, vector_kernel
from percept_models.localization.agents import Agent
from percept_models.localization.bounds import Confidence, Interval, Triple, confidence
from percept_models.localization.decision import Verdict, among_the_best, judge, pick, ucb1
from percept_models.localization.memory import Layout, Memory, write_cell
from percept_models.localization.probe import Policy
from percept_models.localization.trials import BLOCK, Trials
from percept_models.localization.world import World

Result = TypeVar("Result")
LOG_LENGTH = BLOCK + 16
"""Rows whose length is a power of two compete for one place in the cache, which costs 6% with three sensors."""


class Settings(NamedTuple):
    """What can change without compiling again."""

    confidence: Confidence
    rho: Float[Array, ""]
    sensors: Int[Array, " own"]


class Log(NamedTuple):
    """What was played at each step of a block."""

    actions: UInt32[Array, "*runs steps"]
    triples: Int[Array, "*runs spaces 3 steps"] | None
    """Of the played action, with its reward added. None for a rival, whose actions have no owners."""
    prefetched: Int[Array, "*runs"]

    def noting(self, step: Array, action: Array, played: list[Triple]) -> "Log":
        actions, triples = unfused(partial(lax.dynamic_update_index_in_dim, axis=0), self.actions, action, step), None
        if self.triples is not None:
            triples = self.triples
            for space, triple in enumerate(played):
                triples = write_cell(triples, np.uint32(space), step, triple)
        return self._replace(actions=actions, triples=triples)


class Choices(NamedTuple):
    actions: Int[Array, "*runs steps"]
    points: Int[Array, "*runs steps"]
    owners: Int[Array, "*runs steps"]
    """Who owned the played action, as a position in `Agent.owners`."""
    passed: Bool[Array, "*runs sources steps"]
    """Whether each source passed for the played action."""


class Learner:
    """An agent in a world, ready to play blocks of trials. Every array has the runs as its first axis."""

    @jax.enable_x64()
    def __init__(self, agent: Agent, world: World) -> None:
        self.agent, self.world, self.layout = agent, world, Layout.of(agent, world)
        bounds = confidence(agent.bound, agent.alpha, world.reward_width)
        self.settings = Settings(*jax.device_put((bounds, np.float64(agent.rho), np.array(agent.joint(world)))))

    @jax.enable_x64()
    def blank_log(self, memory: Memory) -> Log:
        runs, sums, spaces = len(memory.triples[0]), memory.triples[0].dtype, len(self.layout.spaces)
        triples = np.zeros((runs, spaces, 3, LOG_LENGTH), sums) if spaces > 1 else None
        return Log(*jax.device_put((np.zeros((runs, BLOCK), np.uint32), triples, np.zeros(runs, sums))))

    @jax.enable_x64()
    def play(self, memory: Memory, log: Log, trials: Trials, steps: range) -> tuple[Memory, Log]:
        """Play some steps of a block. The memory and the log are updated in place, so those passed in are used up."""
        return _play(self.layout, self.settings, memory, log, trials, np.uint32(steps.start), np.uint32(steps.stop))

    @jax.enable_x64()
    def choices(self, log: Log, trials: Trials) -> Choices:
        """Those of steps that have not been played mean nothing."""
        return _choices(self.layout, self.settings, log, trials)

    @jax.enable_x64()
    def policy(self, memory: Memory) -> Policy:
        """What the agent would now do in every joint state, with an axis for each sensor of the world."""
        sensors, positions = range(len(self.world.sensors)), self.world.positions
        own = self.agent.joint(self.world)
        others = [sensor for sensor in sensors if sensor not in own]

        def by_answer(array: Array) -> np.ndarray:
            """`[answer, run, *readings]`, since NumPy is quicker to reduce over a first axis than a short last one."""
            widened = np.expand_dims(np.asarray(array)[..., :positions], [-2 - unseen for unseen in range(len(others))])
            return widened.transpose(-1, 0, *(np.argsort([*own, *others]) + 1))

        values, by_joint = map(by_answer, _all_verdicts(self.layout, self.settings, memory))
        best = among_the_best(values.copy())
        chances = np.broadcast_to(best * (1 / best.sum(axis=0)), (*best.shape[:2], *[positions] * len(sensors)))
        return Policy(np.moveaxis(chances, 0, -1), np.einsum("r...,r...->...", chances, by_joint))


@partial(vector_kernel, static_argnames="layout", donate_argnames=("memory", "log"))
def _play(
    layout: Layout, settings: Settings, memory: Memory, log: Log, trials: Trials, start: Array, stop: Array
) -> tuple[Memory, Log]:
    def values_in(settings: Settings, memory: Memory, rows: list[Array]) -> Float[Array, " padded"]:
        values = _verdict(layout, settings, *memory.recall(settings.confidence, rows)).value
        return jnp.where(jnp.arange(len(values)) < layout.positions, values, -1)  # Padding never wins.

    def run(memory: Memory, log: Log, trials: Trials) -> tuple[Memory, Log]:
        # Unsigned indices need half the bounds checks.
        rows_by_step = layout.rows(trials.readings[settings.sensors].astype(jnp.uint32))

        def rows_at(step: Array) -> list[Array]:
            return [_at(step, rows) for rows in rows_by_step]

        def play(step: Array, state: tuple[Memory, Array, Log]) -> tuple[Memory, Array, Log]:
            memory, values, log = state
            action = unfused(pick, values, _at(step, trials.luck))
            points = _points(settings, action, _at(step, trials.targets))
            memory, played = memory.record(settings.confidence, rows_at(step), action, points)
            # With four sensors, this saves about a seventh of the time.
            log = log._replace(prefetched=prefetch(memory.triples[0], rows_by_step[0], step, log.prefetched))
            # Valuing the next step here puts every read of the tables after the writes.
            return memory, unfused(values_in, settings, memory, rows_at(step + 1)), log.noting(step, action, played)

        loop = partial(lax.fori_loop, start, stop, play)
        state = (memory, values_in(settings, memory, rows_at(start)), log)
        # Batched runs need scatters, which XLA cannot put in such a kernel.
        memory, _, log = as_one_kernel(loop, state) if is_single_run else loop(state)
        return memory, log

    is_single_run = len(log.actions) == 1
    return _each_run(run, memory, log, trials)


@partial(vector_kernel, static_argnames="layout")
def _choices(layout: Layout, settings: Settings, log: Log, trials: Trials) -> Choices:
    """Owners and passes matter for the played action only, so they are found for all steps at once."""

    def run(log: Log, trials: Trials) -> Choices:
        points = _points(settings, log.actions, trials.targets)
        if log.triples is None:
            return Choices(log.actions, points, jnp.zeros(BLOCK, jnp.int8), jnp.zeros((0, BLOCK), bool))
        before = [Triple(*after[:, :BLOCK]).without(Triple.of(points)) for after in log.triples]
        verdict = judge(layout.rule, settings.confidence, before, [settings.confidence.interval(t) for t in before])
        return Choices(log.actions, points, verdict.owner.astype(jnp.int8), jnp.stack(verdict.passed))

    return _each_run(run, log, trials)


@partial(vector_kernel, static_argnames="layout")
def _all_verdicts(layout: Layout, settings: Settings, memory: Memory) -> tuple[Array, Array]:
    """The value of each action in each joint state, and whether the joint space owns it."""

    def run(memory: Memory) -> tuple[Array, Array]:
        verdict = _verdict(layout, settings, *memory.recall_all(settings.confidence, layout))
        return verdict.value, verdict.owner == len(layout.spaces) - 1

    return _each_run(run, memory)


def _verdict(layout: Layout, settings: Settings, triples: list[Triple], intervals: list[Interval]) -> Verdict:
    verdict = judge(layout.rule, settings.confidence, triples, intervals)
    if layout.rule == "ucb1":
        return verdict._replace(value=ucb1(triples[0], settings.rho, settings.confidence.full_reward))
    return verdict


def _points(settings: Settings, action: Array, target: Array) -> Array:
    width = jnp.asarray(settings.confidence.full_reward, jnp.int32)
    return jnp.maximum(0, width - jnp.abs(action.astype(jnp.int32) - target))


def _at(step: Array, array: Array) -> Array:
    return unfused(partial(lax.dynamic_index_in_dim, keepdims=False), array, step)


def _each_run(function: Callable[..., Result], *arguments: object) -> Result:
    """`jax.vmap`, but not over a single run, where it would turn slices into slower gathers and scatters."""
    if len(jax.tree.leaves(arguments)[0]) > 1:
        return jax.vmap(function)(*arguments)
    return jax.tree.map(lambda x: x[None], function(*jax.tree.map(lambda x: x[0], arguments)))
