"""The paper's second experiment: hidden states, their principal components and their pairwise distances."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from percept_models.compiler import matmul
from percept_models.sctrnn.network import STEPS, Constants, Network, unroll
from percept_models.sctrnn.regression import Floats
from percept_models.statistics.estimates import Estimate, independent_difference, jackknife

BLOCK = 512
MOST_CATEGORIES = 50
FEWEST_SHOWINGS = 5
BINS = 11


class Categories(NamedTuple):
    """Groups of trials with nearly the same stimulus."""

    centres: Floats
    member: NDArray[np.intp]
    """Each trial's category, or -1 for none."""
    binned: bool


class Components(NamedTuple):
    """A state's scores are `(state - mean) @ weights`."""

    mean: Floats
    weights: Floats
    share: Floats
    """Of the variance, for every component."""


def nearest_categories(stimulus: Floats, centres: Sequence[float] | Floats) -> Categories:
    """A trial joins the nearest centre if it is less than half their spacing away. Needs two centres."""
    ordered = np.sort(centres)
    # Rounded as the number was meant, so that trials halfway between two lengths fall as in the paper's analysis.
    reach = np.array([float(f"{gap / 2:.12g}") for gap in np.diff(ordered)])
    left = np.clip(np.searchsorted(ordered, stimulus) - 1, 0, len(reach) - 1)
    nearest = left + (ordered[left + 1] - stimulus < stimulus - ordered[left])
    return Categories(ordered, np.where(np.abs(stimulus - ordered[nearest]) < reach[left], nearest, -1), False)


