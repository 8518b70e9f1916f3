"""The network and its forward pass. Magnitudes are already placed on the network's scale."""

from types import ModuleType
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Int

from percept_models.compiler import matmul

STEPS = 22
VARIANCE_FLOOR = 1e-5

AnyArray = Array | np.ndarray
"""NumPy's on the host, JAX's inside a kernel."""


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
    sensor_variance: float | Float[AnyArray, " cell"] = 0.001
    h_prior: float | Float[AnyArray, " trial"] = 1.0
    h_sensor: float | Float[AnyArray, " trial"] = 1.0

    def traced(self, cells: int) -> "Constants":
        """In one shape and type however they were given, so that a kernel is compiled once."""
        each = self._replace(sensor_variance=np.broadcast_to(self.sensor_variance, cells))
        return Constants(*(np.asarray(value, np.float32) for value in each))  # type: ignore[arg-type]


class Trace(NamedTuple):
    """All that a network computes. `mean` and `variance` at step t predict the response ramp at t + 1."""

    mean: Float[Array, "trial step"]
    variance: Float[Array, "trial step"]
    posterior: Float[Array, "trial step"]
    """The input z that the network received."""
    state: Float[Array, "trial step unit"]
    """The potentials u after each update."""


class Stacked(NamedTuple):
    """A network as the kernels hold it: one product with (h, z, 1) gives the drive and both read-outs.

    w_rec   w_in  bias
    w_mean  0     b_mean
    w_var   0     b_var
    """

    weights: Float[Array, "unit+2 unit+2"]
    initial_states: Float[Array, "cell unit"]


class Pass(NamedTuple):
    """A forward pass with trials last, so that every operation runs along whole vectors."""

    inputs: Float[Array, "step unit+2 trial"]
    """What the stacked weights multiply: h, z and 1."""
    mean: Float[Array, "step trial"]
    variance: Float[Array, "step trial"]
    state: Float[Array, "step unit trial"]


def stack(network: Network, xp: ModuleType = np) -> Stacked:
    """`xp` is `jax.numpy` in traced code."""
    rows = [
        xp.column_stack([network.w_rec, network.w_in, network.bias]),
        xp.hstack([network.w_mean, 0, network.b_mean]),
        xp.hstack([network.w_var, 0, network.b_var]),
    ]
    return Stacked(xp.vstack(rows).astype(np.float32), xp.asarray(network.initial_states, np.float32))


def unstack(stacked: Stacked) -> Network:
    drive, mean, var = stacked.weights[:-2], stacked.weights[-2], stacked.weights[-1]
    return Network(
        drive[:, -2], drive[:, :-2], drive[:, -1], mean[:-2], mean[-1], var[:-2], var[-1], stacked.initial_states
    )


def ramp_at(step: ArrayLike, magnitude: ArrayLike) -> Array:
    return -1 + jnp.float32(step) * (2 / (STEPS - 1)) * magnitude


def ramp(magnitude: Float[ArrayLike, "*trial"]) -> Float[Array, "*trial step"]:
    """A magnitude as a line that starts at -1 and ends at 2 * magnitude - 1."""
    return ramp_at(np.arange(STEPS), jnp.asarray(magnitude)[..., None])


def targets(response: Float[Array, " trial"]) -> Float[Array, "21 trial"]:
    """What steps 0 to 20 are trained to predict: the next point of the response's ramp."""
    return ramp_at(np.arange(1, STEPS)[:, None], response)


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
    # The two precisions times `variance`: an infinite H is a weight of zero, and a trial needs one division.
    prior_weight = 1 / jnp.asarray(constants.h_prior)
    sensor_weight = variance * (1 / jnp.asarray(constants.h_sensor * constants.sensor_variance))
    total = prior_weight + sensor_weight
    return (prior_weight * mean + sensor_weight * sensed + jnp.sqrt(variance * total) * noise) / total


def forward(
    network: Stacked,
    cell: Int[Array, " trial"],
    stimulus: Float[Array, " trial"],
    noise: Float[Array, "step trial"],
    constants: Constants,
) -> Pass:
    """Take one step per row of `noise`. Row t samples the input of step t + 1."""
    units, leak = network.initial_states.shape[1], 1 / constants.tau
    if jnp.ndim(constants.sensor_variance):
        constants = constants._replace(sensor_variance=jnp.asarray(constants.sensor_variance)[cell])

    def predict(outputs: Float[Array, "*step 2 trial"]) -> tuple[Array, Array]:
        mean = jnp.tanh(outputs[..., 0, :])  # tanh(w_mean . h + b_mean)
        variance = jnp.exp(outputs[..., 1, :]) + VARIANCE_FLOOR  # exp(w_var . h + b_var)
        return mean, variance

    def step(carry: tuple[Array, Array], following: tuple[Array, Array]) -> tuple[tuple[Array, Array], tuple]:
        (u, z), (next_step, next_noise) = carry, following
        h = jnp.tanh(u)
        inputs = jnp.vstack([h, z, jnp.ones_like(z)])
        products = matmul(network.weights, inputs)
        drive, outputs = products[:units], products[units:]  # The drive is w_rec h + w_in z + bias.
        mean, variance = predict(outputs)
        u = u + leak * (drive - u)
        z = fuse(mean, variance, ramp_at(next_step, stimulus), next_noise, constants)
        return (u, jax.lax.stop_gradient(z).astype(u.dtype)), (inputs, outputs, u)

    start = network.initial_states[cell].T, jnp.full(len(cell), -1, jnp.float32)
    _, (inputs, outputs, state) = jax.lax.scan(step, start, (jnp.arange(1, len(noise) + 1), noise))
    return Pass(inputs, *predict(outputs), state)


@jax.jit
def unroll(
    network: Network,
    cell: Int[Array, " trial"],
    stimulus: Float[Array, " trial"],
    noise: Float[Array, "trial step"],
    constants: Constants,
) -> Trace:
    """Run trials and keep everything. `noise` is standard normal, or zero for no sampling.

    Step 0 has no prediction to fuse, so `noise[:, 0]` is not used.
    """
    inputs, mean, variance, state = forward(stack(network, jnp), cell, stimulus, jnp.roll(noise.T, -1, 0), constants)
    return Trace._make(jnp.moveaxis(values, -1, 0) for values in (mean, variance, inputs[:, -2], state))


def negative_log_likelihood(mean: Array, variance: Array, target: Array) -> Array:
    # The paper's Eq. 1 lacks the first half; its networks were trained with it.
    return 0.5 * jnp.log(2 * jnp.pi * variance) + (target - mean) ** 2 / (2 * variance)
