import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.compiler import network_kernel
from percept_models.sctrnn.gradient import add_gradient, prior_gradient
from percept_models.sctrnn.network import (
    STEPS,
    Constants,
    Network,
    forward,
    negative_log_likelihood,
    stack,
    targets,
    unstack,
)
from tests.plain import sctrnn as plain

compiled = network_kernel(add_gradient)
automatic = jax.jit(jax.value_and_grad(plain.textbook_nll))


def by_hand(network, trials, weight, noise, constants):
    stacked = stack(network)
    loss, gradient = compiled(jax.tree.map(np.zeros_like, stacked), stacked, *trials, weight, noise.T[1:], constants)
    return float(loss), unstack(jax.device_get(gradient))


def assert_close(gradient, expected, tolerance):
    for name, ours, theirs in zip(Network._fields, gradient, expected, strict=True):
        assert np.abs(np.ravel(ours) - np.ravel(theirs)).max() < tolerance * np.abs(theirs).max(), name


def test_loss_and_gradient_match_the_authors_program(golden, paper_trials, published_networks):
    count = len(paper_trials.cell)
    loss, gradient = by_hand(published_networks[0], paper_trials, np.ones(count), np.zeros((count, STEPS)), Constants())
    expected = [golden[f"grad/{name}"] for name in Network._fields]
    assert loss == pytest.approx(golden["loss_sum"], rel=1e-6)
    assert_close(gradient, expected, 2e-5)


@pytest.mark.parametrize("units", [7, 14])  # With and without padding.
@given(seed=st.integers(0, 1000), tau=st.floats(1, 10), sensor_variance=st.floats(1e-4, 0.1))
def test_weighted_gradient_matches_autodiff(random_network, small_trials, units, seed, tau, sensor_variance):
    network, constants = random_network(seed, units), Constants(tau, sensor_variance)
    noise, weight = np.random.default_rng(seed).normal(size=(12, STEPS)), np.arange(12) % 3
    loss, gradient = by_hand(network, [column[:12] for column in small_trials], 1.0 * weight, noise, constants)
    rows = np.repeat(np.arange(12), weight)
    expected_loss, expected = automatic(network, *(column[rows] for column in small_trials), noise[rows], constants)
    assert loss == pytest.approx(float(expected_loss), rel=1e-4)
    assert_close(gradient, expected, 1e-3)


def test_the_prior_pulls_initial_states_to_their_mean():
    np.testing.assert_allclose(prior_gradient(np.array([[1.0, 5.0], [3.0, 5.0]])), [[-1e-7, 0], [1e-7, 0]])


def test_the_end_weight_adds_that_many_of_the_last_steps_gradient(random_network, small_trials):
    network, (cell, stimulus, response) = stack(random_network(0)), small_trials.take(slice(12))
    given = cell, stimulus, response, np.ones(12), np.zeros((21, 12)), Constants()

    def end_loss(network):
        _, mean, variance, _ = forward(network, cell, stimulus, np.zeros((21, 12)), Constants())
        return negative_log_likelihood(mean[20], jax.lax.stop_gradient(variance[20]), targets(response)[20]).sum()

    once, thrice = (jax.jit(add_gradient, static_argnums=8)(network, network, *given, end)[1] for end in (1, 3))
    expected = 2 * jax.jit(jax.grad(end_loss))(network).initial_states
    np.testing.assert_allclose(thrice.initial_states - once.initial_states, expected, rtol=0.01, atol=1e-3)