def find_categories(stimulus: Floats) -> Categories:
    """Every stimulus if they are few; or else the common ones; or else, for continuous stimuli, equal-count bins."""
    values, counts = np.unique(stimulus, return_counts=True)
    for chosen in (counts > 0, 2 * counts >= counts.max()):
        if 2 <= chosen.sum() <= MOST_CATEGORIES and counts[chosen].mean() >= FEWEST_SHOWINGS:
            found = nearest_categories(stimulus, values[chosen])
            if (found.member >= 0).mean() >= 0.5:
                return found
    bins = np.clip(len(stimulus) // FEWEST_SHOWINGS, 1, BINS)
    edges = np.quantile(stimulus, np.arange(1, bins) / bins)
    member = np.unique(np.searchsorted(edges, stimulus), return_inverse=True)[1]
    return Categories(np.bincount(member, stimulus) / np.bincount(member), member, True)


def state_blocks(
    network: Network,
    cell: NDArray[np.integer],
    stimulus: NDArray[np.floating],
    constants: Constants,
    random: np.random.Generator | None,
) -> Iterator[tuple[slice, NDArray[np.float32]]]:
    """Runs of trials, and their states (trials by steps by units). With no `random`, nothing is sampled."""
    cell, stimulus = np.asarray(cell, np.int32), np.asarray(stimulus, np.float32)
    for start in range(0, len(cell), BLOCK):
        rows = np.arange(start, start + BLOCK) % len(cell)
        shape = BLOCK, STEPS
        noise = np.zeros(shape, np.float32) if random is None else random.standard_normal(shape, np.float32)
        states = np.asarray(unroll(network, cell[rows], stimulus[rows], noise, constants).state)
        yield slice(start, start + BLOCK), states[: len(cell) - start]


def summed_distance(states: NDArray[np.floating]) -> Floats:
    """The sum over all pairs of trials of the mean over units of |a - b|. States are steps by units by trials.

    Once a unit is sorted, the gap above its k lowest values is spanned by k (n - k) pairs.
    """
    trials = states.shape[-1]
    below = np.arange(1.0, trials)
    spanning = below * (trials - below)
    return np.einsum("sut,t->s", np.diff(np.sort(states)), spanning) / states.shape[1]


def _distance_to_others(values: Floats, member: NDArray[np.integer]) -> Floats:
    """Each value's summed distance to the others of its set. Rows are sorted by `member`, then by value."""
    counts = np.bincount(member)
    start, stop = (counts.cumsum() - counts)[member], counts.cumsum()[member]
    running, position = np.pad(values.cumsum(-1), ((0, 0), (1, 0))), np.arange(len(member))
    below, above = running[:, :-1] - running[:, start], running[:, stop] - running[:, :-1]
    return (position - start) * values - below + above - (stop - position) * values


def distance_by_person(states: NDArray[np.floating], person: NDArray[np.integer], people: int) -> Floats:
    """What leaving each person out takes from one step's `summed_distance`. States are units by trials."""
    order = np.argsort(states)
    values, owner = np.take_along_axis(states, order, -1).astype(float), person[order]
    to_all = np.bincount(owner.ravel(), _distance_to_others(values, np.zeros_like(person)).ravel(), people)
    small = owner.astype(np.min_scalar_type(people))  # NumPy sorts 16 bits in linear time.
    by_person, member = np.take_along_axis(values, np.argsort(small, kind="stable"), -1), np.sort(person)
    to_own = np.bincount(member, _distance_to_others(by_person, member).sum(0), people)
    # A pair of a person's own trials was counted from both ends.
    return (to_all - to_own / 2) / len(states)


class Distances(NamedTuple):
    """One condition's summed distance and its number of pairs, and the part of each that involves each person."""

    summed: float
    pairs: float
    summed_by_person: Floats
    pairs_by_person: Floats

    def leaving_out(self, people: NDArray[np.bool_]) -> Floats:
        pairs = self.pairs - self.pairs_by_person[people]
        return (self.summed - self.summed_by_person[people]) / np.where(pairs > 0, pairs, np.nan)


def distance_difference(first: Distances, second: Distances) -> Estimate:
    """The difference in mean distance, with the jackknife over people: networks only repeat the people's noise."""
    in_first, in_second = first.pairs_by_person > 0, second.pairs_by_person > 0
    one, other = first.summed / first.pairs, second.summed / second.pairs
    if (in_first & in_second).any():
        everybody = in_first | in_second
        return jackknife(one - other, first.leaving_out(everybody) - second.leaving_out(everybody))
    return independent_difference(
        jackknife(one, first.leaving_out(in_first)), jackknife(other, second.leaving_out(in_second))
    )


@jax.jit
def _scatter(centred: NDArray[np.float32]) -> jax.Array:
    return matmul(centred.T, centred)


def moments(states: NDArray[np.floating]) -> Floats:
    """The products of (1, *units) with itself, summed over all other axes. Those of several sets add up."""
    rows = states.reshape(-1, states.shape[-1])
    mean = np.einsum("ru->u", rows, dtype=float) / len(rows)
    # Centred, so that single precision is enough; padded to whole blocks, so that it is compiled once.
    centred = np.zeros((len(rows) + -len(rows) % (BLOCK * STEPS), len(mean)), np.float32)
    np.subtract(rows, mean.astype(np.float32), out=centred[: len(rows)])
    summed = len(rows) * np.outer([1, *mean], [1, *mean])
    summed[1:, 1:] += np.asarray(_scatter(centred))
    return summed


def principal_components(summed: Floats) -> Components:
    """The first two components of the standardised units, from their `moments`."""
    mean = summed[0, 1:] / summed[0, 0]
    covariance = summed[1:, 1:] / summed[0, 0] - np.outer(mean, mean)
    sd = np.sqrt(np.maximum(np.diag(covariance), 0))
    sd[sd < 1e-7] = np.inf  # A constant unit has no part in any component.
    variances, vectors = np.linalg.eigh(covariance / np.outer(sd, sd))
    variances, leading = np.maximum(variances[::-1], 0), vectors[:, ::-1][:, :2]
    # An eigenvector's sign is arbitrary: make its largest loading positive.
    leading = leading * np.sign(np.take_along_axis(leading, np.abs(leading).argmax(0, keepdims=True), 0))
    return Components(mean, leading / sd[:, None], variances / variances.sum())
