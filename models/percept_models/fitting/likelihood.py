"""Maximum likelihood, for one problem written in NumPy or for many with their own derivatives."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from percept_models.fitting.ascent import Rows, Slope, Summit, ascend
from percept_models.fitting.parameters import Floats, Parameter, Space

Likelihoods = Callable[[Floats, Rows], Slope]
"""Takes parameter values, one row each for the numbered problems. Its derivatives are by those values."""

DIFFERENCE = 1e-6
"""The step of a finite difference, as a share of the search range."""


class Fit(NamedTuple):
    values: dict[str, float]
    """Of every parameter, the fixed ones too."""
    log_likelihood: float
    at_bound: tuple[str, ...]
    converged: bool


def climb(
    likelihoods: Likelihoods, space: Space, problems: Rows, start: Floats, low: Floats, high: Floats, tolerance: float
) -> Summit:
    """Ascends each of `problems` from its row of `start`, on the search's scale."""

    def slope(position: Floats, rows: Rows) -> Slope:
        value, gradient, information = likelihoods(space.from_search(position), problems[rows])
        stretch = space.stretch(position)
        return Slope(value, gradient * stretch, information * stretch[:, :, None] * stretch[:, None])

    return ascend(slope, start, low, high, tolerance)


def maximize_each(
    likelihoods: Likelihoods, space: Space, count: int, tolerance: float = 1e-7, starts: Floats | None = None
) -> Summit:
    """The best summit for each of `count` problems, from `starts` or else from those that the parameters declare."""
    starts = space.starts if starts is None else starts
    problems = np.repeat(np.arange(count), len(starts))
    summits = climb(likelihoods, space, problems, np.tile(starts, (count, 1)), space.low, space.high, tolerance)
    best = summits.value.reshape(count, -1).argmax(1) + len(starts) * np.arange(count)
    return Summit._make(part[best] for part in summits)


def differences(function: Callable[[Floats], Floats], space: Space, values: Floats) -> Floats:
    """The derivatives of `function` by each free parameter, on a new last axis. It is never called out of bounds."""
    position, columns = space.to_search(values), {}
    for axis in np.flatnonzero(space.free).tolist():
        shift = DIFFERENCE * (space.high - space.low) * (np.arange(len(values)) == axis)
        below, above = space.from_search(position - shift), space.from_search(position + shift)
        columns[axis] = (function(above) - function(below)) / (above - below)[axis]
    zero = np.zeros_like(next(iter(columns.values())) if columns else function(values))
    return np.stack([columns.get(axis, zero) for axis in range(len(values))], -1)


def maximize(
    log_likelihood: Callable[[dict[str, float]], ArrayLike],
    parameters: Mapping[str, Parameter],
    fixed: Mapping[str, float] | None = None,
) -> Fit:
    """Fits one model. `log_likelihood` takes the values by name, and returns one term per observation.

    >>> data = np.array([1.0, 2.0, 6.0])
    >>> fit = maximize(lambda p: -((data - p["mean"]) ** 2) / 2, {"mean": Parameter(-10, 10, start=0)})
    >>> round(fit.values["mean"], 3)
    3.0
    """
    space = Space(parameters, fixed)

    def terms(values: Floats) -> Floats:
        return np.ravel(log_likelihood(dict(zip(parameters, values.tolist(), strict=True))))

    def likelihoods(values: Floats, _: Rows) -> Slope:
        scores = np.array([differences(terms, space, row) for row in values])
        return Slope(np.array([terms(row).sum() for row in values]), scores.sum(1), scores.mT @ scores)

    with np.errstate(all="ignore"):  # The ascent turns back from a likelihood that is not finite.
        position, value, _, converged = (part[0] for part in maximize_each(likelihoods, space, 1))
    at_bound = space.at_bound(space.from_search(position))
    names = tuple(name for name, flag in zip(parameters, at_bound, strict=True) if flag)
    return Fit(space.named(position), float(value), names, bool(converged))
