import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.localization.measures import age_of_gain, crossover, smooth, steps_to_share

ENDS = np.arange(10, 60, 10)


def owned(*joint_counts):
    joint = np.array(joint_counts)
    return np.stack([10 - joint, np.zeros_like(joint), joint], axis=1)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=20), st.integers(1, 30))
def test_smoothing_is_a_trailing_mean(counts, bins):
    expected = pd.Series(counts).rolling(bins, min_periods=1).mean() / 10
    assert smooth(np.array(counts), 10 * np.arange(1, len(counts) + 1), bins) == pytest.approx(expected)


def test_a_short_last_bin_weighs_less():
    assert smooth(np.array([0, 2]), np.array([8, 10]), 2).tolist() == [0, 0.2]


@pytest.mark.parametrize(
    ("joint", "step"),
    [([0, 9, 0, 9, 9], 40), ([9, 9, 9, 9, 9], 10), ([0, 9, 9, 9, 5], np.inf), ([0, 0, 5, 6, 6], 40)],
)
def test_the_crossover_is_the_start_of_a_strict_lead_that_lasts(joint, step):
    assert crossover(owned(joint), ENDS, 1).value == step


def test_runs_are_averaged_before_the_crossover_is_found():
    assert crossover(owned([0, 9, 9, 4, 9], [0, 9, 4, 9, 4]), ENDS, 1) == (20, 20, np.inf)


def test_steps_to_a_share_use_summed_reward():
    points, observer = np.array([[0, 5, 10, 10, 10]] * 2), np.full((2, 5), 10)
    assert steps_to_share(points, observer, ENDS, 0.5) == (30, 30, 30)
    assert steps_to_share(points, observer, ENDS, 0.8).value == np.inf


def test_one_run_gives_no_interval():
    assert np.isnan(crossover(owned([0, 9, 9, 9, 9]), ENDS, 1).high)


@pytest.mark.parametrize(
    ("sd", "age"), [([3, 3, 1, 1], 316), ([1, 3, 3, 1], 3160), ([1, 1, 1, 1], 10), ([3, 1, 1, 2], np.inf)]
)
def test_the_age_of_gain_is_the_last_crossing_on_a_logarithmic_scale(sd, age):
    assert age_of_gain(np.array([sd]), 10 ** np.arange(1, 5), 2).value == age


def test_runs_that_hover_around_the_best_sense_seldom_show_a_gain():
    studies = np.random.default_rng(0).normal([3, 2], 0.1, (400, 10, 2))
    gains = [age_of_gain(sd, np.array([10, 100]), 2).value < np.inf for sd in studies]
    assert np.mean(gains) < 0.05


def test_the_interval_on_the_age_of_gain_covers_the_truth():
    studies = np.random.default_rng(0).normal([3, 1], 0.3, (60, 20, 2))
    found = [age_of_gain(sd, np.array([100, 10_000]), 2) for sd in studies]
    assert np.mean([age.low <= 1000 <= age.high for age in found]) > 0.85
