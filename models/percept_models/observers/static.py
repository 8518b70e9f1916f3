"""Observers whose estimate is a weighted mean of the stimulus and a fixed prior."""

import jax.numpy as jnp

from percept_models.fitting.parameters import Parameter
from percept_models.observers.model import Cell, Observer, PerTrial, Values

SLOPE = Parameter(0, 2, 0.7, log_offset=1, label="weight of the stimulus")


def _mean(p: Values, cell: Cell) -> PerTrial:
    return jnp.full_like(cell.stimulus, cell.mean)


def _line(p: Values, cell: Cell) -> PerTrial:
    return cell.mean + p["slope"] * (cell.stimulus - cell.mean)


def _log_line(p: Values, cell: Cell) -> PerTrial:
    return cell.log_mean + p["slope"] * (jnp.log1p(cell.stimulus / cell.d0) - cell.log_mean)


mean = Observer("mean", {}, _mean, sequential=False)
"""The same response to every stimulus: the floor that any model should beat."""
line = Observer("line", {"slope": SLOPE}, _line, sequential=False)
log_observer = Observer("log_observer", {"slope": SLOPE}, _log_line, log_scale=True, sequential=False)
