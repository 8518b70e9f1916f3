"""Train networks in chunks of about a second."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import NDArray

from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.network import (
    STEPS,
    Constants,
    Network,
    initial_network,
    negative_log_likelihood,
    ramp,
    unroll,
)

CURVE_POINTS = 100


class Recipe(NamedTuple):
    """How to train. `batch` is None for the whole data set; `steps` is None to suit the data."""

    name: Literal["paper", "fast"]
    steps: int | None
    rate: float
    batch: int | None


PAPER = Recipe("paper", steps=15_000, rate=0.001, batch=None)
FAST = Recipe("fast", steps=None, rate=0.005, batch=128)


class Fit(NamedTuple):
    """A trained network, with its training NLL averaged over the stretch that ends at each `step`."""

    network: Network
    step: NDArray[np.int64]
    loss: NDArray[np.float64]
    diverged: bool


def group_width() -> int:
    """How many networks one `Training` should hold on this device."""
    return 1 if jax.default_backend() == "cpu" else 64


def _optimiser(name: str, rate: Any, steps: Any) -> Any:
    if name == "paper":
        return optax.adam(rate)

    def schedule(step: Any) -> Any:
        return rate * jnp.minimum(20 * (step + 1) / steps, 0.5 + 0.5 * jnp.cos(jnp.pi * step / steps))

    dimensions = Network._make([None, optax.contrib.MuonDimensionNumbers()] + [None] * 6)
    return optax.chain(
        optax.clip_by_global_norm(1), optax.contrib.muon(schedule, muon_weight_dimension_numbers=dimensions)
    )


@partial(jax.jit, static_argnums=(0, 1))
def _advance(name, batch, state, key, trials, constants, rate, steps, first, last):  # type: ignore[no-untyped-def]
    def loss(network: Network, block: Trials, noise: jax.Array) -> jax.Array:
        mean, variance, _, _ = unroll(network, block.cell, block.stimulus, noise, constants)
        return negative_log_likelihood(mean[:, :-1], variance[:, :-1], ramp(block.response)[:, 1:]).mean()

    def step(index: Any, state: Any) -> Any:
        network, moments, curve = state
        row_key, noise_key = jax.random.split(jax.random.fold_in(key, index))
        block = trials
        if batch:
            rows = jax.random.randint(row_key, (batch,), 0, len(trials.cell))
            block = Trials._make(column[rows] for column in trials)
        noise = jax.random.normal(noise_key, (len(block.cell), STEPS))
        value, gradient = jax.value_and_grad(loss)(network, block, noise)
        updates, moments = _optimiser(name, rate, steps).update(gradient, moments, network)
        point = index * jnp.minimum(CURVE_POINTS, steps) // steps
        return optax.apply_updates(network, updates), moments, curve.at[point].add(value)

    return jax.lax.fori_loop(first, last, step, state)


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
        return self.recipe.steps or 4000

    @property
    def chunks(self) -> int:
        return -(-self.steps // self._chunk_steps)

    @property
    def _chunk_steps(self) -> int:
        return max(1, 200_000 // (self.recipe.batch or len(self.trials.cell)))

    def start(self) -> Any:
        networks = [
            initial_network(np.random.default_rng([self.seed, *identity]), self.units, self.cells)
            for identity in self.identities
        ]
        optimiser = _optimiser(self.recipe.name, self.recipe.rate, self.steps)
        return [(each, optimiser.init(each), np.zeros(CURVE_POINTS, np.float32)) for each in networks]

    def advance(self, state: Any, chunk: int) -> Any:
        name, _, rate, batch = self.recipe
        span = chunk * self._chunk_steps, min((chunk + 1) * self._chunk_steps, self.steps)
        keys = [
            np.random.SeedSequence(self.seed, spawn_key=each).generate_state(2) for each in self.identities
        ]
        return [
            _advance(name, batch, each, key, self.trials, self.constants, rate, self.steps, *span)
            for each, key in zip(state, keys, strict=True)
        ]

    def finish(self, state: Any) -> list[Fit]:
        counts = np.bincount(np.arange(self.steps) * min(CURVE_POINTS, self.steps) // self.steps)
        fits = []
        for network, _, curve in jax.device_get(state):
            finite = all(np.isfinite(values).all() for values in (*network, curve))
            fits.append(Fit(network, np.cumsum(counts), curve[: len(counts)] / counts, not finite))
        return fits
