from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Gait:
    """A user's own model of a step."""

    name: str
    stride: Callable[[float], float]
