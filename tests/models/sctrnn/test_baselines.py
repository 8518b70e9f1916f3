import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from percept_models.sctrnn.baselines import BASELINES, Observations, assign_folds, line, log_observer


def drawn(seed, count, respond, cells=3):
    random = np.random.default_rng(seed)
    cell, stimulus = np.arange(count) % cells, random.uniform(6, 14, count)
    return Observations(cell, stimulus, respond(stimulus, random.normal(size=count)))


def linear(stimulus, noise):
    return 4 + 0.6 * stimulus + noise


@given(st.integers(0, 999), st.integers(2, 10), st.lists(st.integers(1, 40), min_size=1, max_size=5))
def test_folds_are_even_within_each_cell_and_span_its_stimuli(seed, folds, sizes):
    random = np.random.default_rng(seed)
    cell = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    stimulus = random.random(len(cell))
    fold = assign_folds(cell, stimulus, folds, random)
    for number in range(len(sizes)):
        own = fold[cell == number][np.argsort(stimulus[cell == number])]
        assert np.ptp(np.bincount(own, minlength=folds)) <= 1
        assert len(set(own[:folds])) == len(own[:folds])


def test_the_line_predicts_as_ordinary_least_squares_does():
    from statsmodels.regression.linear_model import OLS

    training, held_out = drawn(0, 8, linear, cells=1), drawn(1, 5, linear, cells=1)
    fit = OLS(training.response, np.vander(training.stimulus, 2)).fit()
    expected = fit.get_prediction(np.vander(held_out.stimulus, 2))
    density = stats.t.logpdf(held_out.response, fit.df_resid, expected.predicted_mean, expected.se_obs)
    assert np.array(line(training, held_out, 0)) == pytest.approx(np.array([expected.predicted_mean, density]))


@pytest.mark.parametrize("name", BASELINES)
def test_each_likelihood_is_a_density_in_the_datas_units(name):
    response = np.linspace(0.005, 100, 20_000)
    held_out = Observations(np.zeros(len(response), int), np.full(len(response), 9.0), response)
    scores = BASELINES[name](drawn(0, 60, linear), held_out, 1e-3)
    assert np.trapezoid(np.exp(scores.log_likelihood), response) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("name", BASELINES)
def test_a_cell_that_always_gave_one_response_scores_finitely(name):
    training = drawn(0, 30, lambda stimulus, _: np.full_like(stimulus, 8.0))
    assert np.isfinite(BASELINES[name](training, drawn(1, 9, linear), 1e-2)).all()


def test_the_log_observer_wins_on_its_own_data():
    def observer(stimulus, noise):
        return np.exp(0.7 * np.log(stimulus) + 0.3 * np.log(10) + 0.3 * noise)

    training, held_out = drawn(0, 6000, observer), drawn(1, 6000, observer)
    own, rival = log_observer(training, held_out, 0), line(training, held_out, 0)
    assert own.log_likelihood.mean() > rival.log_likelihood.mean() + 0.03
    assert own.prediction.mean() == pytest.approx(held_out.response.mean(), rel=0.015)
