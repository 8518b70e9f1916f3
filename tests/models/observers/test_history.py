import numpy as np
import pytest

from percept_models.observers import Trials
from percept_models.observers.history import LAGS, history_weights
from percept_models.statistics.estimates import mean_estimate


def independent(random):
    return random.uniform(0.4, 2, 200)


def random_walk(random):
    return 0.4 + np.abs((random.uniform(0, 3.2) + np.cumsum(random.normal(0, 0.1, 200))) % 3.2 - 1.6)


def weights(stimulus, response, first=None):
    return history_weights(Trials.of(stimulus, response, first), response[~np.isnan(response), None], fewest=16)[:, 0]


@pytest.mark.parametrize("stimuli", [independent, random_walk])
@pytest.mark.parametrize("curve", [lambda s: 0.4 + 0.64 * s, lambda s: s**0.5], ids=["line", "power law"])
def test_without_memory_the_weights_average_zero(stimuli, curve):
    random = np.random.default_rng(0)
    cells = [stimuli(random) for _ in range(400)]
    found = np.array([weights(each, curve(each) * random.normal(1, 0.1, 200)) for each in cells])
    estimate = mean_estimate(found.T)
    assert (np.abs(estimate.value) < 3 * estimate.error).all() and estimate.error.max() < 0.007


def test_a_planted_weight_is_found_through_missing_responses_and_never_across_sequences():
    stimulus, first = independent(np.random.default_rng(0)), np.arange(200) % 25 == 0
    response = 0.6 * stimulus + 0.2 * np.where(first, 9, np.roll(stimulus, 1))
    response[::3] = np.nan
    assert weights(stimulus, response, first) == pytest.approx(0.2 * (np.array(LAGS) == 1), abs=1e-9)


def test_a_fixed_cycle_of_stimuli_or_a_few_trials_give_no_weights():
    cycle = np.tile([1.0, 2.0, 3.0], 40)
    assert np.isnan(weights(cycle, cycle)).all()
    few = independent(np.random.default_rng(0))[:12]
    assert np.isnan(weights(few, few)).all()
