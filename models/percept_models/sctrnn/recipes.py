"""The two ways to train: the paper's, and a fast one that fits as well."""

from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array
from numpy.typing import NDArray

from percept_models.sctrnn import soap
from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.gradient import connected
from percept_models.sctrnn.network import Stacked


class Recipe(NamedTuple):
    """How to train. `batch` is None for the whole data set; `steps` is None to suit the data."""

    name: Literal["paper", "fast"]
    steps: int | None
    rate: float
    batch: int | None


PAPER = Recipe("paper", steps=15_000, rate=0.001, batch=None)
FAST = Recipe("fast", steps=None, rate=0.0055, batch=128)

WARM_UP = 0.03
COOL_DOWN = 0.6
"""The shares of the steps over which the fast recipe's rate rises from zero and falls to zero."""
LONGEST_GRADIENT = 50.0
"""Catches only spikes. Routine clipping would discount the large errors, and bias the cells' slopes."""
STATE_RATE = 1.3
STATE_DECAY = 0.3
REFRESH = 20
"""Steps between SOAP's eigendecompositions."""

Update = tuple[Stacked, Any]


def suitable_steps(trials: Trials, units: int) -> int:
    """The fast recipe's steps: 3,500 for a study like the paper's. The number of trials does not matter."""
    sizes = np.unique_counts(trials.cell).counts
    small_network = np.clip(25 / units, 0.4, 4) ** 0.5
    many_cells = max(1, len(sizes) / 200) ** 0.5
    uneven_cells = np.clip(sizes.mean() / (2 * np.median(sizes)), 1, 9) ** 0.5
    narrow_stimuli = 0.1 / np.clip(np.std(trials.stimulus, dtype=float), 0.033, 0.1)
    return 100 * round(35 * min(8, small_network * many_cells * uneven_cells * narrow_stimuli))


def rates(recipe: Recipe, step: NDArray[np.integer], steps: int) -> NDArray[np.float32]:
    done = (step + 0.5) / steps
    shape = np.clip(np.minimum(done / WARM_UP, (1 - done) / COOL_DOWN), 0, 1)
    return np.float32(recipe.rate) * (np.ones_like(shape) if recipe.name == "paper" else shape).astype(np.float32)


def start_optimiser(name: str, network: Stacked) -> Any:
    if name == "paper":
        return tuple(jax.tree.map(np.zeros_like, network) for _ in range(2))
    return soap.start(network.weights.shape, True), soap.start(network.initial_states.shape, False)


def paper_step(network: Stacked, moments: Any, gradient: Stacked, rate: Array, step: Array) -> Update:
    """`gradient` is of the summed loss."""
    import optax  # Slow to import, and only this recipe needs it.

    uphill, state = optax.scale_by_adam().update(gradient, optax.ScaleByAdamState(step, *moments))
    return optax.tree.add_scale(network, -rate, uphill), (state.mu, state.nu)


def fast_step(network: Stacked, moments: Any, gradient: Stacked, rate: Array) -> Update:
    """`gradient` is of the mean loss."""
    length = jnp.sqrt(sum((part**2).sum() for part in gradient))
    clip = LONGEST_GRADIENT / jnp.maximum(length, LONGEST_GRADIENT)
    weights, weight_moments = soap.direction(clip * gradient.weights, moments[0])
    states, state_moments = soap.direction(clip * gradient.initial_states, moments[1])
    moved = Stacked(
        network.weights - rate * connected(len(weights)) * weights,
        network.initial_states - rate * STATE_RATE * (states + STATE_DECAY * network.initial_states),
    )
    return moved, (weight_moments, state_moments)
