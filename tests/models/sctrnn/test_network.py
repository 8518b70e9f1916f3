import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.network import STEPS, Constants, Trace, fuse, initial_network, ramp, stack, unroll, unstack
from tests.plain import sctrnn as plain

CELL, STIMULUS = np.array([0, 3, 1, 1, 2]), np.array([0.1, 0.3, 0.5, 0.9, 1.2])
NOISE = np.random.default_rng(0).normal(size=(5, STEPS))
h_values = st.floats(0.001, 1000)


@pytest.mark.parametrize(
    ("name", "constants"),
    [("h1", Constants()), ("prior0.1", Constants(h_prior=0.1)), ("sensor10", Constants(h_sensor=10.0))],
)
def test_forward_pass_matches_the_authors_program(golden, paper_trials, published_networks, name, constants):
    cell, stimulus, _ = (column[golden["rows"]] for column in paper_trials)
    trace = unroll(published_networks[0], cell, stimulus, np.zeros((len(cell), STEPS)), constants)
    for field in Trace._fields:
        np.testing.assert_allclose(getattr(trace, field), golden[f"{name}/{field}"], atol=1e-5, err_msg=field)


@given(
    seed=st.integers(0, 1000),
    constants=st.builds(Constants, st.floats(1, 10), st.floats(1e-4, 0.1), h_values, h_values),
)
def test_forward_pass_matches_plain_numpy(random_network, seed, constants):
    arguments = random_network(seed), CELL, STIMULUS, NOISE, constants
    for ours, expected in zip(unroll(*arguments), plain.forward(*arguments), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_an_infinite_h_ignores_that_signal(random_network):
    blind = unroll(random_network(0), CELL, STIMULUS, 0 * NOISE, Constants(h_sensor=np.inf))
    np.testing.assert_allclose(blind.posterior[:, 1:], blind.mean[:, :-1], atol=1e-6)
    naive = unroll(random_network(0), CELL, STIMULUS, NOISE, Constants(h_prior=np.inf))
    np.testing.assert_allclose(naive.posterior[:, 1:], (ramp(STIMULUS) + 0.001**0.5 * NOISE)[:, 1:], atol=1e-6)


def test_fusion_of_the_papers_worked_example():
    centre, shifted = fuse(0.5, 0.01, 1.0, np.array([0.0, 1.0]), Constants())
    assert centre == pytest.approx(10.5 / 11)
    assert (shifted - centre) ** 2 == pytest.approx(1 / 1100, rel=1e-4)


def test_a_new_network_starts_as_the_papers_did():
    network = initial_network(0, 400, 3)
    assert np.abs(network.w_in).max() == pytest.approx(3**0.5, rel=0.02)
    assert np.abs(network.w_rec).max() == pytest.approx((3 / 400) ** 0.5, rel=0.02)
    assert network.bias.std() == pytest.approx(1 / 400, rel=0.1)
    np.testing.assert_array_equal(network.initial_states, np.zeros((3, 400)))


@given(units=st.integers(1, 30))
def test_stacking_loses_nothing(random_network, units):
    network = random_network(0, units)
    jax.tree.map(np.testing.assert_array_equal, unstack(stack(network)), network)
