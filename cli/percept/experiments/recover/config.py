"""The settings of `percept recover`."""

import math
from typing import Annotated, Self

from pydantic import Field, model_validator

from percept.config.schema import Count, Distinct, InputPath, Positive
from percept.networks.settings import SweepConfig

STUDIES, MOST_STUDIES = 500, 100_000
MOST_TRIALS_IN_A_STUDY = 1_000_000


class Config(SweepConfig):
    run: InputPath | None = None
    """A training run or a fit. `null`: the newest one made from this folder."""
    true_h: Distinct[Positive] = Field([0.4, 0.2, 0.1], title="True H_prior")
    """The values of H_prior to simulate. With 1, the power is the rate of false alarms."""
    subjects: Distinct[Annotated[Count, Field(ge=2, le=2000)]] | None = Field(None, title="Subjects")
    """Subjects per study, drawn with replacement; a list compares sizes. `null`: the run's own subjects."""
    trials: Distinct[Annotated[Count, Field(ge=3, le=10_000)]] | None = Field(None, title="Trials per cell")
    """Trials per cell, made from the run's own; a list compares sizes. `null`: each subject's own trials."""
    paired: bool | None = None
    """Whether the same subjects respond at both H; with `false`, two groups of `subjects` each. `null`: `false` if
    the run has groups, or if its conditions share nobody."""
    studies: Count | None = Field(None, le=MOST_STUDIES, title="Simulated studies")
    """Simulated studies for each size, and each true H or model. `null`: 500, or for a fit enough for 200 cells."""
    models: Distinct[str] | None = None
    """For a fit: the models to simulate and compare. `null`: all of the fit's."""

    @property
    def swept(self) -> list[float]:
        """The values that a match uses, descending from 1."""
        return sorted({1.0, *(h for h in self.h_prior if h < 1 and math.isfinite(h))}, reverse=True)

    @model_validator(mode="after")
    def _feasible(self) -> Self:
        low = self.swept[-1]
        if outside := [h for h in self.true_h if not low <= h <= 1 / low]:
            raise ValueError(f"`true_h` {outside[0]:g} lies outside the swept range, {low:g} to {1 / low:g}")
        subjects, trials = self.subjects or [1], self.trials or [1]
        if (self.studies or STUDIES) * len(self.true_h) * len(subjects) * len(trials) > MOST_STUDIES:
            raise ValueError(f"`studies` over all true H and sizes come to more than the limit of {MOST_STUDIES:,}")
        return self
