"""The settings of `percept sweep-h`."""

import math
from typing import Annotated

from pydantic import AfterValidator, Field

from percept.config.schema import Count, Distinct, InputPath, PositiveOrInfinite, RunConfig, Settings

PAPER_H = [1, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.09, 0.08, 0.07, 0.06, 0.05]
DEFAULT_H = sorted([100, 20, 5, 2, 1.4, 0.7, *PAPER_H, 0.035, 0.025, 0.018, 0.01, 0.005, 0.002, 0.001], reverse=True)


def _sweepable(values: list[float]) -> list[float]:
    finite = [value for value in values if math.isfinite(value)]
    if not set(finite) - {1}:
        raise ValueError("needs a finite value other than 1")
    if not all(1e-12 <= value <= 1e12 for value in finite):
        raise ValueError("should lie between 1e-12 and 1e12, or be inf")
    return values


HValues = Annotated[Distinct[PositiveOrInfinite], AfterValidator(_sweepable)]


class Noise(Settings):
    """The posterior noise, which is the same at every H."""

    draws: Count | None = Field(None, le=1000)
    """Draws that each reproduction is averaged over. `null`: 10, or fewer where a cell has so many trials that it
    still gets 600 in all."""
    sample: bool = True
    """With `false` the posterior's mean is used."""


class SweepConfig(RunConfig):
    """What every experiment that matches H is given."""

    run: InputPath | None = None
    """The training run. `null`: the newest complete one."""
    reference: str | None = None
    """The condition whose cells are swept. `null`: the one with the lowest mean regression index."""
    h_prior: HValues = Field([float(value) for value in DEFAULT_H])
    """Factors on the prior's variance. 1 is always included; `inf` ignores the prior."""
    evaluation: Noise = Field(default_factory=Noise)


class Config(SweepConfig):
    h_sensor: HValues | None = None
    """Factors on the sensor's variance. `null`: the reciprocals of `h_prior`."""
    resamples: Count = Field(10_000, ge=100, le=100_000)
    """Bootstrap resamples of the subjects."""
