"""The two ways to train: the paper's, and a fast one that fits as well."""

from typing import Literal, NamedTuple

import numpy as np
import optax
from numpy.typing import NDArray

from percept_models.sctrnn.gradient import connected
from percept_models.sctrnn.network import Stacked
from percept_models.sctrnn.regression import Trials
from percept_models.sctrnn.soap import scale_by_soap


class Recipe(NamedTuple):
    """How to train. `batch` is None for the whole data set; `steps` is None to suit the data."""

    name: Literal["paper", "fast"]
    steps: int | None
    rate: float
    batch: int | None


PAPER = Recipe("paper", steps=15_000, rate=0.001, batch=None)
FAST = Recipe("fast", steps=None, rate=0.006, batch=128)

WARM_UP = 0.03
COOL_DOWN = 0.6
"""The shares of the steps over which the fast recipe's rate rises from zero and falls to zero."""
LONGEST_GRADIENT = 50.0
"""Catches only spikes. Routine clipping would discount the large errors, and bias the cells' slopes."""
END_WEIGHT = 8.0
"""The ramp's end is the response, but only one step of 21. Counting it more takes a third off the indices' RMSE."""
STATE_RATE = 1.3
STATE_DECAY = 0.3


def suitable_steps(trials: Trials, units: int) -> int:
    """The fast recipe's steps: 2,000 for a study like the paper's. The number of trials does not matter."""
    sizes = np.unique_counts(trials.cell).counts
    small_network = np.clip(25 / units, 0.4, 4) ** 0.5
    many_cells = max(1, len(sizes) / 75) ** 0.5
    uneven_cells = np.clip(sizes.mean() / (2 * np.median(sizes)), 1, 9) ** 0.5
    narrow_stimuli = 0.12 / np.clip(np.std(trials.stimulus, dtype=float), 0.04, 0.12)
    return 100 * round(20 * min(8, small_network * many_cells * uneven_cells * narrow_stimuli))


def rates(recipe: Recipe, step: NDArray[np.integer], steps: int) -> NDArray[np.float32]:
    done = (step + 0.5) / steps
    shape = np.clip(np.minimum(done / WARM_UP, (1 - done) / COOL_DOWN), 0, 1)
    return np.float32(recipe.rate) * (np.ones_like(shape) if recipe.name == "paper" else shape).astype(np.float32)


def optimiser(name: str) -> optax.GradientTransformation:
    """Gives the way uphill, which `rates` then scale. The paper's takes the summed loss, and the fast one the mean."""
    if name == "paper":
        return optax.scale_by_adam()

    def adjust(uphill: Stacked, network: Stacked) -> Stacked:
        weights = connected(len(network.weights)) * uphill.weights  # SOAP's rotation spills into absent weights.
        return Stacked(weights, STATE_RATE * (uphill.initial_states + STATE_DECAY * network.initial_states))

    # The initial states have a row for each cell, which are too many to rotate.
    soap = scale_by_soap(rotate_rows=(True, False))
    return optax.chain(optax.clip_by_global_norm(LONGEST_GRADIENT), soap, optax.stateless(adjust))
