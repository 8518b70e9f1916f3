"""Train networks: in one call, or in chunks of about a second."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import NamedTuple, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float
from numpy.typing import NDArray

from percept_models.compiler import network_kernel
from percept_models.sctrnn import recipes
from percept_models.sctrnn.batches import Randomness, Strata, draw_randomness, stratify, take_block
from percept_models.sctrnn.gradient import add_gradient, prior_gradient
from percept_models.sctrnn.network import STEPS, AnyArray, Constants, Network, Stacked, initial_network, stack, unstack
from percept_models.sctrnn.recipes import FAST, PAPER, Recipe
from percept_models.sctrnn.regression import Trials

__all__ = ["FAST", "PAPER", "Fit", "Recipe", "Training", "group_width", "train"]

CURVE_POINTS = 100
LONGEST_CHUNK = 4096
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
    """Every array has networks first."""

    network: Stacked
    moments: optax.OptState
    curve: NDArray[np.float64]
    """The NLL summed over each stretch of steps."""
    first_loss: NDArray[np.float32]


class Chunk(NamedTuple):
    """`length` steps from step `first`. `rates` is padded, so that all chunks share a compiled kernel."""

    first: int
    length: int
    rates: Float[AnyArray, " step"]


Member = TypeVar("Member")
Progress = tuple[Stacked, optax.OptState, Float[Array, " step"]]
"""A network, its optimiser's moments, and the NLL at each step of the chunk."""


def group_width() -> int:
    """How many networks one `Training` should hold on this device."""
    return 1 if jax.default_backend() == "cpu" else 64


def _train(
    name: str,
    strata: Strata,
    constants: Constants,
    chunk: Chunk,
    network: Stacked,
    moments: optax.OptState,
    random: Randomness,
) -> Progress:
    terms = (STEPS - 1) * strata.size.sum().astype(jnp.float32)
    end_weight = recipes.END_WEIGHT if name == "fast" else 1.0

    def take_step(index: Array, progress: Progress) -> Progress:
        network, moments, losses = progress
        step, rate = chunk.first + index, chunk.rates[index]

        def add_block(block: Array, totals: tuple[Array, Stacked]) -> tuple[Array, Stacked]:
            trials, weight, noise = take_block(strata, random, step, block)
            loss, gradient = add_gradient(totals[1], network, *trials, weight, noise, constants, end_weight)
            return totals[0] + loss, gradient

        prior = Stacked(jnp.zeros_like(network.weights), prior_gradient(network.initial_states))
        loss, gradient = jax.lax.fori_loop(0, strata.blocks, add_block, (jnp.float32(0), prior))
        if name == "fast":
            gradient = Stacked._make(part / terms for part in gradient)
        # With a count that a group's networks share, `vmap` keeps SOAP's rare refresh a branch.
        moments = optax.tree.set(moments, count=step)
        uphill, moments = recipes.optimiser(name).update(gradient, moments, network)
        return optax.tree.add_scale(network, -rate, uphill), moments, losses.at[index].set(loss / terms)

    return jax.lax.fori_loop(0, chunk.length, take_step, (network, moments, jnp.zeros_like(chunk.rates)))


@partial(network_kernel, static_argnums=0)
def _train_group(
    name: str, shared: tuple[Strata, Constants, Chunk], own: tuple[Stacked, optax.OptState, Randomness]
) -> Progress:
    train_one = partial(_train, name, *shared)
    if len(own[0].weights) > 1:
        return jax.vmap(train_one)(*own)
    # Even a batch of one would turn the products into slower, batched ones.
    alone = train_one(*jax.tree.map(lambda values: values[0], own))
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

    @cached_property
    def steps(self) -> int:
        return self.recipe.steps or recipes.suitable_steps(self.trials, self.units)

    @property
    def chunks(self) -> int:
        return -(-self.steps // self._chunk_steps)

    def start(self) -> State:
        def one(identity: tuple[int, ...]) -> State:
            network = stack(initial_network(self._generator(identity, 0), self.units, self.cells))
            moments = recipes.optimiser(self.recipe.name).init(network)
            return State(network, moments, np.zeros(CURVE_POINTS), np.zeros((), np.float32))

        return self._for_group(one)

    def advance(self, state: State, chunk: int) -> State:
        first = chunk * self._chunk_steps
        count, step = min(self._chunk_steps, self.steps - first), first + np.arange(LONGEST_CHUNK)
        span = Chunk(first, count, recipes.rates(self.recipe, step, self.steps))
        random = self._for_group(
            lambda identity: draw_randomness(
                self._generator(identity, 1), self._generator(identity, 2 + first), self._block
            )
        )
        shared = stratify(self.trials, self._batch, self._block), self.constants.traced(self.cells), span
        progress = _train_group(self.recipe.name, shared, (state.network, state.moments, random))
        network, moments, losses = jax.device_get(progress)
        point = step[:count] * min(CURVE_POINTS, self.steps) // self.steps
        curve = state.curve + [np.bincount(point, each[:count], CURVE_POINTS) for each in losses]
        return State(network, moments, curve, state.first_loss if chunk else losses[:, 0])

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
        blocks = -(-self._batch // (512 if group_width() == 1 else 2048))
        return 32 * -(-self._batch // (32 * blocks))

    @property
    def _chunk_steps(self) -> int:
        weights = (max(self.units, 25) + 2) ** 2
        optimiser = 48 + self.cells / 4  # In trials that take as long.
        longest = LONGEST_CHUNK if group_width() == 1 else 512  # On a GPU, launches set the pace of small steps.
        return int(np.clip(CHUNK_WORK / (weights * (self._batch + optimiser)), 1, longest))

    def _generator(self, identity: tuple[int, ...], stream: int) -> np.random.Generator:
        """Stream 0 draws the start, 1 the order of the trials, and 2 + s the noise of the chunk from step s."""
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=(*identity, stream, len(identity))))

    def _for_group(self, make: Callable[[tuple[int, ...]], Member]) -> Member:
        """Stack what `make` gives for each identity. A short group is filled up, to keep the rounding the same."""
        members = [make(identity) for identity in self.identities]
        members += members[-1:] * (group_width() - len(members))
        return jax.tree.map(lambda *values: np.stack(values), *members)


def train(
    trials: Trials,
    seed: int,
    networks: int = 1,
    recipe: Recipe = FAST,
    units: int = 25,
    constants: Constants = Constants(),  # noqa: B008
) -> list[Fit]:
    """Train networks 0, 1, ... from start to finish."""
    cells, width, fits = int(trials.cell.max()) + 1, group_width(), []
    for first in range(0, networks, width):
        identities = tuple((number,) for number in range(networks)[first : first + width])
        training = Training(trials, cells, seed, identities, recipe, units, constants)
        fits += training.finish(reduce(training.advance, range(training.chunks), training.start()))
    return fits
