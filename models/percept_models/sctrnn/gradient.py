"""The loss and its gradient, by a backward pass written out by hand."""

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from percept_models.compiler import matmul
from percept_models.sctrnn.network import (
    VARIANCE_FLOOR,
    Constants,
    Stacked,
    forward,
    negative_log_likelihood,
    targets,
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
    end_weight: float = 1.0,
) -> tuple[Float[Array, ""], Stacked]:
    """The NLL, weighted by trial and summed over trials and steps, and `total` plus its gradient.

    In the gradient, the last step's mean counts `end_weight` times.
    """
    inputs, mean, variance, _ = forward(network, cell, stimulus, noise, constants)
    target = targets(response)
    loss = matmul(negative_log_likelihood(mean, variance, target), weight).sum()
    step_weight = np.append(np.ones(len(mean) - 1, np.float32), np.float32(end_weight))[:, None]
    precision = 1 / variance
    error = (mean - target) * precision
    d_mean = step_weight * weight * error * (1 - mean**2)
    d_variance = weight * (precision - error**2) * (variance - VARIANCE_FLOOR) / 2

    # One array holds the derivatives by the next state and by the read-outs, and is updated in place. It is
    # padded because the product for the weights' gradient is a quarter faster when its rows fill whole vectors.
    size, leak = len(network.weights), 1 / constants.tau
    padding = -size % VECTOR
    is_state = np.arange(size + padding) < size - 2
    kept, gain = jnp.where(is_state, 1 - leak, 0)[:, None], jnp.where(is_state, leak, 1)
    transposed = gain * jnp.pad(network.weights.T[:-2], ((0, 0), (0, padding)))

    def with_readouts(d_state: Array, step: Array | int) -> Array:
        zeros = jnp.zeros((padding, len(cell)), jnp.float32)
        return jnp.concatenate([d_state, d_mean[step][None], d_variance[step][None], zeros])

    def step_back(carry: tuple[Array, Array], step: Array) -> tuple[tuple[Array, Array], None]:
        d_outputs, d_transposed = carry
        d_transposed += matmul(inputs[step], d_outputs.T)
        through_activity = (1 - inputs[step][:-2] ** 2) * matmul(transposed, d_outputs)
        # After step 0 the read-outs' rows wrap around, and are not used.
        return (kept * d_outputs + with_readouts(through_activity, step - 1), d_transposed), None

    last = with_readouts(jnp.zeros_like(inputs[0, :-2]), -1), jnp.zeros((size, size + padding), jnp.float32)
    (d_outputs, d_transposed), _ = jax.lax.scan(step_back, last, jnp.arange(len(inputs)), reverse=True)
    return loss, Stacked(
        total.weights + connected(size) * (gain * d_transposed).T[:size],
        total.initial_states.at[cell].add(d_outputs[: size - 2].T),
    )
