import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.streaming import (
    Fluctuation,
    Listener,
    aba,
    fluctuate,
    judge_full_windows,
    listen,
    reported_percept,
)
from tests.plain import streaming as plain


def rng():
    return np.random.default_rng(0)


def test_aba():
    assert aba(2, 7).tolist() == [0, 2, 0, 0, 2, 0, 0]
    assert aba([1, 3], 3, first=4).tolist() == [[1, 0, 0], [3, 0, 0]]


def test_window_is_rounded_down():
    assert [Listener().window(soa) for soa in (4, 6, 12, 100, 500)] == [50, 33, 16, 2, 1]
    assert Listener(memory=0.3).window(0.1) == 3


def test_w_is_stationary_from_the_first_tone():
    w = fluctuate(rng().normal(size=(20_000, 30)), 10, Fluctuation(mean=0.5, sd=2))
    np.testing.assert_allclose(w.mean(axis=0), 0.5, atol=0.05)
    np.testing.assert_allclose(w.std(axis=0), 2, atol=0.05)
    assert np.corrcoef(w[:, 0], w[:, 20])[0, 1] == pytest.approx(np.exp(-1), abs=0.02)


def test_w_decays_from_its_start():
    w = fluctuate(np.ones(30), 10, Fluctuation(mean=1, sd=0, w_start=-2))
    np.testing.assert_allclose(w, 1 - 3 * np.exp(-np.arange(30) / 20))


@given(st.lists(st.booleans(), min_size=40, max_size=40), st.integers(1, 6))
def test_reported_percept(judgments, hold):
    assert reported_percept(judgments, hold).tolist() == plain.reported_percept(judgments, hold).tolist()
    assert reported_percept(judgments, 1).tolist() == judgments


def test_listening_judges_what_was_heard():
    found = listen(rng(), Listener(noise=0.7), [0, 1, 5, 2, 6] * 6, soa=20, trials=200)
    assert np.std(found.heard - [0, 1, 5, 2, 6] * 6) == pytest.approx(0.7, abs=0.02)
    np.testing.assert_allclose(found.margin[3], plain.sliding_margins(found.heard[3], found.w[3], 10), atol=1e-3)


def test_a_sequence_can_be_heard_in_pieces():
    listener, noise = Listener(Fluctuation(mean=0.3, w_start=-2)), rng()
    whole = listen(rng(), listener, aba(3, 90), soa=10)
    first = listen(noise, listener, aba(3, 40), soa=10)
    second = listen(noise, listener, aba(3, 50, first=40), soa=10, past=first)
    np.testing.assert_allclose(second.w, whole.w[:, 40:], rtol=1e-10)
    np.testing.assert_allclose(second.margin, whole.margin[:, 40:], atol=1e-4)


def test_more_trials_leave_the_first_unchanged():
    few, many = (judge_full_windows(rng(), Listener(), [2, 3], 10, trials) for trials in (50, 200))
    np.testing.assert_array_equal(few, many[:, :50])


def test_full_windows_agree_with_the_end_of_a_sequence():
    windows = judge_full_windows(rng(), Listener(), [2.5], 10, 9000)
    sequences = listen(rng(), Listener(), aba(2.5, 30), 10, 9000).segregated[:, -3:]
    assert windows.mean() == pytest.approx(sequences.mean(), abs=0.025)


@pytest.mark.parametrize("w", [1e-6, 1, 1e6])
@pytest.mark.parametrize(("noise", "df"), [(0, 0), (0, 1e4), (0.5, 0), (0.5, 1e4)])
def test_extremes_stay_finite(w, noise, df):
    found = listen(rng(), Listener(w, noise), aba(df, 30), soa=10)
    assert np.isfinite(found.margin).all()
    assert found.segregated[0, -1] == (df > 0)
