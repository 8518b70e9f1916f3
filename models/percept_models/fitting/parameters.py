"""A model's parameters, declared as data."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

NEAR_BOUND = 1e-4
"""A value within this share of the search range from a bound is on that bound."""


@dataclass(frozen=True)
class Parameter:
    """A number to fit, between `low` and `high`."""

    low: float
    high: float
    start: float | tuple[float, ...]
    """Several starts pair up with the other parameters' in the order listed, and the best fit is kept."""
    log_offset: float | None = None
    """With a number here, the search runs over ln(value + log_offset). Otherwise it runs over the value."""
    step: float | None = None
    """For a simulator: the first step of the search, on the search's scale."""
    label: str = ""
    """What it means, in a few words, for tables and axes."""
    skewed: bool = False
    """Whether estimates span orders of magnitude. If so, reports give medians and test on the search's scale."""

    def __post_init__(self) -> None:
        if not (isfinite(self.low) and isfinite(self.high) and self.low < self.high):
            raise ValueError(f"A parameter needs finite bounds with low below high, not {self.low} and {self.high}.")
        if not self.starts or not all(self.low <= start <= self.high for start in self.starts):
            raise ValueError(f"A parameter must start between {self.low:g} and {self.high:g}, not at {self.start}.")
        if self.log_offset is not None and self.low + self.log_offset <= 0:
            raise ValueError("To search on a log scale, low + log_offset must be positive.")

    @property
    def starts(self) -> tuple[float, ...]:
        return tuple(np.atleast_1d(self.start).astype(float).tolist())

    def to_search(self, value: ArrayLike) -> Floats:
        given = np.asarray(value, float)
        return given if self.log_offset is None else np.log(given + self.log_offset)

    def from_search(self, position: ArrayLike) -> Floats:
        given = np.asarray(position, float)
        return np.clip(given if self.log_offset is None else np.exp(given) - self.log_offset, self.low, self.high)

    def at_bound(self, value: ArrayLike) -> NDArray[np.bool_]:
        low, high = self.to_search([self.low, self.high])
        position = self.to_search(value)
        return np.minimum(position - low, high - position) <= NEAR_BOUND * (high - low)


class Model(Protocol):
    """What every model declares. It also says how to score trials, or how to simulate them."""

    @property
    def name(self) -> str: ...

    @property
    def parameters(self) -> Mapping[str, Parameter]: ...


class Space:
    """The box that a search moves in. It has one axis per parameter, and a fixed parameter's has no length."""

    def __init__(self, parameters: Mapping[str, Parameter], fixed: Mapping[str, float] | None = None) -> None:
        self.parameters, self.fixed = dict(parameters), dict(fixed or {})
        for name, value in self.fixed.items():
            if name not in parameters:
                raise ValueError(f"There is no parameter `{name}` to fix. There are: {', '.join(parameters)}.")
            low, high = parameters[name].low, parameters[name].high
            if not low <= value <= high:
                raise ValueError(f"`{name}` cannot be fixed at {value:g}: its bounds are {low:g} and {high:g}.")
        self.free = np.array([name not in self.fixed for name in parameters])
        self.low = self.to_search([self.fixed.get(name, each.low) for name, each in parameters.items()])
        self.high = self.to_search([self.fixed.get(name, each.high) for name, each in parameters.items()])

    def to_search(self, values: ArrayLike) -> Floats:
        """Parameters are on the last axis, here and in the next two."""
        given = np.asarray(values, float)
        return np.stack([each.to_search(given[..., axis]) for axis, each in enumerate(self.parameters.values())], -1)

    def from_search(self, position: Floats) -> Floats:
        values = np.stack([each.from_search(position[..., i]) for i, each in enumerate(self.parameters.values())], -1)
        return np.where(self.free, values, [self.fixed.get(name, 0.0) for name in self.parameters])

    def stretch(self, position: Floats) -> Floats:
        """The derivative of each value by its position."""
        is_log = np.array([each.log_offset is not None for each in self.parameters.values()])
        return np.exp(np.where(is_log, position, 0))

    def at_bound(self, values: Floats) -> NDArray[np.bool_]:
        flags = [each.at_bound(values[..., axis]) for axis, each in enumerate(self.parameters.values())]
        return np.stack(flags, -1) & self.free

    def named(self, position: Floats) -> dict[str, float]:
        return dict(zip(self.parameters, self.from_search(position).tolist(), strict=True))

    @property
    def starts(self) -> Floats:
        """One position a row. A parameter with fewer starts than the others repeats its last."""
        listed = [[self.fixed[name]] if name in self.fixed else each.starts for name, each in self.parameters.items()]
        count = max(len(starts) for starts in listed)
        return self.to_search([[starts[min(row, len(starts) - 1)] for starts in listed] for row in range(count)])
