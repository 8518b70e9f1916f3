import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.curves import choose_knots
from percept_models.sctrnn.recovery import Population, StudySize, simulate_studies
from percept_models.sctrnn.regression import Trials, regression_index

H = np.array([1, 0.1, 0.01])
CELL, STIMULUS = np.repeat([0, 1, 2], [4, 6, 10]), np.tile([6.0, 6, 9, 14], 5)


def reproduction(stimulus, h):
    """An observer whose regression index is linear in log H."""
    return 10 + (stimulus - 10) * (0.7 + 0.1 * np.log(h))


def simulated(sd, size, studies, weaker=False, seed=0):
    trials = Trials(CELL, STIMULUS, STIMULUS)
    knots = choose_knots(trials, np.zeros(3, int))
    population = Population.of(trials, knots)._replace(residual_sd=np.full(3, sd))
    curves = reproduction(knots[:, None], np.array([*H, 0.3])[:, None])
    return simulate_studies(population, H, curves, weaker, size, studies, np.random.default_rng(seed))


@given(st.integers(0, 999), st.none() | st.integers(2, 9), st.none() | st.integers(3, 9), st.booleans(), st.booleans())
def test_without_noise_h_is_exact(seed, subjects, trials, paired, weaker):
    found = simulated(1e-12, StudySize(subjects, trials, paired), 5, weaker, seed)
    np.testing.assert_allclose(found[:3], 1 / 0.3 if weaker else 0.3, rtol=1e-6)


def test_the_noise_is_that_of_noisy_single_responses():
    random, ours = np.random.default_rng(0), simulated(1.5, StudySize(), 800).difference.value

    def mean_index(h):
        return regression_index(CELL, STIMULUS, random.normal(reproduction(STIMULUS, h), 1.5)).mean()

    plain = [mean_index(0.3) - mean_index(1) for _ in range(800)]
    assert np.std(ours) == pytest.approx(np.std(plain), rel=0.1)
    assert np.mean(ours) == pytest.approx(np.mean(plain), abs=0.025)


@pytest.mark.parametrize("paired", [True, False])
def test_intervals_cover_the_true_h(paired):
    found = simulated(1.0, StudySize(10, 20, paired), 2000)
    assert np.mean((found.low < 0.3) & (found.high > 0.3)) == pytest.approx(0.95, abs=0.015)
