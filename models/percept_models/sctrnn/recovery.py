"""Simulated studies with a known H, analysed as a real one would be. Needs no JAX."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from percept_models.sctrnn.matching import Match, match

Floats = NDArray[np.float64]


class Population(NamedTuple):
    """The reference cells that studies are drawn from. Trials are sorted by subject, and subjects numbered from 0."""

    subject: NDArray[np.integer]
    stimulus: Floats
    h: Floats
    """The swept values of H_prior, ascending, with 1 among them."""
    reproduction: Floats
    """The networks' mean, as trials by `h`."""
    residual_sd: Floats
    """Per subject."""


class Design(NamedTuple):
    """Who takes part in a study, and the rows of the population that each is shown, one after another."""

    subjects: NDArray[np.integer]
    counts: NDArray[np.integer]
    rows: NDArray[np.integer]

    @property
    def starts(self) -> NDArray[np.integer]:
        return self.counts.cumsum() - self.counts


def draw_design(
    population: Population, subjects: int | None, trials: int | None, random: np.random.Generator
) -> Design:
    """Subjects and their trials are drawn with replacement. None keeps the population's own."""
    own = np.bincount(population.subject)
    who = np.arange(len(own)) if subjects is None else random.integers(len(own), size=subjects)
    first = (own.cumsum() - own)[who]
    if trials is None:
        counts = own[who]
        return Design(who, counts, np.arange(counts.sum()) + np.repeat(first - (counts.cumsum() - counts), counts))
    rows, lacks_slope = np.empty((len(who), trials), int), np.ones(len(who), bool)
    while lacks_slope.any():
        drawn = random.integers(own[who][lacks_slope, None], size=(lacks_slope.sum(), trials))
        rows[lacks_slope] = first[lacks_slope, None] + drawn
        lacks_slope = np.ptp(population.stimulus[rows], axis=1) == 0
    return Design(who, np.full(len(who), trials), rows.ravel())


class Cohort(NamedTuple):
    """A design's subjects, before any response noise."""

    swept: Floats
    """Regression indices, as subjects by swept H."""
    at_true_h: Floats
    error_sd: Floats
    """Independent Gaussian noise on each response adds noise of exactly this SD to a subject's index."""

    def take(self, subjects: NDArray[np.integer]) -> "Cohort":
        return Cohort._make(values[subjects] for values in self)


def expected_indices(population: Population, design: Design, at_true_h: Floats) -> Cohort:
    """`at_true_h` is each trial's reproduction at the true H."""
    stimulus, starts = population.stimulus[design.rows], design.starts
    centred = stimulus - np.repeat(np.add.reduceat(stimulus, starts) / design.counts, design.counts)
    spread = np.add.reduceat(centred**2, starts)
    reproductions = np.column_stack([population.reproduction[design.rows], at_true_h[design.rows]])
    index = 1 - np.add.reduceat(centred[:, None] * reproductions, starts) / spread[:, None]
    return Cohort(index[:, :-1], index[:, -1], population.residual_sd[design.subjects] / np.sqrt(spread))


def simulate_study(
    h: Floats, cohort: Cohort, random: np.random.Generator, resamples: int, paired: bool = True
) -> Match:
    """Each subject responds at H = 1 and at the true H; or, if not `paired`, half of them at each."""
    at_one = cohort.swept[:, np.searchsorted(h, 1)]
    observed = random.normal([at_one, cohort.at_true_h], cohort.error_sd)
    if not paired:
        half = len(at_one) // 2
        observed[0, half:] = observed[1, :half] = np.nan
    return match(h, cohort.swept - at_one[:, None], observed[0], observed[1], random, resamples=resamples)
