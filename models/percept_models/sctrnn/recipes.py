"""The two ways to train: the paper's, and a fast one that fits as well."""

from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from percept_models.sctrnn import soap
from percept_models.sctrnn.gradient import connected
from percept_models.sctrnn.network import Stacked


class Recipe(NamedTuple):
    """How to train. `batch` is None for the whole data set; `steps` is None to suit the data."""

    name: Literal["paper", "fast"]
    steps: int | None
    rate: float
    batch: int | None


PAPER = Recipe("paper", steps=15_000, rate=0.001, batch=None)
FAST = Recipe("fast", steps=None, rate=0.005, batch=128)

WARM_UP = 0.04
COOL_DOWN = 0.7
LONGEST_GRADIENT = 15.0
STATE_RATE = 2.0
STATE_DECAY = 0.2
WEIGHT_DECAY = 0.01


def suitable_steps(trials: int, cells: int) -> int:
    return 4000


def start_optimiser(name: str, network: Stacked) -> Any:
    if name == "paper":
        return tuple(jax.tree.map(np.zeros_like, network) for _ in range(2))
    return soap.start(network.weights.shape, True), soap.start(network.initial_states.shape, False)


def paper_step(network: Stacked, moments: Any, gradient: Stacked, step: Array, rate: Array) -> tuple[Stacked, Any]:
    import optax  # Slow to import, and only this recipe needs it.

    uphill, state = optax.scale_by_adam().update(gradient, optax.ScaleByAdamState(step, *moments))
    return optax.tree.add_scale(network, -rate, uphill), (state.mu, state.nu)


def fast_step(
    network: Stacked, moments: Any, gradient: Stacked, step: Array, steps: Array, rate: Array
) -> tuple[Stacked, Any]:
    length = jnp.sqrt(sum((part**2).sum() for part in gradient))
    clip = LONGEST_GRADIENT / jnp.maximum(length, LONGEST_GRADIENT)
    (weights, states), moments = zip(
        *(soap.direction(clip * part, each, step) for part, each in zip(gradient, moments, strict=True)), strict=True
    )
    due = (step % soap.REFRESH == 0) | (step < 10)
    moments = jax.lax.cond(due, lambda: tuple(map(soap.refresh, moments)), lambda: moments)
    done = (step + 0.5) / steps
    rate *= jnp.minimum(1, jnp.minimum(done / WARM_UP, (1 - done) / COOL_DOWN))
    return Stacked(
        network.weights - rate * (connected(len(weights)) * weights + WEIGHT_DECAY * network.weights),
        network.initial_states - STATE_RATE * rate * (states + STATE_DECAY * network.initial_states),
    ), moments
