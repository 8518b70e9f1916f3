"""A cell's reproduction as a curve over its stimuli, so that a sweep costs the same for any number of trials.

The networks are run at a few stimuli of each range, the knots, and are interpolated between them. Needs no JAX.
"""

import numpy as np
from numpy.typing import NDArray

from percept_models.sctrnn.regression import Floats, Trials, cell_means

# With knots just inside the ends, one stray stimulus does not bend the curve for the rest.
KNOT_QUANTILES = np.array([0, *np.linspace(0.01, 0.99, 9), 1])
KNOTS = len(KNOT_QUANTILES)


def choose_knots(trials: Trials, ranges: NDArray[np.integer]) -> Floats:
    """Cells by knots, ascending. A range with few different stimuli has each as a knot, and the last one repeated."""
    knots = np.empty((ranges.max() + 1, KNOTS))
    for number in np.unique(ranges):
        stimulus = trials.stimulus[ranges[trials.cell] == number]
        chosen = np.unique(stimulus)
        if len(chosen) > KNOTS:
            chosen = np.unique(np.quantile(stimulus, KNOT_QUANTILES))
        knots[number] = np.pad(chosen, (0, KNOTS - len(chosen)), "edge")
    return knots[ranges]


def interpolation(knots: Floats, stimulus: NDArray[np.floating]) -> Floats:
    """Each knot's share in each trial's reproduction. `knots` and the result are trials by knots."""
    rows = np.arange(len(stimulus))
    upper = np.maximum((knots < stimulus[:, None]).sum(1), 1)
    share = (stimulus - knots[rows, upper - 1]) / (knots[rows, upper] - knots[rows, upper - 1])
    shares = np.zeros_like(knots)
    shares[rows, upper - 1], shares[rows, upper] = 1 - share, share
    return shares


def slope_weights(trials: Trials, knots: Floats) -> Floats:
    """Cells by knots: times a cell's curve, they sum to the least-squares slope over that cell's own trials."""
    centred = trials.stimulus - cell_means(trials.cell, trials.stimulus)[trials.cell]
    shares = interpolation(knots[trials.cell], trials.stimulus)
    products = np.column_stack([np.bincount(trials.cell, centred * share) for share in shares.T])
    return products / np.bincount(trials.cell, centred**2)[:, None]
