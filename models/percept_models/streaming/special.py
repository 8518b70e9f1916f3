"""Logarithm, digamma and log-gamma for positive arguments, as short branch-free series that vectorise.

The last two step their argument up with the recurrence, and then sum Stirling's series. JAX's own versions also
serve negative arguments, which would make them most of the cost of a judgment.
"""

import math

import jax.numpy as jnp
from jax import Array, lax

from percept_models.compiler import polynomial

_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730)


def log(x: Array) -> Array:
    """XLA's logarithm vectorises in single precision only. In double, sum the series of 2 artanh(s)."""
    if x.dtype != jnp.float64:
        return jnp.log(x)
    bits = lax.bitcast_convert_type(x, jnp.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    mantissa = lax.bitcast_convert_type(bits - (exponent << 52), x.dtype)  # from sqrt(1/2) to sqrt(2)
    s = (mantissa - 1) / (mantissa + 1)
    return exponent.astype(x.dtype) * math.log(2) + s * polynomial([2 / k for k in range(1, 21, 2)], s * s)


def _stepped(x: Array) -> tuple[Array, Array, Array, tuple[float, ...]]:
    """x + k, the product x (x + 1) ... (x + k - 1), its derivative, and the terms that x's precision needs."""
    steps, terms = (8, 6) if x.dtype == jnp.float64 else (3, 3)
    product, derivative = x, jnp.ones_like(x)
    for step in range(1, steps):
        product, derivative = product * (x + step), derivative * (x + step) + product
    return x + steps, product, derivative, _BERNOULLI[:terms]


def digamma(x: Array) -> Array:
    z, product, derivative, bernoulli = _stepped(x)
    inverse = 1 / z
    series = polynomial([b / (2 * k) for k, b in enumerate(bernoulli, 1)], inverse * inverse)
    return log(z) - inverse * (0.5 + inverse * series) - derivative / product


def lgamma(x: Array) -> Array:
    z, product, _, bernoulli = _stepped(x)
    inverse = 1 / z
    series = polynomial([b / (2 * k * (2 * k - 1)) for k, b in enumerate(bernoulli, 1)], inverse * inverse)
    return (z - 0.5) * log(z) - z + math.log(2 * math.pi) / 2 + inverse * series - log(product)
