"""Simulated studies with a known H, analysed as a real one would be. Needs no JAX."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.sctrnn.curves import interpolation, slope_weights
from percept_models.sctrnn.matching import Match, Side, match
from percept_models.sctrnn.regression import Floats, Trials, cell_means, residual_sd
from percept_models.statistics.comparisons import choose_design

Numbers = NDArray[np.integer]
TRIALS_AT_ONCE = 100_000


class Population(NamedTuple):
    """The reference cells that studies are drawn from. Trials are sorted by cell, and each cell is one person."""

    stimulus: Floats
    shares: Floats
    """Of each knot in each trial."""
    counts: Numbers
    slope_weights: Floats
    squares: Floats
    """Each person's sum of squared deviations of the stimulus."""
    residual_sd: Floats

    @classmethod
    def of(cls, trials: Trials, knots: Floats) -> "Population":
        cell, stimulus = trials.cell, np.asarray(trials.stimulus, float)
        squares = np.bincount(cell) * cell_means(cell, (stimulus - cell_means(cell, stimulus)[cell]) ** 2)
        shares, weights = interpolation(knots[cell], stimulus), slope_weights(trials, knots)
        return cls(stimulus, shares, np.bincount(cell), weights, squares, residual_sd(trials))


class StudySize(NamedTuple):
    """Subjects and trials are drawn with replacement. None keeps the population's own."""

    subjects: int | None = None
    trials: int | None = None
    paired: bool = True
    """Otherwise there are two groups of that many subjects."""


def _draw_trials(
    population: Population, who: Numbers, trials: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """The slope weights and the squares of new trials for each of `who`."""
    first, counts = (population.counts.cumsum() - population.counts)[who, None], population.counts[who, None]
    rows = first + (random.random((len(who), trials)) * counts).astype(int)
    stimulus = population.stimulus.take(rows)
    centred = stimulus - stimulus.mean(-1, keepdims=True)
    squares = np.vecdot(centred, centred)
    weights = (centred[:, None] @ population.shares.take(rows, 0))[:, 0]
    has_slope = np.ptp(stimulus, axis=-1) > 0
    weights /= np.where(has_slope, squares, 1)[:, None]
    if not has_slope.all():
        weights[~has_slope], squares[~has_slope] = _draw_trials(population, who[~has_slope], trials, random)
    return weights, squares


def simulate_studies(
    population: Population,
    h: Floats,
    curves: Floats,
    weaker: bool,
    size: StudySize,
    studies: int,
    random: np.random.Generator,
) -> Match:
    """Each subject responds at H = 1 and at the true H, or half of them at each.

    `curves` is people by H by knots: first the swept `h`, which descends from 1, then the true H. For a `weaker`
    prior, the true H is the reciprocal of that last one, which then belongs to the reference.
    """
    own = len(population.counts)
    people = (size.subjects or own) * (1 if size.paired else 2)
    is_own = size.paired and size.subjects is None
    who = np.tile(np.arange(own), (studies, 1)) if is_own else random.integers(own, size=(studies, people))
    if size.trials:
        parts = np.array_split(who.ravel(), -(-who.size * size.trials // TRIALS_AT_ONCE))
        drawn = zip(*(_draw_trials(population, part, size.trials, random) for part in parts), strict=True)
        weights, squares = (np.concatenate(each).reshape(*who.shape, *each[0].shape[1:]) for each in drawn)
        index = 1 - np.einsum("sphk,spk->shp", curves[who], weights)
    else:
        squares = population.squares[who]
        index = 1 - np.einsum("phk,pk->ph", curves, population.slope_weights)[who].swapaxes(1, 2)
    at_one, at_true_h, delta = index[:, 0], index[:, -1], index[:, :-1] - index[:, :1]
    # Independent Gaussian noise on each response adds noise of exactly this SD to a subject's index.
    error = population.residual_sd[who] / np.sqrt(squares)
    reference, other = random.normal([at_true_h, at_one] if weaker else [at_one, at_true_h], error)
    in_reference = np.arange(people) < (people if size.paired else people // 2)
    design = choose_design(in_reference if size.paired else ~in_reference, in_reference)
    return match(h, Side(reference, delta), Side(other, delta), design)
