"""The network and its forward pass. Magnitudes are already divided by the study's `scale`."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int

STEPS = 22
VARIANCE_FLOOR = 1e-5

# A GPU would otherwise round the factors to 10 bits, and miss the reference values.
matmul = partial(jnp.matmul, precision="highest")


class Network(NamedTuple):
    """What is learned. `w_rec[i, j]` is the weight from unit j to unit i."""

    w_in: Float[Array, " unit"]
    w_rec: Float[Array, "unit unit"]
    bias: Float[Array, " unit"]
    w_mean: Float[Array, " unit"]
    b_mean: Float[Array, ""]
    w_var: Float[Array, " unit"]
    b_var: Float[Array, ""]
    initial_states: Float[Array, "cell unit"]


class Constants(NamedTuple):
    """What is not learned. Either H may be infinite, which ignores that signal, but not both."""

    tau: float = 2.0
    sensor_variance: float = 0.001
    h_prior: float = 1.0
    h_sensor: float = 1.0


class Trace(NamedTuple):
    """All that a network computes. `mean` and `variance` at step t predict the response ramp at t + 1."""

    mean: Float[Array, "trial step"]
    variance: Float[Array, "trial step"]
    posterior: Float[Array, "trial step"]
    """The input z that the network received."""
    state: Float[Array, "trial step unit"]
    """The potentials u after each update."""


def ramp(magnitude: Float[ArrayLike, "*trial"]) -> Float[Array, "*trial step"]:
    """A magnitude as a line that starts at -1 and ends at 2 * magnitude - 1."""
    return -1 + 2 * jnp.asarray(magnitude)[..., None] * jnp.arange(STEPS) / (STEPS - 1)


def initial_network(key: np.random.Generator | int, units: int, cells: int) -> Network:
    """An untrained network, drawn on the host so that nothing is compiled. `key` may be a seed."""
    random = np.random.default_rng(key)
    limit = np.sqrt(3 / units)
    drawn = (
        random.uniform(-np.sqrt(3), np.sqrt(3), units),
        random.uniform(-limit, limit, (units, units)),
        random.normal(0, 1 / units, units),
        random.uniform(-limit, limit, units),
        random.normal(0, 1 / units),
        random.uniform(-limit, limit, units),
        random.normal(0, 1 / units),
        np.zeros((cells, units)),
    )
    return Network._make(np.asarray(values, np.float32) for values in drawn)


def fuse(mean: Array, variance: Array, sensed: Array, noise: Array | float, constants: Constants) -> Array:
    """Sample the posterior of a prediction and a sensed value. `noise` is standard normal."""
    prior_precision = 1 / (constants.h_prior * variance)
    sensor_precision = 1 / (jnp.asarray(constants.h_sensor) * constants.sensor_variance)
    posterior_variance = 1 / (prior_precision + sensor_precision)
    posterior_mean = posterior_variance * (mean * prior_precision + sensed * sensor_precision)
    return posterior_mean + jnp.sqrt(posterior_variance) * noise


@jax.jit
def unroll(
    network: Network,
    cell: Int[ArrayLike, " trial"],
    stimulus: Float[ArrayLike, " trial"],
    noise: Float[ArrayLike, "trial step"],
    constants: Constants,
) -> Trace:
    """Run trials and keep everything. `noise` is standard normal, or zero for no sampling.

    Step 0 has no prediction to fuse, so `noise[:, 0]` is not used.
    """

    def step(carry: tuple[Array, Array], following: tuple[Array, Array]) -> tuple[tuple[Array, Array], Trace]:
        state, posterior = carry
        activity = jnp.tanh(state)
        mean = jnp.tanh(matmul(activity, network.w_mean) + network.b_mean)
        variance = jnp.exp(matmul(activity, network.w_var) + network.b_var) + VARIANCE_FLOOR
        drive = matmul(activity, network.w_rec.T) + posterior[:, None] * network.w_in + network.bias
        state += (drive - state) / constants.tau
        next_posterior = jax.lax.stop_gradient(fuse(mean, variance, *following, constants))
        return (state, next_posterior), Trace(mean, variance, posterior, state)

    sensed = ramp(stimulus).T
    following = jnp.roll(sensed, -1, 0), jnp.roll(jnp.asarray(noise).T, -1, 0)
    _, trace = jax.lax.scan(step, (network.initial_states[cell], sensed[0]), following)
    return Trace._make(jnp.swapaxes(values, 0, 1) for values in trace)


def negative_log_likelihood(mean: Array, variance: Array, target: Array) -> Array:
    # The paper's Eq. 1 lacks the first half; its networks were trained with it.
    return 0.5 * jnp.log(2 * jnp.pi * variance) + (target - mean) ** 2 / (2 * variance)
