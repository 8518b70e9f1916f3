import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from percept_models.streaming import curves, intervals
from percept_models.streaming.buildup import exponential, fit_exponential
from tests.plain import streaming as plain


def test_a_crossing_is_the_first_upward_one():
    x = np.arange(5.0)
    assert curves.crossing(x, np.array([0.9, 0.2, 0.6, 0.1, 1]), 0.5) == pytest.approx(1.75)
    assert curves.width(x, x / 4) == pytest.approx(2.4)
    for flat in (np.zeros(5), np.ones(5)):
        assert curves.crossing(x, flat, 0.5) is None
        assert curves.width(x, flat) is None


def test_the_limits_of_a_crossing_cover_the_truth():
    rng, x = np.random.default_rng(0), np.linspace(-2, 2, 41)
    shares = (rng.normal(size=(400, 300, 1)) < x).mean(axis=1)
    limits = np.array([curves.crossing_limits(x, p, 0.5, 300) for p in shares])
    assert 0.91 < np.mean((limits[:, 0] < 0) & (limits[:, 1] > 0)) < 0.98


def test_half_rise():
    assert curves.half_rise(np.repeat([0, 0.8], [6, 24])) == pytest.approx(6.5)
    assert curves.half_rise(np.zeros(30)) is None
    assert curves.plateau(np.ones(17)) is None


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_phases_leave_out_the_first_and_last(percept):
    segregated, tones = intervals.complete_intervals(np.array(percept))
    assert tones.tolist() == plain.phase_lengths(percept)
    assert segregated.tolist() == [percept[0] == bool(index % 2) for index in range(len(tones))]


@pytest.mark.parametrize("shape", [0.3, 2, 200])
def test_continuous_fits_equal_scipys(shape):
    d = np.random.default_rng(0).gamma(shape, 7, 500)
    fits = intervals.fit_continuous(d)
    for name, family, fixed in (("lognormal", stats.lognorm, 1), ("gamma", stats.gamma, 1), ("normal", stats.norm, 0)):
        expected = family.logpdf(d, *family.fit(d, **({"floc": 0} if fixed else {})))
        np.testing.assert_allclose(fits[name].log_likelihood, expected, atol=1e-6)


@pytest.mark.parametrize(("name", "family"), [("gamma", stats.gamma), ("lognormal", stats.lognorm)])
def test_the_likelihood_of_whole_tones_undoes_rounding_and_the_cut(name, family):
    d = np.round(family.rvs(0.9, scale=12, size=40_000, random_state=np.random.default_rng(0)))
    fits = intervals.fit_whole_tones(d[d >= 6], 6)
    assert fits[name][:2] == pytest.approx((0.9, 12), rel=0.07)
    assert max(fits, key=lambda name: fits[name].log_likelihood.sum()) == name


@pytest.mark.parametrize("d", [np.arange(1, 20), np.full(50, 3), np.arange(0)])
def test_too_few_or_equal_intervals_have_no_fit(d):
    assert intervals.fit_continuous(d) == intervals.fit_whole_tones(d, 1) == {}


@given(st.floats(0.1, 1), st.floats(0.3, 5), st.floats(0, 3))
def test_the_baseline_recovers_its_own_curve(height, tau, delay):
    t = np.arange(1, 29) * 0.24
    p = exponential(t, height, tau, delay)
    np.testing.assert_allclose(exponential(t, *fit_exponential(t, p, delayed=True)), p, atol=2e-3)
    assert fit_exponential(t, 2 * p, delayed=False)[0] <= 1
