"""What an observer is, and what it is shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from jax import Array
from jaxtyping import ArrayLike, Bool, Float

from percept_models.fitting.parameters import Parameter

Scalar = Float[Array, ""]
PerTrial = Float[Array, " trials"]
Values = Mapping[str, Scalar]
Runs = Literal["batched", "compiled", "plain"]
"""Differentiated by JAX on blocks of padded cells; compiled for each cell's own length; or called as plain Python."""

RESPONSE_PARAMETERS = ("gain", "bias", "noise", "power")


class Cell(NamedTuple):
    """One subject's stimuli in one condition. It holds no responses, so no estimate can depend on a held-out one."""

    stimulus: PerTrial
    """s, in presentation order. Where conditions are interleaved, the other conditions' stimuli are among them."""
    first: Bool[Array, " trials"]
    """Marks the trials that begin a sequence."""
    mean: Scalar
    """c. Like the rest, it describes the cell's own stimuli."""
    low: Scalar
    """a."""
    high: Scalar
    """b."""
    d0: Scalar
    """The log scale is z = ln(1 + s / d0)."""
    log_mean: Scalar
    """The mean of z."""

    @staticmethod
    def of(stimulus: np.ndarray, first: np.ndarray, own: np.ndarray, d0: float | None) -> "Cell":
        """In NumPy. `own` holds the cell's own stimuli."""
        origin = np.float64(d0 or own.mean() / 10)
        log_mean = np.log1p(own / origin).mean() if own.min() > 0 else np.float64(np.nan)
        return Cell._make([stimulus, first, own.mean(), own.min(), own.max(), origin, log_mean])

    def copy(self) -> "Cell":
        """In NumPy, for a function that may write into its argument."""
        return Cell._make(np.copy(part)[()] for part in self)


@dataclass(frozen=True)
class Observer:
    """A way to estimate each trial's stimulus. The response stage turns the estimates into responses."""

    name: str
    parameters: Mapping[str, Parameter] = field(hash=False)
    """Its own, without those of the response stage."""
    estimate: Callable[[Values, Cell], ArrayLike]
    """Takes the parameters' values by name and a cell, and returns one estimate per trial."""
    log_scale: bool = field(default=False, kw_only=True)
    """Whether the estimates are of z rather than s."""
    sequential: bool | None = field(default=None, kw_only=True)
    """Whether an estimate depends on other trials. With None, `checks.checked` finds out."""
    runs: Runs = field(default="batched", kw_only=True)
    """How `estimate` has to be called, which `checks.checked` finds out too."""

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not (self.name.isidentifier() and self.name.isascii()):
            raise ValueError(f"A model's name is made of letters, digits and underscores, unlike {self.name!r}.")
        if not isinstance(self.parameters, Mapping) or not callable(self.estimate):
            raise TypeError("An Observer takes a name, a dict of parameters and a function, in that order.")
        for name, parameter in self.parameters.items():
            if not isinstance(name, str) or not isinstance(parameter, Parameter):
                raise TypeError(f"Declare {name!r} by its name, as Parameter(low=..., high=..., start=...).")
            if name in RESPONSE_PARAMETERS:
                raise ValueError(f"The response stage already has a parameter `{name}`. Choose another name.")

    @property
    def needs_positive(self) -> bool:
        return self.log_scale
