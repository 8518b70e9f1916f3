"""Every option and hint that we give XLA. They rest on its internals, so they may change speed but never a result.

Each is attached to one call, so it also works where JAX has already started.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.experimental.xla_metadata import set_xla_metadata

Result = TypeVar("Result")

VECTOR_BITS = 512
LANES = VECTOR_BITS // 64
"""Doubles in the widest vector register."""
CACHE_LINE_BYTES = 64
CACHED_BYTES = 2**24
"""A larger table is prefetched, `STEPS_AHEAD` steps at a time."""
STEPS_AHEAD = 32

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
    """Keep a function apart, and store its result, rather than let XLA merge it into whatever uses it."""
    return _hinted(function, arguments, inlineable="false")


def as_one_kernel(function: Callable[..., Result], *arguments: object) -> Result:
    """Compile a loop into one native function. XLA otherwise dispatches each operation of each step, 10 times slower.

    JAX 0.12.2 silently declines if the loop's body, or a call within it, holds more than eight operations of which
    two on large arrays could run at once. So put each access to a large array in an `unfused` call of its own.
    """
    return _hinted(function, arguments, inlineable="false", xla_cpu_small_call="true")


def _hinted(function: Callable[..., Result], arguments: Sequence[object], **hints: str) -> Result:
    if jax.default_backend() != "cpu":
        return function(*arguments)
    return set_xla_metadata(jax.jit(function)(*arguments), **hints)


def within_rounding_of_max(values: Array, tolerance: float) -> Array:
    """`values >= max(values) - tolerance` along the last axis, for doubles of which the largest is not negative.

    XLA finds a maximum one element after another. Such doubles sort as their bits do, integers compare faster, and
    several short chains run side by side. The length must be a multiple of `LANES`.
    """
    bits = partial(lax.bitcast_convert_type, new_dtype=jnp.int64)
    lanes = unfused(lambda values: bits(values).reshape(*values.shape[:-1], -1, LANES).max(axis=-2), values)
    highest = lax.bitcast_convert_type(lanes.max(axis=-1, keepdims=True), jnp.float64)
    return bits(values) >= bits(highest - tolerance).clip(0)


def prefetch(table: Array, rows: Array, step: Array, total: Array) -> Array:
    """In a loop that needs `table[rows[step]]`, read ahead now and then, so that the cache misses overlap.

    What is read is added to `total`, which means nothing, but must be kept or XLA drops the reads.
    """
    if table.nbytes <= CACHED_BYTES:
        return total

    def read_ahead() -> Array:
        coming = lax.dynamic_slice_in_dim(rows, step + 1, STEPS_AHEAD)
        lines = np.arange(0, table[0].size, CACHE_LINE_BYTES // table.dtype.itemsize, dtype=np.uint32)
        cells = coming[:, None] * table[0].size + lines
        return total + table.ravel().at[cells].get(mode="promise_in_bounds").sum(dtype=total.dtype)

    return lax.cond(step % STEPS_AHEAD == 0, read_ahead, lambda: total)


def polynomial(coefficients: Sequence[float], x: Array) -> Array:
    """Lowest power first. Written out, because `jnp.polyval` is a loop, which does not fuse."""
    value = coefficients[-1] * x
    for coefficient in coefficients[-2:0:-1]:
        value = (value + coefficient) * x
    return value + coefficients[0]
