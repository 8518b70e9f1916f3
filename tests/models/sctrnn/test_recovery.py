import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.recovery import Population, draw_design, expected_indices, simulate_study
from percept_models.sctrnn.regression import regression_index

H = np.array([0.01, 0.1, 1, 10])


def reproduction(stimulus, h):
    """An observer whose regression index is linear in log H."""
    return 10 + np.multiply.outer(stimulus - 10, 0.7 + 0.1 * np.log(h))


def population(sd):
    subject, stimulus = np.repeat([0, 1, 2], [4, 6, 10]), np.tile([6.0, 6, 9, 14], 5)
    return Population(subject, stimulus, H, reproduction(stimulus, H), np.full(3, sd))


@given(st.integers(0, 999), st.none() | st.integers(2, 9), st.none() | st.integers(3, 9))
def test_subjects_get_their_own_trials_and_without_noise_h_is_exact(seed, subjects, trials):
    source, random = population(0.0), np.random.default_rng(seed)
    design = draw_design(source, subjects, trials, random)
    assert len(design.subjects) == (subjects or 3)
    assert (design.counts == (trials or np.array([4, 6, 10])[design.subjects])).all()
    assert (source.subject[design.rows] == np.repeat(design.subjects, design.counts)).all()
    found = simulate_study(H, expected_indices(source, design, reproduction(source.stimulus, 0.3)), random, 100)
    assert found.h == pytest.approx((0.3, 0.3, 0.3))


def test_the_noise_is_that_of_noisy_single_responses():
    source, random = population(1.5), np.random.default_rng(0)
    design, at_true_h = draw_design(source, None, None, random), reproduction(source.stimulus, 0.3)
    cohort = expected_indices(source, design, at_true_h)
    simulated = [simulate_study(H, cohort, random, 10).difference.value for _ in range(800)]

    def mean_index(responses):
        return regression_index(source.subject, source.stimulus, random.normal(responses, 1.5)).mean()

    plain = [mean_index(at_true_h) - mean_index(source.reproduction[:, 2]) for _ in range(800)]
    assert np.std(simulated) == pytest.approx(np.std(plain), rel=0.1)
    assert np.mean(simulated) == pytest.approx(np.mean(plain), abs=0.025)
