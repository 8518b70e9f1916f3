import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from percept_models.sctrnn.curves import choose_knots, interpolation, slope_weights
from percept_models.sctrnn.matching import Side, match
from percept_models.sctrnn.regression import Trials, power_law_index, regression_index
from percept_models.sctrnn.synthetic import REGRESSION_INDEX, synthetic_trials
from percept_models.statistics.comparisons import choose_design

H = np.geomspace(1, 0.01, 9)


def matched(reference, other, level=0.95, other_rise=0.1):
    """Against a rise of exactly 0.1 per factor of e. People are on the last axis, and NaN is absent."""
    reference, other = np.array(reference, float), np.array(other, float)
    design = choose_design(*(~np.isnan(each.reshape(-1, each.shape[-1])[0]) for each in (other, reference)))
    rise = -np.log(H)[:, None] * np.ones(reference.shape[-1])
    return match(H, Side(reference, 0.1 * rise), Side(other, other_rise * rise), design, level)


@given(st.floats(-0.4, 0.4))
def test_a_difference_shared_by_all_is_matched_exactly(difference):
    reference = np.linspace(0, 0.5, 25)
    assert matched(reference, reference + difference)[:3] == pytest.approx([np.exp(-10 * difference)] * 3)


def test_less_central_tendency_is_matched_on_the_other_sides_own_curve():
    assert matched([0.3, 0.5], [0.1, 0.3], other_rise=0.2).h == pytest.approx(np.e)


@pytest.mark.parametrize(("difference", "side"), [(1, 0), (-1, np.inf)])
def test_nothing_is_extrapolated(difference, side):
    assert matched([0, 0], [difference] * 2).h == side


def test_one_subject_gives_a_match_but_no_interval():
    assert matched([0.1], [0.2])[:3] == pytest.approx([np.exp(-1), np.nan, np.nan], nan_ok=True)


@given(st.integers(0, 999), st.booleans())
def test_the_interval_is_the_t_tests_on_the_scale_of_h(seed, paired):
    reference, other = np.random.default_rng(seed).normal([[0.3], [0.33]], [[0.05], [0.1]], (2, 12))
    absent = np.full(12, np.nan)
    found = matched(reference, other) if paired else matched([*reference, *absent], [*absent, *other])
    test = stats.ttest_rel(other, reference) if paired else stats.ttest_ind(other, reference, equal_var=False)
    assert [found.high, found.low] == pytest.approx(np.exp(-10 * np.array(test.confidence_interval())))
    assert found.difference.p == pytest.approx(test.pvalue)


def null_studies(subjects, shared, conditions=2):
    """10,000 studies in which people differ and conditions do not. `shared` people are in every condition."""
    random, own = np.random.default_rng(subjects), subjects - shared
    people = shared + conditions * own
    index = random.normal(0.3, 0.12, (10_000, 1, people)) + random.normal(0, 0.1, (10_000, conditions, people))
    owner = np.concatenate([np.full(shared, -1), np.repeat(range(conditions), own)])
    return np.where((owner < 0) | (owner == np.arange(conditions)[:, None]), index, np.nan)


def excludes_one(found):
    return (found.low > 1) | (found.high < 1)


@pytest.mark.parametrize("subjects", [4, 10, 25])
@pytest.mark.parametrize("share", [1, 0.6, 0.3, 0], ids=["paired", "mostly shared", "few shared", "separate"])
def test_false_alarms(subjects, share):
    found = matched(*null_studies(subjects, round(share * subjects)).swapaxes(0, 1))
    assert (excludes_one(found) == (found.difference.p < 0.05)).all()
    assert 0.035 <= excludes_one(found).mean() <= 0.065

    studies = null_studies(subjects, round(share * subjects), conditions=3)
    lowest, alarms = np.nanmean(studies, -1).argmin(1), np.zeros(len(studies), bool)
    for reference, other in [(a, b) for a in range(3) for b in range(3) if a != b]:
        rows = lowest == reference
        alarms[rows] |= excludes_one(matched(studies[rows, reference], studies[rows, other], 1 - 0.05 / 3))
    assert alarms.mean() <= 0.065


@given(st.integers(0, 999), st.integers(0, 3))
def test_knots_give_the_slopes_of_a_smooth_curve_even_beside_a_stray_stimulus(seed, decimals):
    cell, stimulus = np.arange(600) % 3, np.random.default_rng(seed).uniform(6, 14, 600).round(decimals)
    stimulus[0] = 40
    trials = Trials(cell, stimulus, 12 * np.tanh(stimulus / 12))
    knots = choose_knots(trials, np.zeros(3, int))
    curves = 12 * np.tanh(knots / 12)
    assert 1 - (slope_weights(trials, knots) * curves).sum(1) == pytest.approx(regression_index(*trials), abs=0.003)
    assert (interpolation(knots[cell], stimulus) * knots[cell]).sum(1) == pytest.approx(stimulus)


def test_a_power_law_is_found_again_and_needs_positive_stimuli():
    cell, stimulus = np.repeat([0, 1], 50), np.concatenate([np.linspace(2, 6, 50), np.linspace(4, 9, 50)])
    trials = Trials(cell, stimulus, 1.7 * stimulus**0.6)
    assert power_law_index(trials) == pytest.approx(regression_index(*trials))
    assert np.isnan(power_law_index(trials._replace(stimulus=stimulus - 5))).all()


def test_the_synthetic_study_has_the_summary_figures():
    trials = pd.DataFrame(synthetic_trials())
    cell = trials.groupby(["subject", "condition"]).ngroup().to_numpy()
    indices = regression_index(cell, trials.stimulus.to_numpy(), trials.response.to_numpy()).reshape(25, 3)
    assert indices.mean(0) == pytest.approx(REGRESSION_INDEX.mean, abs=0.002)
    assert indices.std(0, ddof=1) == pytest.approx(REGRESSION_INDEX.sd, abs=0.002)
