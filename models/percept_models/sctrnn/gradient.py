"""The loss and its gradient, by a backward pass written out by hand."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from percept_models.sctrnn.arithmetic import matmul
from percept_models.sctrnn.network import (
    VARIANCE_FLOOR,
    Constants,
    Stacked,
    forward,
    negative_log_likelihood,
    ramp,
)

INITIAL_STATE_VARIANCE = 1e7
VECTOR = 16


def connected(size: int) -> np.ndarray:
    """One for each stacked weight that exists: the read-outs do not see the input."""
    mask = np.ones((size, size), np.float32)
    mask[-2:, -2] = 0
    return mask


def prior_gradient(initial_states: Float[Array, "cell unit"]) -> Float[Array, "cell unit"]:
    """Of the negative log-likelihood of the initial states around their mean."""
    return (initial_states - initial_states.mean(0)) / INITIAL_STATE_VARIANCE


def add_gradient(
    total: Stacked,
    network: Stacked,
    cell: Int[Array, " trial"],
    stimulus: Float[Array, " trial"],
    response: Float[Array, " trial"],
    weight: Float[Array, " trial"],
    noise: Float[Array, "21 trial"],
    constants: Constants,
) -> tuple[Float[Array, ""], Stacked]:
    """The NLL, weighted by trial and summed over trials and steps, and `total` plus its gradient."""
    inputs, mean, variance, _ = forward(network, cell, stimulus, noise, constants)
    target = ramp(response).T[1:]
    loss = (weight * negative_log_likelihood(mean, variance, target)).sum()
    precision = 1 / variance
    error = (mean - target) * precision
    d_mean = weight * error * (1 - mean**2)
    d_variance = weight * (precision - error**2) * (variance - VARIANCE_FLOOR) / 2

    # The product for the weights' gradient is a quarter faster when its rows fill whole vectors.
    size, leak = len(network.weights), 1 / constants.tau
    padding = -size % VECTOR
    transposed = jnp.pad(network.weights.T[:-2], ((0, 0), (0, padding)))

    def step(carry: tuple[Array, Array], stored: tuple[Array, Array]) -> tuple[tuple[Array, Array], None]:
        d_state, d_transposed = carry
        step_inputs, d_readouts = stored
        d_outputs = jnp.concatenate([leak * d_state, d_readouts, jnp.zeros((padding, len(cell)), jnp.float32)])
        d_state = (1 - leak) * d_state + (1 - step_inputs[:-2] ** 2) * matmul(transposed, d_outputs)
        return (d_state, d_transposed + matmul(step_inputs, d_outputs.T)), None

    zeros = jnp.zeros_like(inputs[0, :-2]), jnp.zeros((size, size + padding), jnp.float32)
    stored = inputs, jnp.stack([d_mean, d_variance], 1)
    (d_state, d_transposed), _ = jax.lax.scan(step, zeros, stored, reverse=True)
    return loss, Stacked(
        total.weights + connected(size) * d_transposed.T[:size], total.initial_states.at[cell].add(d_state.T)
    )
