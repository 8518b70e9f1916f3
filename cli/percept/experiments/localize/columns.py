"""Columns that several tables share."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept_models.statistics.estimates import mean_estimate

ROUNDING = 6


def with_interval_columns(name: str, per_run: NDArray) -> dict[str, NDArray]:
    """The mean over runs, which are the first axis, and its 95% interval."""
    estimate = mean_estimate(np.moveaxis(per_run, 0, -1))
    low, high = estimate.interval()
    return {name: estimate.value, f"{name}_low": low, f"{name}_high": high}


def whole_steps(table: pd.DataFrame, column: str = "step") -> pd.DataFrame:
    """Leaves a step and the ends of its interval empty where they are not within the run."""
    steps = table[[column, "low", "high"]].astype(float)
    return table.assign(**steps.where(np.isfinite(steps)).astype("Int64"))
