import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.ranges import find_ranges, place
from percept_models.sctrnn.regression import Trials

LENGTHS = np.tile(np.linspace(6, 14, 11), 6)


def study(*conditions):
    """Each condition is a list of its cells' stimuli. Returns the trials and each cell's condition."""
    cells = [cell for condition in conditions for cell in condition]
    stimulus = np.concatenate(cells)
    trials = Trials(np.repeat(range(len(cells)), list(map(len, cells))), stimulus, stimulus)
    return trials, np.repeat(range(len(conditions)), list(map(len, conditions)))


def ranges_of(*conditions):
    trials, condition = study(*conditions)
    return find_ranges(trials, condition, np.bincount(trials.cell) >= 5).tolist()


def test_the_papers_data_lie_where_the_paper_put_them(paper_trials):
    trials = Trials(paper_trials.cell, 21.5 * paper_trials.stimulus, 21.5 * paper_trials.response)
    placement = place(trials, find_ranges(trials, np.arange(75) % 3, np.ones(75, bool)), 0.001)
    np.testing.assert_allclose(np.transpose(placement), [[0, -0.006, 21.511, 0.001]] * 75, atol=0.001)


@pytest.mark.parametrize(
    ("other", "joins"),
    [
        (LENGTHS + 1, True),
        (LENGTHS + 1.5, False),
        (10 + 1.3 * (LENGTHS - 10), True),
        (10 + 1.4 * (LENGTHS - 10), False),
    ],
)
def test_conditions_share_a_range_if_centre_and_spread_are_alike(other, joins):
    assert (len(set(ranges_of([LENGTHS] * 5, [other] * 5))) == 1) == joins


def test_a_stray_stimulus_or_a_cut_off_sitting_makes_no_range():
    assert set(ranges_of([LENGTHS, np.append(LENGTHS, 400), LENGTHS], [LENGTHS, np.array([6, 6.1, 6.2])])) == {0}


def test_a_range_per_person_is_found_from_the_cells():
    people = [LENGTHS, 4 * LENGTHS, 16 * LENGTHS]
    assert ranges_of(people, [*people, np.array([24.0, 40, 56])]) == [0, 1, 2, 0, 1, 2, 1]


@pytest.mark.parametrize(("subjects", "trials", "walks"), [(1, 20, False), (4, 10, False), (12, 100, True)])
def test_chance_rarely_splits_a_study(subjects, trials, walks):
    """Centre and spread each have two standard errors, which few subjects estimate roughly."""

    def drawn(random):
        steps = random.normal(size=(2, subjects, trials))
        return (
            8 * np.abs((random.uniform(0, 2, (2, subjects, 1)) + 0.15 * steps.cumsum(-1)) % 2 - 1) if walks else steps
        )

    random = np.random.default_rng(0)
    assert np.mean([max(ranges_of(*map(list, drawn(random)))) > 0 for _ in range(200)]) <= 0.2


@given(st.floats(0.001, 1000), st.floats(-100, 100))
def test_unit_origin_and_other_ranges_do_not_change_what_a_network_sees(factor, shift):
    alone, _ = study([LENGTHS])
    both, _ = study([factor * (LENGTHS + shift)], [factor * 30 * LENGTHS])
    seen = place(both, np.array([0, 1]), 0.001).placed(both).stimulus[: len(LENGTHS)]
    np.testing.assert_allclose(seen, place(alone, np.array([0]), 0.001).placed(alone).stimulus, atol=1e-6)


def test_wide_responses_widen_the_scale_and_narrow_the_sensor_alike():
    trials, ranges = study([LENGTHS])
    usual, wide = (place(each, ranges, 0.001) for each in (trials, trials._replace(response=3 * LENGTHS)))
    assert wide.placed(trials._replace(response=3 * LENGTHS)).response.max() < 1
    assert wide.sensor_variance * wide.scale**2 == pytest.approx(usual.sensor_variance * usual.scale**2)
