"""What the shared fitters rely on, in every model of the project."""

import pickle

import numpy as np
import pytest

from percept_models.fitting.parameters import Space
from percept_models.observers import OBSERVERS, Fitter, Stage, Trials, static
from percept_models.streaming.intervals import log_density
from percept_models.streaming.phases import Design
from percept_models.streaming.renewal import Renewal
from percept_models.streaming.simulators import Competition, Mixture

MODELS = [
    *map(Fitter, [static.mean, *OBSERVERS.values()]),
    Fitter(OBSERVERS["line"], Stage(signed_range=10)),
    Renewal("lognormal"),
    Renewal("gamma"),
    Mixture(),
    Competition(),
]

pytestmark = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)


def test_its_parameters_are_data_that_a_search_can_move_in(model):
    space = Space(model.parameters)
    assert model.name.isidentifier() and all(each.label for each in model.parameters.values())
    assert ((space.low <= space.starts) & (space.starts <= space.high)).all()
    positions = np.random.default_rng(0).uniform(space.low, space.high, (20, len(space.low)))
    assert space.to_search(space.from_search(positions)) == pytest.approx(positions)
    assert space.at_bound(space.from_search(np.array([space.low, space.high]))).all()


def test_any_parameter_can_be_fixed_within_its_bounds_only(model):
    for name, parameter in model.parameters.items():
        space = Space(model.parameters, {name: parameter.high})
        assert space.named(space.starts[0])[name] == parameter.high and space.free.sum() == len(space.free) - 1
        with pytest.raises(ValueError, match="bounds"):
            Space(model.parameters, {name: parameter.high + 1})


def test_it_can_travel_to_another_process(model):
    assert pickle.loads(pickle.dumps(model)) == model


def test_it_scores_or_simulates_at_its_start(model):
    space = Space(model.parameters)
    assert np.isfinite(outcome(model, space.named(space.starts[0]))).all()


def outcome(model, values):
    if isinstance(model, Fitter):
        cell = Trials.of(np.linspace(6, 14, 120), np.linspace(7, 13, 120))
        return model.predict(np.array([list(values.values())]), [cell])[0]
    if isinstance(model, Renewal):
        return log_density(model.name, d=np.array([1.0, 5.0]), **values)
    return model.play(values, Design((5.0,), 5.0), np.random.default_rng(0), 2).duration
