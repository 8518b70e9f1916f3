"""What a run records about the observers that it fitted, so that its report needs neither JAX nor a user's file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from percept_models.fitting.parameters import Parameter

FEWEST_RESPONSES = 10
"""In a cell that is to have estimates: twice the parameters of the largest built-in model."""
FEWEST_WITH_NEIGHBOURS = 16
"""In a cell that is to have history weights: twice the terms of their regression."""
OBSERVED = "observed"
"""Stands for the data in a column of models."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    parameters: Mapping[str, Parameter]
    """Its own, then those of the response stage."""
    own_parameters: Sequence[str]
    fixed: Mapping[str, float]
    sequential: bool
    log_scale: bool
    runs: Literal["batched", "compiled", "plain"]
    origin: str | None
    """For a user's model: its file's name without folders, or "a Python object"."""

    @property
    def free(self) -> list[str]:
        return [name for name in self.parameters if name not in self.fixed]


@dataclass(frozen=True, kw_only=True)
class Lineup:
    entries: Sequence[Entry]
    lapse: float
    d0: float | None
    signed_range: float | None
    """The range of the stimuli, if some are not positive."""
    need_order: Sequence[str] = ()
    """The built-in models that declaring the order would allow."""
    need_positive: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return [entry.name for entry in self.entries]

    def __getitem__(self, name: str) -> Entry:
        return self.entries[self.names.index(name)]


def scale_name(name: str, parameter: Parameter | None) -> str:
    """What is tested and drawn, such as "ln(q + 0.001)"."""
    if parameter is None or not parameter.skewed or parameter.log_offset is None:
        return name
    return f"ln({name} + {parameter.log_offset:g})" if parameter.log_offset else f"ln({name})"
