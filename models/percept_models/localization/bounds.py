"""Confidence intervals on a mean reward, from its count, sum and sum of squares. All are in points."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int
from scipy.special import stdtrit

from percept_models.localization.agents import Bound

TOLERANCE = 1e-11
"""Ends this close are equal, so that no tie or touch is settled by how a machine happens to round."""
TABULATED = 2**14
"""Larger counts share the last t quantile. At alpha 0.1 that widens an interval by under 0.006%."""


class Triple(NamedTuple):
    n: Int[Array, "..."]
    total: Int[Array, "..."]
    """S, the sum of rewards."""
    squares: Int[Array, "..."]
    """Q, the sum of their squares."""

    @classmethod
    def of(cls, points: Int[Array, "..."]) -> "Triple":
        """The triple of a single reward."""
        return cls(jnp.ones_like(points), points, points * points)

    def without(self, other: "Triple") -> "Triple":
        return Triple(self.n - other.n, self.total - other.total, self.squares - other.squares)


class Interval(NamedTuple):
    high: Float[Array, "..."]
    half: Float[Array, "..."]
    """Half its length. With too few samples, both fields are infinite."""


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Confidence:
    """One family of bounds at one alpha. Only the family is compiled in."""

    bound: Bound = field(metadata={"static": True})
    scale: Float[np.ndarray, " counts"]
    """The part of the bound that depends on alpha: t squared by count, 1 / (4 alpha), or ln(3 / alpha)."""
    full_reward: float

    def interval(self, triple: Triple) -> Interval:
        n = triple.n.astype(float)
        above, below, offset = self._reach(triple)
        reach, share = jnp.sqrt(above / below) + offset, 1 / n
        unknown = self._too_few(triple)
        return Interval(
            jnp.where(unknown, jnp.inf, (triple.total.astype(float) + reach) * share),
            jnp.where(unknown, jnp.inf, reach * share),
        )

    def meets(self, triple: Triple, other: Interval) -> Bool[Array, "..."]:
        """Whether two intervals meet: |difference of their means| <= sum of their half-lengths.

        Multiplied by n and squared, that needs no root or division.
        """
        n, total = triple.n.astype(float), triple.total.astype(float)
        above, below, offset = self._reach(triple)
        gap = jnp.abs(n * (other.high - other.half) - total) - n * (other.half + TOLERANCE) - offset
        # An infinite `other` makes the gap NaN, which is not apart.
        apart = gap * jnp.abs(gap) * below > above
        return self._too_few(triple) | ~apart

    def _too_few(self, triple: Triple) -> Bool[Array, "..."]:
        return triple.n < (2 if self.bound == "student" else 1)

    def _reach(self, triple: Triple) -> tuple[Array, Array | float, Array | float]:
        """`n` times the half-length is `sqrt(above / below) + offset`."""
        n, total, squares = (part.astype(float) for part in triple)
        spread = n * squares - total * total
        spread = jnp.where(spread > 0, spread, 0)
        if self.bound == "student":
            count = jnp.minimum(triple.n, TABULATED - 1).astype(jnp.uint32)
            t_squared = jnp.asarray(self.scale).at[count].get(mode="promise_in_bounds", wrap_negative_indices=False)
            return t_squared * spread, n - 1, 0.0
        if self.bound == "chebyshev":
            return self.scale[0] * self.full_reward**2 * n, 1.0, 0.0
        return 2 * self.scale[0] * spread, n, 3 * self.scale[0] * self.full_reward


@lru_cache(maxsize=32)
def confidence(bound: Bound, alpha: float, full_reward: int) -> Confidence:
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha}")
    if bound == "student":
        scale = stdtrit(np.maximum(np.arange(TABULATED) - 1, 1), alpha / 2) ** 2
    else:
        scale = np.array([{"chebyshev": 0.25 / alpha, "bernstein": np.log(3 / alpha)}[bound]])
    return Confidence(bound, scale, float(full_reward))
