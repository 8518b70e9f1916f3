"""Random targets and readings. They do not depend on the agent, so they are drawn ahead, in blocks."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Int, UInt32

from percept_models.compiler import unfused, vector_kernel
from percept_models.localization.world import World

BLOCK = 2**15
"""Steps per block. Changing it changes every run's random numbers."""


class Trials(NamedTuple):
    targets: Int[Array, "runs steps"]
    readings: Int[Array, "runs sensors steps"]
    luck: UInt32[Array, "runs steps"]
    """Breaks ties between actions."""


@jax.enable_x64()
def draw(world: World, seed: int, runs: range, block: int) -> Trials:
    """Steps `block * BLOCK` onward. A sensor's readings do not depend on the sensors listed after it."""
    deviations = np.sqrt([sensor.variance or 0.0 for sensor in world.sensors])
    working = np.array([sensor.working_steps - block * BLOCK for sensor in world.sensors], float)
    return _draw(seed, np.array(runs), block, world.positions, deviations, working)


@vector_kernel
@partial(jax.vmap, in_axes=(None, 0, None, None, None, None))
def _draw(seed: Array, run: Array, block: Array, positions: Array, deviations: Array, working: Array) -> Trials:
    key = jax.random.fold_in(jax.random.fold_in(jax.random.key(seed, impl="threefry2x32"), run), block)
    words = (2 + len(deviations)) * BLOCK
    bits = unfused(partial(random_bits, words=words), jax.random.key_data(key)).reshape(-1, BLOCK)
    uniform = ((bits.astype(jnp.int64) * positions) >> 32).astype(jnp.int32)
    centred = ((bits[2:] >> 8).astype(jnp.float32) - 2**23 + 0.5) / 2**23
    noise = (np.sqrt(2) * deviations[:, None]).astype(jnp.float32) * lax.erf_inv(centred)
    gaussian = jnp.clip(uniform[0] + jnp.round(noise), 0, positions - 1).astype(jnp.int32)
    return Trials(uniform[0], jnp.where(jnp.arange(BLOCK) < working[:, None], gaussian, uniform[2:]), bits[1])


def random_bits(key: UInt32[Array, " 2"], words: int) -> UInt32[Array, " words"]:
    """The words of `jax.random.bits`: Threefry-2x32, with its rounds written out.

    On a CPU, JAX makes a pass over memory for every four rounds. This saves 5% of MOS's life, and 10% of a rival's.
    """
    keys = [key[0], key[1], key[0] ^ key[1] ^ np.uint32(0x1BD11BDA)]
    left, right = keys[0], jnp.arange(words, dtype=jnp.uint32) + keys[1]
    for group in range(1, 6):
        for rotation in (13, 15, 26, 6) if group % 2 else (17, 29, 16, 24):
            left = left + right
            right = left ^ (right << rotation | right >> (32 - rotation))
        left, right = left + keys[group % 3], right + keys[(group + 1) % 3] + group
    return left ^ right
