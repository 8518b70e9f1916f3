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


def clear_argmax(values: Array, margin: float) -> tuple[Array, Array]:
    """Where the largest of some doubles is, and whether it surely leads all others by more than `margin`.

    The largest must not be negative. A lead of under a part in 10^7 may be missed, and the place then means nothing.
    XLA makes scalar code of `argmax`, but vector code of this one longer pass, which saves 40% of MOS's life.
    """

    def level(values: Array) -> Array:
        """Doubles that are not negative sort as their bits do. The low bits are dropped, to make room for a place."""
        return lax.bitcast_convert_type(values, jnp.int64) >> 26 << 26

    def ends_of_the_top_level(values: Array) -> tuple[Array, Array]:
        places, levels = jnp.arange(len(values), dtype=jnp.int64), level(values)
        keys = [levels + places, levels + (len(values) - 1 - places)]
        last, first = lax.reduce(keys, [np.int64(-1)] * 2, lambda one, other: jax.tree.map(lax.max, one, other), [0])
        return len(values) - 1 - first % 2**26, last % 2**26

    first, last = unfused(ends_of_the_top_level, values)
    largest = values[last]
    return last.astype(jnp.uint32), (first == last) & (level(largest - margin) == level(largest))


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
