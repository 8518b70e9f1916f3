"""What all kernels share to get wide vector code on one thread from XLA."""

from collections.abc import Sequence
from typing import Any

from jax import Array

VECTOR_BITS = 512
COMPILER_OPTIONS: dict[str, Any] = {
    "xla_cpu_prefer_vector_width": VECTOR_BITS,
    # Tasks already fill the cores, and operations of a microsecond lose more by changing threads than they gain.
    "xla_cpu_enable_concurrency_optimized_scheduler": False,
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
}


def polynomial(coefficients: Sequence[float], x: Array) -> Array:
    """Lowest power first. Written out, because `jnp.polyval` is a loop, which does not fuse."""
    value = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        value = (value + coefficient) * x
    return value + coefficients[0]
