import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from percept_models.sctrnn import dynamics
from percept_models.sctrnn.network import STEPS, Constants
from tests.plain.sctrnn import forward


@given(st.integers(0, 999), st.integers(1, 30), st.integers(1, 5), st.integers(0, 3))
def test_sorting_gives_the_sum_over_all_pairs(seed, trials, units, decimals):
    states = np.random.default_rng(seed).normal(3, 1, (2, units, trials)).round(decimals)
    expected = [pdist(step.T, "cityblock").sum() / units for step in states]
    assert dynamics.summed_distance(states) == pytest.approx(expected)


def test_components_from_added_moments_are_those_of_the_standardised_states():
    random = np.random.default_rng(0)
    states = (random.normal(size=(300, 5)) @ random.normal(size=(5, 5)) * [1, 9, 1, 0.1, 1] + 20).astype(np.float32)
    found = dynamics.principal_components(dynamics.moments(states[:70]) + dynamics.moments(states[70:]))
    left, sizes, _ = np.linalg.svd((states - states.mean(0, float)) / states.std(0, float), full_matrices=False)
    assert found.share == pytest.approx(sizes**2 / (sizes**2).sum(), abs=1e-5)
    assert np.abs((states - found.mean) @ found.weights) == pytest.approx(np.abs(left * sizes)[:, :2], abs=1e-3)


def test_a_constant_unit_has_no_weight():
    states = np.column_stack([np.random.default_rng(0).normal(size=(50, 2)), np.full(50, 0.3)])
    found = dynamics.principal_components(dynamics.moments(states))
    assert found.share[:2].sum() == pytest.approx(1)
    assert (found.weights[2] == 0).all()


def test_blocks_hold_the_states_of_the_plain_forward_pass(random_network, small_trials):
    network, (cell, stimulus, _) = random_network(0), small_trials
    states = np.concatenate([block for _, block in dynamics.state_blocks(network, cell, stimulus, Constants(), None)])
    expected = forward(network, cell, stimulus, np.zeros((len(cell), STEPS)), Constants())[-1]
    assert np.abs(states - expected).max() < 1e-4


def test_few_stimuli_are_each_a_category_however_uneven():
    stimulus = np.repeat([2.0, 3, 18, 86], [500, 10, 10, 10])
    found = dynamics.find_categories(stimulus)
    assert not found.binned
    assert (found.centres[found.member] == stimulus).all()


@given(st.integers(0, 999), st.integers(110, 3000), st.integers(2, 8))
def test_continuous_stimuli_fall_into_ordered_bins_of_like_size(seed, trials, decimals):
    stimulus = np.sort(np.random.default_rng(seed).uniform(1, 50, trials).round(decimals))
    found = dynamics.find_categories(stimulus)
    assert found.binned
    assert (np.diff(found.member) >= 0).all()
    assert np.bincount(found.member) == pytest.approx(np.full(11, trials / 11), abs=5)


def test_a_trial_far_from_every_centre_joins_none():
    found = dynamics.nearest_categories(np.array([0.4, 0.6, 1.4, 1.5, 3.9, 7.9, 8.1]), [6, 1, 2])
    assert found.member.tolist() == [-1, 0, 0, -1, 1, 2, -1]


def test_the_papers_categories(paper_folder):
    found = dynamics.find_categories(np.loadtxt(paper_folder / "trials.csv", delimiter=",", skiprows=1, usecols=2))
    assert found.centres == pytest.approx(np.linspace(6, 14, 11))
    assert (found.member >= 0).sum() == 4152


@given(st.integers(0, 999), st.integers(2, 30), st.integers(0, 3))
def test_a_persons_part_is_what_leaving_them_out_removes(seed, trials, decimals):
    random = np.random.default_rng(seed)
    states, person = random.normal(3, 1, (3, trials)).round(decimals), random.integers(4, size=trials)
    without = [pdist(states[:, person != each].T, "cityblock").sum() for each in range(5)]
    expected = (pdist(states.T, "cityblock").sum() - np.array(without)) / 3
    assert dynamics.distance_by_person(states, person, 5) == pytest.approx(expected, abs=1e-9)


def simulated_distances(random, people, spread):
    """Twenty people, of whom `people` have six trials each around a mean state of their own."""
    person = np.repeat(people, 6)
    states = random.normal(0, spread, (2, 20))[:, person] + random.normal(0, 0.5, (2, len(person)))
    own = np.bincount(person, minlength=20)
    pairs, by_person = len(person) * (len(person) - 1) / 2, own * (len(person) - own) + own * (own - 1) / 2
    summed = dynamics.summed_distance(states[None])[0]
    return dynamics.Distances(summed, pairs, dynamics.distance_by_person(states, person, 20), by_person)


@pytest.mark.parametrize("people", [(range(20), range(20)), (range(10), range(10, 20)), (range(14), range(6, 20))])
def test_the_jackknife_finds_a_wider_spread_and_no_other(people):
    def share_found(spread, studies):
        random = np.random.default_rng(0)
        sides = (
            [simulated_distances(random, *each) for each in zip(people, (1, spread), strict=True)]
            for _ in range(studies)
        )
        return np.mean([dynamics.distance_difference(*each).p < 0.05 for each in sides])

    assert 0.02 < share_found(1, 500) < 0.08
    assert share_found(3, 50) > 0.8
