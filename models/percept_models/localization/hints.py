"""Hints for XLA's CPU compiler. They rest on its internals, so they may change speed but never a result.

Each is attached to one call, so it also works where JAX has already started.
"""

from collections.abc import Callable
from typing import Any

import jax
from jax.experimental.xla_metadata import set_xla_metadata

from percept_models.compiler import VECTOR_BITS

LANES = VECTOR_BITS // 64
"""Doubles in the widest vector register."""


def unfused(function: Callable[..., Any], *arguments: Any) -> Any:
    """Store the result, rather than let XLA merge the function into whatever uses it."""
    return set_xla_metadata(jax.jit(function)(*arguments), inlineable="false")


def as_one_kernel(function: Callable[..., Any], *arguments: Any) -> Any:
    """Compile a loop into one native function. XLA otherwise dispatches each operation of each step."""
    return set_xla_metadata(jax.jit(function)(*arguments), inlineable="false", xla_cpu_small_call="true")
