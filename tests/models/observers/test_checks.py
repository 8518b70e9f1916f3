"""However a user writes a model, it gives the same fit."""

import jax.numpy as jnp
import numpy as np
import pytest

from percept_models.observers import Observer, Parameter, Trials, fit
from percept_models.observers.checks import EstimateError, checked

RANDOM = np.random.default_rng(0)
STIMULUS = RANDOM.uniform(5, 15, 115)
RESPONSE = RANDOM.normal(3 + 0.7 * STIMULUS)
FIRST = np.arange(115) % 40 == 0
WEIGHT = {"weight": Parameter(0, 1, 0.5)}


def with_jax(p, cell):
    return p["weight"] * cell.stimulus + (1 - p["weight"]) * cell.mean


def with_its_own_mean(p, cell):
    return p["weight"] * cell.stimulus + (1 - p["weight"]) * jnp.mean(cell.stimulus)


def in_place(p, cell):
    estimate = cell.stimulus
    estimate[:] = np.interp(p["weight"], [0, 1], [0, 1]) * (estimate - cell.mean) + cell.mean
    return estimate


def with_a_loop(p, cell):
    estimates = []
    for stimulus, first in zip(cell.stimulus, cell.first, strict=True):
        previous = stimulus if first else estimates[-1]
        estimates.append(p["weight"] * stimulus + (1 - p["weight"]) * previous)
    return estimates


@pytest.mark.parametrize(
    ("estimate", "runs", "equals"),
    [
        (with_jax, "batched", "line"),
        (with_its_own_mean, "compiled", "line"),
        (in_place, "plain", "line"),
        (with_a_loop, "plain", "irm"),
    ],
)
def test_it_equals_the_built_in_model(estimate, runs, equals):
    own = Observer("own", WEIGHT, estimate)
    found = checked(own, Trials.of(STIMULUS, RESPONSE, FIRST).cell())
    assert (found.runs, found.sequential) == (runs, equals == "irm")
    mine, built_in = (fit(model, STIMULUS, RESPONSE, first=FIRST) for model in (own, equals))
    assert mine.log_likelihood == pytest.approx(built_in.log_likelihood, abs=1e-5)


def test_a_model_may_have_no_parameters_of_its_own():
    veridical = fit(Observer("veridical", {}, lambda p, cell: cell.stimulus), STIMULUS, RESPONSE)
    line = fit("line", STIMULUS, RESPONSE, fixed={"slope": 1})
    assert veridical.log_likelihood == pytest.approx(line.log_likelihood, abs=1e-5)


@pytest.mark.parametrize(
    ("estimate", "message"),
    [(lambda p, cell: cell.mean, r"returned shape \(\)"), (lambda p, cell: None, "returned NoneType")],
)
def test_a_wrong_result_is_described(estimate, message):
    with pytest.raises(EstimateError, match=message):
        fit(Observer("wrong", WEIGHT, estimate), STIMULUS, RESPONSE)


def test_a_parameter_of_the_response_stage_cannot_be_declared_again():
    with pytest.raises(ValueError, match="already has a parameter `gain`"):
        Observer("wrong", {"gain": Parameter(0, 1, 0.5)}, with_jax)
