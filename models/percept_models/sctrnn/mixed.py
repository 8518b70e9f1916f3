"""The paper's likelihood-ratio tests between linear mixed models. They serve only to reproduce the paper.

Every design in the paper is a complete table: units (subjects, or networks) by columns, with the columns in two
groups. The covariance of such a table has at most four distinct eigenvalues, so its likelihood depends on a few sums
of squares and is maximised at the same cost at any size.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

Floats = NDArray[np.float64]

ITERATIONS = 500
TOLERANCE = 1e-11


class Test(NamedTuple):
    """`chi_square` and `p` are NaN where the likelihood has no maximum, or it was not reached."""

    chi_square: Floats
    p: Floats
    singular: NDArray[np.bool_]
    """A random intercept's variance was estimated as zero. The test stands."""


def _one_intercept(within: Floats, between: Floats, levels: int, size: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The least deviance, up to a constant, with one random factor; and whether that factor's variance is zero."""
    residual, level = within / (size - levels), between / levels
    singular = level <= residual
    apart = (size - levels) * np.log(residual) + levels * np.log(level)
    return np.where(singular, size * np.log((within + between) / size), apart), singular


def _two_intercepts(squares: Floats, rows: int, columns: int) -> Floats:
    """The least deviance with both variances positive, from the residual, row and column sums of squares.

    This iterates the likelihood equations. Where they lead to a zero variance, the result is that of some
    admissible point, which a model with one intercept beats. It is NaN if they have not settled.
    """
    freedom = np.array([(rows - 1) * (columns - 1), rows - 1, columns - 1])
    sign = np.array([-1, 1, 1])  # The grand mean's eigenvalue is this combination of the other three.
    eigenvalues = np.maximum(squares / freedom, squares[..., :1] / freedom[0])
    for _ in range(ITERATIONS):
        share = eigenvalues / (eigenvalues @ sign)[..., None]
        updated = squares / np.maximum(freedom + sign * share, 0.5)
        updated = np.maximum(updated, updated[..., :1])
        moving = (np.abs(updated / eigenvalues - 1) > TOLERANCE).any(-1)
        eigenvalues = updated
        if not moving.any():
            break
    deviance = (freedom * np.log(eigenvalues) + squares / eigenvalues).sum(-1) + np.log(eigenvalues @ sign)
    return np.where(moving, np.nan, deviance - rows * columns)


def _deviance(squares: Floats, rows: int, columns: int, crossed: bool) -> tuple[Floats, NDArray[np.bool_]]:
    residual, of_rows, of_columns = np.moveaxis(squares, -1, 0)
    by_rows, singular = _one_intercept(residual + of_columns, of_rows, rows, rows * columns)
    if not crossed:
        return by_rows, singular
    by_columns, _ = _one_intercept(residual + of_rows, of_columns, columns, rows * columns)
    on_edge, inside = np.minimum(by_rows, by_columns), _two_intercepts(squares, rows, columns)
    return np.minimum(on_edge, inside), on_edge <= inside


def likelihood_ratio(first: Floats, second: Floats, *, crossed: bool = False) -> Test:
    """Do the columns of `first` differ from those of `second`? Both are units by columns, after any batch axes.

    In lme4's terms this compares `y ~ group + (1 | unit)` with `y ~ 1 + (1 | unit)`, both fitted by maximum
    likelihood. With `crossed`, both also have `(1 | column)`. It needs at least two units.
    """
    table = np.concatenate([first, second], -1)
    table = table - table.mean((-2, -1), keepdims=True)
    rows, columns = table.shape[-2:]
    row_means, column_means = table.mean(-1, keepdims=True), table.mean(-2, keepdims=True)
    residual = ((table - row_means - column_means) ** 2).sum((-2, -1))
    of_rows = columns * (row_means**2).sum((-2, -1))
    groups = np.split(column_means[..., 0, :], [first.shape[-1]], -1)
    unexplained = (sum(group.shape[-1] * group.var(-1) for group in groups), columns * column_means.var((-2, -1)))
    with np.errstate(divide="ignore", invalid="ignore"):
        (full, singular), (null, _) = (
            _deviance(np.stack([residual, of_rows, rows * left], -1), rows, columns, crossed) for left in unexplained
        )
        has_noise = residual > 1e-20 * (table**2).sum((-2, -1))
        chi_square = np.where(has_noise, np.maximum(null - full, 0), np.nan)
    return Test(chi_square, chdtrc(1, chi_square), singular)
