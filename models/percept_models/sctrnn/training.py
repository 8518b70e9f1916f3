"""Train networks in chunks of about a second."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float
from numpy.typing import NDArray

from percept_models.sctrnn import recipes
from percept_models.sctrnn.arithmetic import kernel
from percept_models.sctrnn.batches import Randomness, Strata, draw_randomness, stratify, take_block
from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.gradient import add_gradient, prior_gradient
from percept_models.sctrnn.network import STEPS, Constants, Network, Stacked, initial_network, stack, unstack
from percept_models.sctrnn.recipes import FAST, PAPER, Recipe

__all__ = ["FAST", "PAPER", "Fit", "Recipe", "Training", "group_width"]

CURVE_POINTS = 100
CHUNK_WORK = 4e8
"""Trials times weights in a chunk: half a second of one core."""


class Fit(NamedTuple):
    """A trained network, with its training NLL averaged over the stretch that ends at each `step`."""

    network: Network
    step: NDArray[np.int64]
    loss: NDArray[np.float64]
    diverged: bool
    """A value is not finite, or the NLL ended more than 1 above the untrained network's."""


class State(NamedTuple):
    """Between chunks, every array has networks first."""

    network: Stacked
    moments: Any
    curve: Float[Array, " point"]
    """The summed NLL of each stretch of steps."""
    first_loss: Float[Array, ""]


class Chunk(NamedTuple):
    first: int
    last: int
    steps: int
    """Of the whole training."""
    rate: float


def group_width() -> int:
    """How many networks one `Training` should hold on this device."""
    return 1 if jax.default_backend() == "cpu" else 64


def _train(name: str, strata: Strata, constants: Constants, chunk: Chunk, state: State, random: Randomness) -> State:
    terms = (STEPS - 1) * strata.size.sum().astype(jnp.float32)

    def take_step(step: Array, state: State) -> State:
        def add_block(block: Array, totals: tuple[Array, Stacked]) -> tuple[Array, Stacked]:
            trials, weight, noise = take_block(strata, random, step, block)
            loss, gradient = add_gradient(totals[1], state.network, *trials, weight, noise, constants)
            return totals[0] + loss, gradient

        prior = Stacked(jnp.zeros_like(state.network.weights), prior_gradient(state.network.initial_states))
        loss, gradient = jax.lax.fori_loop(0, strata.blocks, add_block, (jnp.float32(0), prior))
        if name == "paper":
            network, moments = recipes.paper_step(state.network, state.moments, gradient, step, chunk.rate)
        else:
            gradient = Stacked._make(part / terms for part in gradient)
            network, moments = recipes.fast_step(state.network, state.moments, gradient, step, chunk.steps, chunk.rate)
        curve = state.curve.at[step * jnp.minimum(CURVE_POINTS, chunk.steps) // chunk.steps].add(loss / terms)
        return State(network, moments, curve, jnp.where(step == 0, loss / terms, state.first_loss))

    return jax.lax.fori_loop(chunk.first, chunk.last, take_step, state)


@partial(kernel, static_argnums=0)
def _train_group(
    name: str, strata: Strata, constants: Constants, chunk: Chunk, state: State, random: Randomness
) -> State:
    train = partial(_train, name, strata, constants, chunk)
    if len(state.curve) > 1:
        return jax.vmap(train)(state, random)
    # Even a batch of one would turn the products into slower, batched ones.
    alone = train(*jax.tree.map(lambda values: values[0], (state, random)))
    return jax.tree.map(lambda values: values[None], alone)


@dataclass(frozen=True)
class Training:
    """Train one network per identity: `start`, `advance` for each of `chunks`, then `finish`.

    Give it at most `group_width()` identities. A network depends only on the seed and its own identity.
    """

    trials: Trials
    cells: int
    seed: int
    identities: tuple[tuple[int, ...], ...]
    recipe: Recipe = FAST
    units: int = 25
    constants: Constants = Constants()  # noqa: RUF009

    @property
    def steps(self) -> int:
        return self.recipe.steps or recipes.suitable_steps(len(self.trials.cell), self.cells)

    @property
    def chunks(self) -> int:
        return -(-self.steps // self._chunk_steps)

    def start(self) -> State:
        def one(identity: tuple[int, ...]) -> State:
            network = stack(initial_network(self._generator(identity, 0), self.units, self.cells))
            moments = recipes.start_optimiser(self.recipe.name, network)
            return State(network, moments, np.zeros(CURVE_POINTS, np.float32), np.float32(0))

        return self._for_group(one)

    def advance(self, state: State, chunk: int) -> State:
        first = chunk * self._chunk_steps
        span = Chunk(first, min(first + self._chunk_steps, self.steps), self.steps, float(self.recipe.rate))
        random = self._for_group(
            lambda identity: draw_randomness(
                self._generator(identity, 1), self._generator(identity, 2 + first), self._block
            )
        )
        constants = Constants._make(map(float, self.constants))
        return jax.device_get(_train_group(self.recipe.name, self._strata, constants, span, state, random))

    def finish(self, state: State) -> list[Fit]:
        points = min(CURVE_POINTS, self.steps)
        ends = -(-np.arange(1, points + 1) * self.steps // points)
        fits = []
        for member in range(len(self.identities)):
            network = unstack(Stacked._make(values[member] for values in state.network))
            loss = state.curve[member, :points] / np.diff(ends, prepend=0)
            sound = all(np.isfinite(values).all() for values in network) and loss[-1] < state.first_loss[member] + 1
            fits.append(Fit(network, ends, loss, diverged=not sound))
        return fits

    @property
    def _batch(self) -> int:
        return min(self.recipe.batch or len(self.trials.cell), len(self.trials.cell))

    @property
    def _block(self) -> int:
        """Trials that go through the network at once. On a CPU, their activations should stay in the cache."""
        if self._batch <= 256:
            return 128
        return 320 if group_width() == 1 else 2048

    @property
    def _chunk_steps(self) -> int:
        weights = (max(self.units, 25) + 2) ** 2
        return max(1, int(CHUNK_WORK / (weights * (self._batch + 64 + self.cells / 10))))

    @cached_property
    def _strata(self) -> Strata:
        return stratify(self.trials, self._batch, self._block)

    def _generator(self, identity: tuple[int, ...], stream: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(*identity, stream, len(identity))))

    def _for_group(self, make: Any) -> Any:
        """Stack what `make` gives for each identity. A short group is filled up, to keep the rounding the same."""
        members = [make(identity) for identity in self.identities]
        members += members[-1:] * (group_width() - len(members))
        return jax.tree.map(lambda *values: np.stack(values), *members)
