"""Whole lives: play trials block by block, and keep only counts per bin of steps and what the probe finds."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from percept_models.localization.agents import Agent, table_bytes
from percept_models.localization.exact import observe
from percept_models.localization.learning import Choices, Learner
from percept_models.localization.measures import bin_ends
from percept_models.localization.memory import Memory, newborn
from percept_models.localization.probe import Floats, Policy, Probe
from percept_models.localization.trials import BLOCK, Trials, draw
from percept_models.localization.world import World

BLOCKS_PER_CHUNK = 128
_copy = partial(jax.device_put, may_alias=False)


class Counts(NamedTuple):
    points: NDArray[np.int64]
    """`[run, bin]`"""
    passed: NDArray[np.int64]
    """`[run, source, bin]`: how often the source passed for the played action."""
    owned: NDArray[np.int64]
    """`[run, owner, bin]`: how often each source, and last the joint space, owned the played action."""
    observer_points: NDArray[np.int64]
    """`[run, bin]`"""


class Probed(NamedTuple):
    """The fields of `probe.Answers` and the joint space's dominance, each with the axes `[run, age]` in front."""

    sd: Floats
    weight: Floats
    switching: Floats
    errors: Floats
    joint_dominance: Floats


class State(NamedTuple):
    memory: Memory | None
    counts: Counts
    probed: Probed


def group_width(agent: Agent | None, world: World, steps: int) -> int:
    """How many runs to play at once: one on a CPU, and elsewhere up to 256, within 1 GB of tables."""
    if jax.default_backend() == "cpu":
        return 1
    return int(np.clip(10**9 // table_bytes(agent, world, steps), 1, 256)) if agent else 256


@dataclass(frozen=True)
class Life:
    """One agent in each of `runs`. Lives with the same seed and run number meet the same targets and readings."""

    agent: Agent | None
    """None leaves only the observer."""
    world: World
    steps: int
    bin_steps: int = 500
    seed: int = 0
    runs: range = range(1)
    with_observer: bool = False
    """Whether the Bayesian observer also answers these trials."""
    probe: Probe | None = None
    ages: tuple[int, ...] = ()
    """The rising numbers of steps after which the probe is taken."""

    @property
    def chunks(self) -> int:
        return -(-self.steps // self._chunk_steps)

    @property
    def _sources(self) -> int:
        return len(self.agent.sources(self.world)) if self.agent else 0

    @property
    def _chunk_steps(self) -> int:
        """About a second's worth: a step costs in proportion to the intervals that it looks at."""
        cost = (self._sources + 1) * -(-self.world.positions // 32) * len(self.runs)
        return BLOCK * int(np.clip(4 * BLOCKS_PER_CHUNK // cost, 1, BLOCKS_PER_CHUNK))

    def start(self) -> State:
        runs, bins = len(self.runs), len(bin_ends(self.steps, self.bin_steps))
        shapes = [(runs, bins), (runs, self._sources, bins), (runs, self._sources + 1, bins), (runs, bins)]
        probes = (runs, len(self.ages), len(self.probe.conflicts) if self.probe else 0)
        probe_shapes = [probes, probes, probes, (*probes, 2 * self.world.positions - 1), probes[:2]]
        return State(
            newborn(self.agent, self.world, self.steps, runs) if self.agent else None,
            Counts(*(np.zeros(shape, np.int64) for shape in shapes)),
            Probed(*map(np.zeros, probe_shapes)),
        )

    @jax.enable_x64()
    def advance(self, state: State, chunk: int) -> State:
        """Leaves the state that it is given as it was."""
        memory = state.memory
        if memory and chunk == 0:  # Making large empty tables anew is several times faster than copying them.
            memory = Memory([jnp.zeros_like(table) for table in memory.triples], _copy(memory.intervals))
        else:
            memory = _copy(memory)
        return self._live(State(memory, *jax.tree.map(np.copy, (state.counts, state.probed))), chunk)

    def finish(self, state: State) -> dict[str, NDArray]:
        return state.counts._asdict() | state.probed._asdict()

    def run(self) -> State:
        state = self.advance(self.start(), 0)
        for chunk in range(1, self.chunks):
            state = self._live(state, chunk)
        return state

    def _live(self, state: State, chunk: int) -> State:
        memory, counts, probed = state
        if self.agent and memory:
            learner = Learner(self.agent, self.world)
            log = learner.blank_log(memory)
        for first in range(chunk * self._chunk_steps, min((chunk + 1) * self._chunk_steps, self.steps), BLOCK):
            steps = min(BLOCK, self.steps - first)
            trials = draw(self.world, self.seed, self.runs, first // BLOCK)
            if self.with_observer:
                self._count_observer(counts, trials, first, steps)
            if memory:
                pauses = [age - first for age in self.ages if first < age < first + steps]
                for start, stop in pairwise([0, *pauses, steps]):
                    memory, log = learner.play(memory, log, trials, range(start, stop))
                    if self.probe and first + stop in self.ages:
                        _take(self.probe, learner.policy(memory), probed, self.ages.index(first + stop))
                self._count_choices(counts, learner.choices(log, trials), first, steps)
        return State(memory, counts, probed)

    def _count_observer(self, counts: Counts, trials: Trials, first: int, steps: int) -> None:
        answers = [observe(self.world, seen, first) for seen in np.asarray(trials.readings)[..., :steps]]
        self._count(counts.observer_points, self.world.points(answers, np.asarray(trials.targets)[:, :steps]), first)

    def _count_choices(self, counts: Counts, choices: Choices, first: int, steps: int) -> None:
        _, points, owners, passed = (np.asarray(each)[..., :steps] for each in choices)
        self._count(counts.points, points, first)
        self._count(counts.passed, passed, first)
        self._count(counts.owned, owners[:, None] == np.arange(self._sources + 1, dtype=np.int8)[:, None], first)

    def _count(self, counts: NDArray[np.int64], per_step: NDArray, first: int) -> None:
        bins = np.arange(first // self.bin_steps, (first + per_step.shape[-1] - 1) // self.bin_steps + 1)
        starts = np.maximum(bins * self.bin_steps - first, 0)
        counts[..., bins[0] : bins[-1] + 1] += np.add.reduceat(per_step, starts, axis=-1, dtype=np.int32)


def _take(probe: Probe, policy: Policy, probed: Probed, age_number: int) -> None:
    for run, (chances, by_joint) in enumerate(zip(*policy, strict=True)):
        for name, measure in probe.answers(chances)._asdict().items():
            getattr(probed, name)[run, age_number] = measure
        probed.joint_dominance[run, age_number] = probe.joint_dominance(by_joint)
