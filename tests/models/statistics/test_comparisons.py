import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from percept_models.statistics.comparisons import compare, correlation, holm
from percept_models.statistics.estimates import jackknife, mean_estimate

ABSENT = np.nan


@pytest.mark.parametrize(
    ("in_first", "in_second", "design", "used"),
    [
        ("111100", "111100", "paired", ("111100", "111100")),
        ("111000", "000111", "independent", ("111000", "000111")),
        ("111100", "001111", "paired", ("001100", "001100")),
        ("111100", "000111", "independent", ("111000", "000111")),
        ("111000", "001111", "independent", ("111000", "000111")),
    ],
)
def test_the_design_follows_who_is_shared_and_equals_scipy(in_first, in_second, design, used):
    def mask(digits):
        return np.array(list(digits)) == "1"

    first, second = np.random.default_rng(0).normal(size=(2, 6))
    estimate, chosen = compare(np.where(mask(in_first), first, ABSENT), np.where(mask(in_second), second, ABSENT))
    sides = first[mask(used[0])], second[mask(used[1])]
    expected = stats.ttest_rel(*sides) if design == "paired" else stats.ttest_ind(*sides, equal_var=False)
    assert chosen.name == design
    assert [*estimate.interval(), estimate.p] == pytest.approx([*expected.confidence_interval(), expected.pvalue])


def test_one_person_or_nobody_gives_no_interval():
    assert np.isnan([*mean_estimate([1.0]).interval(), compare([1, ABSENT], [ABSENT, ABSENT])[0].p]).all()


def test_the_jackknife_of_a_mean_is_its_t_interval():
    values = np.random.default_rng(0).normal(size=9)
    assert jackknife(values.mean(), (values.sum() - values) / 8) == pytest.approx(mean_estimate(values))


def test_holm_steps_down_and_skips_missing_tests():
    assert holm([0.04, ABSENT, 0.01, 0.03]) == pytest.approx([0.06, ABSENT, 0.03, 0.06], nan_ok=True)


@given(st.integers(0, 999), st.integers(4, 30))
def test_a_correlation_equals_scipys(seed, people):
    x, y = np.random.default_rng(seed).normal(size=(2, people))
    expected = stats.pearsonr(x, y)
    found = correlation([*x, ABSENT], [*y, 1])
    assert found == pytest.approx((expected.statistic, *expected.confidence_interval(), expected.pvalue, people))


def test_a_difference_between_groups_makes_no_correlation():
    random, group = np.random.default_rng(0), np.arange(16) % 2
    p = [correlation(*random.normal(3 * group, 1, (2, 16)), group).p for _ in range(2000)]
    assert np.mean(np.less(p, 0.05)) == pytest.approx(0.05, abs=0.015)
    assert np.isnan(correlation(0.1 * group, random.normal(size=16), group).r)
