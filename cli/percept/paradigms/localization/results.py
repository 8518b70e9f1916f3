"""Reading a localisation run, and the wording of its numbers."""

from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd
from numpy.typing import ArrayLike

from percept.report.content import with_interval
from percept.runner.stored import Run
from percept_models.localization.curves import COUNTS, Curves
from percept_models.statistics.estimates import mean_estimate


@dataclass(frozen=True)
class LocalizationSummary:
    reward: dict[str, float]
    """Each agent's mean over its life."""
    crossover: dict[str, int | None]
    bin_steps: int
    smoothing_steps: int
    final_after: int
    """The step after which the last tenth of life begins."""
    owners: dict[str, list[str]]
    gain_age: dict[str, int | None] = field(default_factory=dict)
    """For each probed agent, the age from which two senses beat the best one."""


@lru_cache(maxsize=2)
def stored_curves(run: Run) -> dict[str, Curves]:
    stored, width = run.arrays("counts"), run.config.reward_width
    return {
        label: Curves(stored["ends"], width, owners, *(stored[f"{name}_{number}"].astype(int) for name in COUNTS))
        for number, (label, owners) in enumerate(run.summary_as(LocalizationSummary).owners.items())
    }


def mean_text(per_run: ArrayLike, spec: str = ".3f") -> str:
    estimate = mean_estimate(per_run)
    low, high = estimate.interval()
    return with_interval(float(estimate.value), float(low), float(high), spec)


def measure_text(row: pd.Series, name: str, spec: str = ".3f") -> str:
    """A column of a table, with the interval in its `_low` and `_high` columns."""
    return with_interval(row[name], row[f"{name}_low"], row[f"{name}_high"], spec)


def step_text(row: pd.Series, column: str = "step") -> str:
    """A row of the table `crossover`, `shares` or `gain`."""
    value, low, high = (None if pd.isna(row[name]) else row[name] for name in (column, "low", "high"))
    return with_interval(value, low, high, ",.0f")
