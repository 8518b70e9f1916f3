import numpy as np
import pytest

from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.recipes import FAST, PAPER, rates, suitable_steps


def steps_for(sizes=(60,) * 75, spread=0.2, units=25):
    cell = np.repeat(np.arange(len(sizes)), sizes)
    stimulus = 0.7 + spread * (-1) ** np.arange(len(cell))
    return suitable_steps(Trials(cell, stimulus, stimulus), units)


@pytest.mark.parametrize("harder", [{"sizes": [60] * 1000}, {"sizes": [30, 30, 9000]}, {"spread": 0.05}, {"units": 10}])
def test_harder_fits_get_more_steps(harder):
    assert steps_for() < steps_for(**harder) <= 8 * steps_for()


def test_more_trials_need_no_more_steps():
    assert steps_for(sizes=[6000] * 75) == steps_for()


def test_only_the_fast_rate_rises_and_falls():
    fast, paper = (rates(recipe, np.arange(1000), 1000) / recipe.rate for recipe in (FAST, PAPER))
    np.testing.assert_allclose(paper, 1, rtol=1e-6)
    np.testing.assert_allclose(fast[[0, 200, -1]], [0, 1, 0], atol=0.02)
    assert fast.min() > 0
