"""SOAP: Adam in the eigenbases of a gradient matrix's row and column covariances. Optax does not have it."""

from collections.abc import Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jaxtyping import Array, Float

from percept_models.compiler import matmul
from percept_models.sctrnn.network import AnyArray

MOMENTUM = 0.93
MEMORY = 0.99
"""The decay of the squared gradients and of the covariances."""
REFRESH = 20
"""Steps between eigendecompositions. Before that, they come at each power of two."""


class Axes(NamedTuple):
    covariance: Float[AnyArray, "n n"]
    basis: Float[AnyArray, "n n"]


class Moments(NamedTuple):
    momentum: Float[AnyArray, "row column"]
    squares: Float[AnyArray, "row column"]
    """In the rotated coordinates."""
    rows: Axes | None
    columns: Axes


class SoapState(NamedTuple):
    count: AnyArray  # type: ignore[assignment]  # Optax's name for it hides the tuple's method.
    moments: list[Moments]


def scale_by_soap(rotate_rows: Sequence[bool]) -> optax.GradientTransformation:
    """For parameters that are matrices. `rotate_rows` says, for each in turn, whether its rows are rotated too."""

    def init(parameters: optax.Params) -> SoapState:
        matrices = zip(jax.tree.leaves(parameters), rotate_rows, strict=True)
        return SoapState(np.zeros((), np.int32), [_start(matrix.shape, rotate) for matrix, rotate in matrices])

    def update(gradients: optax.Updates, state: SoapState, _: object = None) -> tuple[optax.Updates, SoapState]:
        matrices, structure = jax.tree.flatten(gradients)
        uphill, moments = zip(*map(_direction, matrices, state.moments), strict=True)
        count = state.count + 1
        is_due = (count % REFRESH == 0) | ((count < REFRESH) & (count & (count - 1) == 0))
        turned = jax.lax.cond(is_due, lambda: list(map(_refresh, moments)), lambda: list(moments))
        return jax.tree.unflatten(structure, uphill), SoapState(count, turned)

    return optax.GradientTransformation(init, update)


def _start(shape: tuple[int, ...], rotate_rows: bool) -> Moments:
    def axes(size: int) -> Axes:
        return Axes(np.zeros((size, size), np.float32), np.eye(size, dtype=np.float32))

    zeros = np.zeros(shape, np.float32)
    return Moments(zeros, zeros, axes(shape[0]) if rotate_rows else None, axes(shape[1]))


def _direction(gradient: Array, moments: Moments) -> tuple[Array, Moments]:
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


def _refresh(moments: Moments) -> Moments:
    """Turn to the current eigenvectors. They are sorted by eigenvalue, so `squares` stays roughly right."""

    def turn(axes: Axes) -> Axes:
        return axes._replace(basis=jnp.linalg.eigh(axes.covariance)[1])

    return moments._replace(rows=moments.rows and turn(moments.rows), columns=turn(moments.columns))
