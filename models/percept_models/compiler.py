"""Every option and hint that we give XLA. They rest on its internals, so they may change speed but never a result.

Each is attached to one call, so it also works where JAX has already started.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.experimental.xla_metadata import set_xla_metadata

Result = TypeVar("Result")

VECTOR_BITS = 512
LANES = VECTOR_BITS // 64
"""Doubles in the widest vector register."""

COMPILER_OPTIONS: dict[str, int | str] = {
    "xla_cpu_prefer_vector_width": VECTOR_BITS,
    # Tasks already fill the cores, and operations of a microsecond lose more by changing threads than they gain.
    "xla_cpu_enable_concurrency_optimized_scheduler": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
}

vector_kernel = partial(jax.jit, compiler_options=COMPILER_OPTIONS)
"""`jax.jit` for wide vector code on one thread. JAX does not let it be called from within another jitted function."""

network_kernel = partial(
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
"""`vector_kernel` for a loop over matrix products."""

matmul = partial(jnp.matmul, precision="highest")
"""A GPU would otherwise round the factors to 10 bits, and miss the reference values."""


def unfused(function: Callable[..., Result], *arguments: object) -> Result:
    """Store the result, rather than let XLA merge the function into whatever uses it."""
    return set_xla_metadata(jax.jit(function)(*arguments), inlineable="false")


def as_one_kernel(function: Callable[..., Result], *arguments: object) -> Result:
    """Compile a loop into one native function. XLA otherwise dispatches each operation of each step."""
    return set_xla_metadata(jax.jit(function)(*arguments), inlineable="false", xla_cpu_small_call="true")


def polynomial(coefficients: Sequence[float], x: Array) -> Array:
    """Lowest power first. Written out, because `jnp.polyval` is a loop, which does not fuse."""
    value = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        value = (value + coefficient) * x
    return value + coefficients[0]
