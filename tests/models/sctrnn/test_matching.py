import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.matching import confidence_level, match
from percept_models.sctrnn.regression import regression_index
from percept_models.sctrnn.synthetic import REGRESSION_INDEX, synthetic_trials

H = np.geomspace(0.01, 10, 13)


def matched(reference, other, sign=-1, seed=0, **options):
    """Against a rise of exactly 0.1 per factor of e."""
    delta = np.tile(sign * 0.1 * np.log(H), (len(reference), 1))
    options |= {"rises_with_h": sign > 0, "resamples": 1000}
    return match(H, delta, np.array(reference, float), np.array(other, float), np.random.default_rng(seed), **options)


def indices_of(trials):
    cell = trials.groupby(["subject", "condition"]).ngroup().to_numpy()
    return regression_index(cell, trials.stimulus.to_numpy(), trials.response.to_numpy()).reshape(25, 3)


@given(st.floats(-0.2, 0.2), st.sampled_from([-1, 1]))
def test_a_difference_shared_by_all_is_matched_exactly(difference, sign):
    reference = np.linspace(0, 0.5, 25)
    assert matched(reference, reference + difference, sign).h == pytest.approx([np.exp(sign * 10 * difference)] * 3)


@pytest.mark.parametrize(("difference", "sign", "side"), [(1, -1, 0), (-1, -1, np.inf), (1, 1, np.inf), (-1, 1, 0)])
def test_nothing_is_extrapolated(difference, sign, side):
    assert matched([0, 0], [difference] * 2, sign).h.value == side


def test_one_subject_gives_a_match_but_no_interval():
    found = matched([0.1], [0.2])
    assert found.h.value == pytest.approx(np.exp(-1))
    assert np.isnan(found.h[1:]).all()
    assert not found.differs


def test_separate_groups_lose_the_precision_of_pairing():
    reference, absent = np.linspace(0, 0.5, 25), [np.nan] * 25
    found = matched([*reference, *absent], [*absent, *reference + 0.1])
    half_width = 1.96 * reference.std() * np.sqrt(2 / 25)
    assert found.difference == pytest.approx([0.1, 0.1 - half_width, 0.1 + half_width], abs=0.01)


def test_partly_shared_subjects_all_count():
    assert matched([0.1, 0.2, np.nan], [np.nan, 0.2, 0.4]).difference.value == pytest.approx(0.15)


@pytest.mark.parametrize("subjects", [2, 4, 10])
def test_few_subjects_do_not_invent_differences(subjects):
    studies = np.random.default_rng(0).normal(0.3, 0.05, (400, 2, subjects))
    assert np.mean([matched(*study, seed=seed).differs for seed, study in enumerate(studies)]) <= 0.09


def test_shuffled_labels_rarely_show_a_difference_from_a_chosen_reference(reference_data):
    human = indices_of(pd.read_csv(reference_data / "tsfasman2022/trials.csv"))
    random, level = np.random.default_rng(0), confidence_level(3, reference_was_chosen=True)
    shows = []
    for seed in range(1000):
        study = random.permuted(human, axis=1)
        lowest, *others = study.T[study.mean(0).argsort()]
        shows.append(any(matched(lowest, other, seed=seed, level=level).differs for other in others))
    assert np.mean(shows) <= 0.08


def test_the_synthetic_study_has_the_summary_figures():
    indices = indices_of(pd.DataFrame(synthetic_trials()))
    assert indices.mean(0) == pytest.approx(REGRESSION_INDEX.mean, abs=0.002)
    assert indices.std(0, ddof=1) == pytest.approx(REGRESSION_INDEX.sd, abs=0.002)
