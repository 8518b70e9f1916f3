"""SOAP: Adam in the eigenbases of a gradient matrix's row and column covariances. Optax does not have it."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from percept_models.sctrnn.arithmetic import AnyArray, matmul

MOMENTUM = 0.93
MEMORY = 0.99
"""The decay of the squared gradients and of the covariances."""


class Axes(NamedTuple):
    covariance: Float[AnyArray, "n n"]
    basis: Float[AnyArray, "n n"]


class Moments(NamedTuple):
    momentum: Float[AnyArray, "row column"]
    squares: Float[AnyArray, "row column"]
    """In the rotated coordinates."""
    rows: Axes | None
    columns: Axes


def start(shape: tuple[int, ...], rotate_rows: bool) -> Moments:
    def axes(size: int) -> Axes:
        return Axes(np.zeros((size, size), np.float32), np.eye(size, dtype=np.float32))

    zeros = np.zeros(shape, np.float32)
    return Moments(zeros, zeros, axes(shape[0]) if rotate_rows else None, axes(shape[1]))


def direction(gradient: Array, moments: Moments) -> tuple[Array, Moments]:
    """The way uphill, with entries of about 1 or less. It lacks Adam's bias correction, so warm the rate up."""
    momentum, squares, rows, columns = moments

    def rotate(matrix: AnyArray) -> Array:
        return matmul(matmul(rows.basis.T, matrix) if rows else matrix, columns.basis)

    def observe(axes: Axes, vectors: Array) -> Axes:
        return axes._replace(covariance=MEMORY * axes.covariance + matmul(vectors, vectors.T))

    momentum += (1 - MOMENTUM) * (gradient - momentum)
    squares += (1 - MEMORY) * (rotate(gradient) ** 2 - squares)
    nesterov = MOMENTUM * momentum + (1 - MOMENTUM) * gradient
    uphill = matmul(rotate(nesterov) / jnp.sqrt(squares + 1e-18), columns.basis.T)
    if rows:
        uphill, rows = matmul(rows.basis, uphill), observe(rows, gradient)
    return uphill, Moments(momentum, squares, rows, observe(columns, gradient.T))


def refresh(moments: Moments) -> Moments:
    """Turn to the current eigenvectors. They are sorted by eigenvalue, so `squares` stays roughly right."""

    def turn(axes: Axes) -> Axes:
        return axes._replace(basis=jnp.linalg.eigh(axes.covariance)[1])

    return moments._replace(rows=moments.rows and turn(moments.rows), columns=turn(moments.columns))
