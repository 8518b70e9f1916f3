"""The S-CTRNN written the obvious way: in NumPy to check the kernels, and in textbook JAX to time them."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from percept_models.sctrnn.network import Constants, Trace


def ramp(magnitude):
    return -1 + 2 * magnitude[:, None] * np.arange(22) / 21


def forward(network, cell, stimulus, noise, constants):
    """One trial at a time, in double precision. Both H are finite."""
    w_in, w_rec, bias, w_mean, b_mean, w_var, b_var, initial_states = (np.float64(each) for each in network)
    mean, var, posterior = np.zeros((3, len(cell), 22))
    state = np.zeros((len(cell), 22, len(bias)))
    for trial, x in enumerate(ramp(stimulus)):
        u = initial_states[cell[trial]]
        for t in range(22):
            z = x[0]
            if t > 0:
                p = constants.h_prior * var[trial, t - 1]
                s = constants.h_sensor * constants.sensor_variance
                post_var = p * s / (p + s)
                z = post_var * (mean[trial, t - 1] / p + x[t] / s) + np.sqrt(post_var) * noise[trial, t]
            h = np.tanh(u)
            mean[trial, t] = np.tanh(w_mean @ h + b_mean)
            var[trial, t] = np.exp(w_var @ h + b_var) + 1e-5
            u = (1 - 1 / constants.tau) * u + (w_rec @ h + w_in * z + bias) / constants.tau
            posterior[trial, t], state[trial, t] = z, u
    return Trace(mean, var, posterior, state)


def textbook_nll(network, cell, stimulus, response, noise, constants):
    """The NLL summed over trials and steps: trials by units, and `lax.scan` over the steps."""
    tau, s = constants.tau, constants.sensor_variance

    def step(carry, inputs):
        u, z = carry
        next_x, next_y, next_noise = inputs
        h = jnp.tanh(u)
        mean = jnp.tanh(h @ network.w_mean + network.b_mean)
        var = jnp.exp(h @ network.w_var + network.b_var) + 1e-5
        u = (1 - 1 / tau) * u + (h @ network.w_rec.T + z[:, None] * network.w_in + network.bias) / tau
        post_var = var * s / (var + s)
        z = post_var * (mean / var + next_x / s) + jnp.sqrt(post_var) * next_noise
        nll = 0.5 * jnp.log(2 * jnp.pi * var) + (next_y - mean) ** 2 / (2 * var)
        return (u, jax.lax.stop_gradient(z)), nll.sum()

    x, y = ramp(stimulus).T, ramp(response).T
    return jax.lax.scan(step, (network.initial_states[cell], x[0]), (x[1:], y[1:], noise.T[1:]))[1].sum()


def textbook_loss(network, cell, stimulus, response, noise, constants):
    spread = network.initial_states - network.initial_states.mean(0)
    return textbook_nll(network, cell, stimulus, response, noise, constants) + (spread**2).sum() / 2e7


ADAM = optax.adam(0.001)


@jax.jit
def textbook_epoch(network, moments, key, trials):
    """One step of the paper's recipe, with `jax.grad`. Start from `moments = ADAM.init(network)`."""
    key, noise_key = jax.random.split(key)
    noise = jax.random.normal(noise_key, (len(trials.cell), 22))
    updates, moments = ADAM.update(jax.grad(textbook_loss)(network, *trials, noise, Constants()), moments)
    return optax.apply_updates(network, updates), moments, key
