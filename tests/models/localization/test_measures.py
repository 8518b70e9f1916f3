import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.localization.measures import crossover, mean_over_runs, smooth, steps_to_share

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


def test_intervals_are_students_and_absent_for_one_run():
    assert mean_over_runs(np.array([1.0, 2, 3])) == pytest.approx((2, -0.4841, 4.4841), abs=1e-4)
    assert np.isnan(mean_over_runs(np.ones(1)).low)
    assert np.isnan(crossover(owned([0, 9, 9, 9, 9]), ENDS, 1).high)
