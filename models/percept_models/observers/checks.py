"""Trying a new observer to find its mistakes and the way to run it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np

from percept_models.fitting.parameters import Floats
from percept_models.observers.batch import Batch
from percept_models.observers.fitter import Fitter, spread_starts
from percept_models.observers.model import Cell, Observer
from percept_models.observers.trials import Trials

MOST_FAILING = 0.25
"""A likelihood that is not finite in a larger share of the cells is a mistake in the model, and not bad luck."""
MOST_OPERATIONS = 1000
"""More come from a Python loop over trials, which JAX would take minutes to compile."""


class EstimateError(ValueError):
    """An `estimate` function ran, but what it returned cannot be used."""


def _inner_values(observer: Observer) -> dict[str, np.float64]:
    """Near the start, but off it: a weight that starts at 0 would hide what it multiplies."""
    values = {}
    for name, parameter in observer.parameters.items():
        start, low, high = parameter.to_search([parameter.starts[0], parameter.low, parameter.high])
        values[name] = np.float64(parameter.from_search(0.9 * start + 0.1 * (0.37 * low + 0.63 * high)))
    return values


def _traces(observer: Observer, p: dict[str, np.float64], cell: Cell) -> bool:
    try:
        return len(jax.make_jaxpr(observer.estimate)(p, cell).eqns) <= MOST_OPERATIONS
    except Exception:  # It is plain Python or NumPy, or else has a mistake that a plain call will show.
        return False


def _call(estimate: Callable, p: dict[str, np.float64], cell: Cell) -> Floats:
    with np.errstate(all="ignore"):
        returned = estimate(p, cell.copy())
    try:
        numbers = np.asarray(returned)
    except ValueError:
        numbers = np.asarray(None)
    if numbers.dtype.kind not in "fiu":
        raise EstimateError(f"it must return an array of numbers, but returned {type(returned).__name__}")
    if numbers.shape != cell.stimulus.shape:
        raise EstimateError(
            f"it must return one estimate per trial, shape {cell.stimulus.shape}, but returned shape {numbers.shape}"
        )
    return numbers.astype(float)


def _differentiable(observer: Observer, p: dict[str, np.float64], cell: Cell) -> bool:
    try:
        slopes = jax.jit(jax.jacfwd(lambda at, on: jnp.asarray(observer.estimate(at, on), float)))(p, cell)
    except Exception:  # It has no derivative, or takes no padding. Finite differences need neither.
        return False
    return all(np.isfinite(slope).all() for slope in slopes.values())


def checked(observer: Observer, cell: Cell) -> Observer:
    """The observer with `sequential` and `runs` found out. Raises its own errors, or an `EstimateError`."""
    p, count = _inner_values(observer), len(cell.stimulus)
    extra = np.linspace(cell.low, 2 * cell.high - cell.low, 7)
    padded = cell._replace(stimulus=np.r_[cell.stimulus, extra], first=np.r_[cell.first, extra > np.inf])
    order = np.random.default_rng(0).permutation(count)
    shuffled = cell._replace(stimulus=cell.stimulus[order])
    with jax.enable_x64(True), jax.numpy_rank_promotion("allow"):
        traces = _traces(observer, p, cell)
        estimate = jax.jit(observer.estimate) if traces else observer.estimate
        usual = _call(estimate, p, cell)

        def same(other: Floats) -> bool:
            return np.allclose(usual, other, rtol=1e-9, atol=1e-12 * (cell.high - cell.low), equal_nan=True)

        sequential = observer.sequential or not same(_call(estimate, p, shuffled)[np.argsort(order)])
        if traces and _differentiable(observer, p, padded) and same(_call(estimate, p, padded)[:count]):
            return replace(observer, sequential=sequential, runs="batched")
    return replace(observer, sequential=sequential, runs="compiled" if traces else "plain")


def check_likelihood(fitter: Fitter, cells: Sequence[Trials]) -> None:
    """Raises an `EstimateError` if the likelihood is often not finite, or is flat in a free parameter."""
    observer, space = fitter.observer, fitter.space
    batch, moves = Batch(observer, fitter.stage, cells), ~space.free[: len(observer.parameters)]
    for number, start in enumerate(space.from_search(spread_starts(space, len(observer.parameters)))):
        value, gradient, _ = batch.slopes(np.tile(start, (len(cells), 1)), np.arange(len(cells)))
        if number == 0 and (failing := ~np.isfinite(value)).mean() > MOST_FAILING:
            _raise_where_not_finite(observer, batch.cells[int(failing.argmax())])
        moves |= (np.abs(gradient[:, : len(moves)]) > 0).any(0)
        if moves.all():
            return
    raise EstimateError(
        f"the estimates do not change smoothly with `{list(observer.parameters)[moves.argmin()]}`, so it cannot be "
        "fitted. If it sets a step, use a steep sigmoid instead. Otherwise remove it, or give it a value in `fixed`"
    )


def _raise_where_not_finite(observer: Observer, cell: Cell) -> None:
    """For an observer without a finite likelihood at its start: raises from the very line, if that can be found."""
    p = {name: np.float64(parameter.starts[0]) for name, parameter in observer.parameters.items()}
    estimate: Callable = observer.estimate  # It is given NumPy's numbers here, in place of JAX's.
    try:
        with jax.enable_x64(True), jax.debug_nans(True), jax.debug_infs(True), np.errstate(all="raise", under="ignore"):
            estimate(p, cell.copy())
    except FloatingPointError as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        message = f"the likelihood is not finite at the parameters' starts ({cause})"
        raise EstimateError(message).with_traceback(error.__traceback__) from None
    except (AttributeError, TypeError):  # It needs JAX's arrays, and was given NumPy's.
        pass
    raise EstimateError("its estimates, and so the likelihood, are not finite at the parameters' starts")
