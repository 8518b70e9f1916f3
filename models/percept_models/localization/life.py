"""Whole lives: draw trials block by block, play them, and keep only counts per bin of steps."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import NDArray

from percept_models.localization.agents import Agent, table_bytes
from percept_models.localization.exact import observe
from percept_models.localization.learning import learn
from percept_models.localization.memory import Memory, newborn
from percept_models.localization.trials import BLOCK, draw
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


class State(NamedTuple):
    memory: Memory | None
    counts: Counts


def group_width(agent: Agent | None, world: World, steps: int) -> int:
    """How many runs to play at once: one on a CPU, and elsewhere up to 256, within 1 GB of tables."""
    if jax.default_backend() == "cpu":
        return 1
    return int(np.clip(10**9 // table_bytes(agent, world, steps), 1, 256)) if agent else 256


@dataclass(frozen=True)
class Life:
    """One agent, or the Bayesian observer if `agent` is None, in each of `runs`.

    Lives with the same seed and run number meet the same targets and readings.
    """

    agent: Agent | None
    world: World
    steps: int
    bin_steps: int = 500
    seed: int = 0
    runs: range = range(1)

    @property
    def ends(self) -> NDArray[np.int64]:
        """The last step of each bin."""
        return np.r_[np.arange(self.bin_steps, self.steps, self.bin_steps), self.steps]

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
        runs, bins = len(self.runs), len(self.ends)
        shapes = [(runs, bins), (runs, self._sources, bins), (runs, self._sources + 1, bins)]
        memory = newborn(self.agent, self.world, self.steps, runs) if self.agent else None
        return State(memory, Counts(*(np.zeros(shape, np.int64) for shape in shapes)))

    @jax.enable_x64()
    def advance(self, state: State, chunk: int) -> State:
        """Leaves the state that it is given as it was."""
        memory = state.memory
        if memory and chunk == 0:  # Making large empty tables anew is several times faster than copying them.
            memory = Memory([jnp.zeros_like(table) for table in memory.triples], _copy(memory.offers))
        else:
            memory = _copy(memory)
        return self._play(State(memory, Counts(*map(np.copy, state.counts))), chunk)

    def finish(self, state: State) -> dict[str, NDArray]:
        return state.counts._asdict()

    def run(self) -> State:
        state = self.advance(self.start(), 0)
        for chunk in range(1, self.chunks):
            state = self._play(state, chunk)
        return state

    def _play(self, state: State, chunk: int) -> State:
        memory, counts = state
        for first in range(chunk * self._chunk_steps, min((chunk + 1) * self._chunk_steps, self.steps), BLOCK):
            steps = min(BLOCK, self.steps - first)
            trials = draw(self.world, self.seed, self.runs, first // BLOCK)
            if self.agent and memory:
                memory, choices = learn(self.agent, self.world, memory, trials, steps)
                actions, owners, passed = map(np.asarray, choices)
                self._count(counts.passed, passed[..., :steps], first)
                everyone = np.arange(self._sources + 1, dtype=np.int8)[:, None]
                self._count(counts.owned, owners[:, None, :steps] == everyone, first)
            else:
                actions = np.array([observe(self.world, seen, first) for seen in np.asarray(trials.readings)])
            points = self.world.points(actions, np.asarray(trials.targets))
            self._count(counts.points, points[:, :steps], first)
        return State(memory, counts)

    def _count(self, counts: NDArray[np.int64], per_step: NDArray, first: int) -> None:
        bins = np.arange(first // self.bin_steps, (first + per_step.shape[-1] - 1) // self.bin_steps + 1)
        starts = np.maximum(bins * self.bin_steps - first, 0)
        counts[..., bins[0] : bins[-1] + 1] += np.add.reduceat(per_step, starts, axis=-1, dtype=np.int32)
