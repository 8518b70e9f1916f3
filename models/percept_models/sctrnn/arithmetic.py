"""Single-precision arithmetic that XLA turns into wide vector code.

On a CPU, a loop that holds XLA's own `tanh` or `exp` is three times slower than one with these polynomials.
"""

import math
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from percept_models.compiler import COMPILER_OPTIONS, polynomial

AnyArray = Array | np.ndarray
"""NumPy's on the host, JAX's inside a kernel."""

kernel = partial(
    jax.jit,
    compiler_options={
        **COMPILER_OPTIONS,
        # Library calls for matrix products only: sums are faster inside the loops that feed them.
        "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
        # Lets a loop update an array in place after a product has read it.
        "xla_cpu_copy_insertion_use_region_analysis": True,
        "xla_gpu_deterministic_ops": True,
    },
)
"""`jax.jit` for an outermost function. JAX does not let it be called from within another jitted one."""

# A GPU would otherwise round the factors to 10 bits, and miss the reference values.
matmul = partial(jnp.matmul, precision="highest")

# A minimax fit of tanh(x) / x in x^2, with a relative error of 1.3e-8 up to where tanh rounds to 1.
_TANH_LIMIT = 8.5
_TANH_NUMERATOR = (1.0, 0.134158597, 0.00353707884, 2.12993889e-05, 1.43330302e-08)
_TANH_DENOMINATOR = (1.0, 0.46749186, 0.0260344922, 0.000335377285, 8.17189074e-07)
_EXP_LIMIT = 40.0
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(8))


@jax.jit
def tanh(x: Array) -> Array:
    x = jnp.clip(x, -_TANH_LIMIT, _TANH_LIMIT)
    return x * polynomial(_TANH_NUMERATOR, x * x) / polynomial(_TANH_DENOMINATOR, x * x)


@jax.jit
def exp(x: Array) -> Array:
    """Constant beyond +-40, so that the square of the result is finite."""
    x = jnp.clip(x, -_EXP_LIMIT, _EXP_LIMIT).astype(jnp.float32)
    doublings = jnp.floor(x / math.log(2) + 0.5)
    power_of_two = jax.lax.bitcast_convert_type((doublings.astype(jnp.int32) + 127) << 23, jnp.float32)
    return power_of_two * polynomial(_EXP_SERIES, x - doublings * math.log(2))
