"""The listeners' opening percepts, durations and buildup, with each model's prediction beside them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from percept.paradigms.streaming.folds import Split
from percept.paradigms.streaming.reports import Reports
from percept.paradigms.streaming.scores import Predictions
from percept_models.streaming.phases import KINDS, survival
from percept_models.streaming.score import count


def combinations(**axes: Sequence[object] | np.ndarray) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)


def overlays(
    reports: Reports, own_buildup: pd.DataFrame, models: Sequence[str], predicted: Predictions, split: Split
) -> dict[str, pd.DataFrame]:
    """One condition's listeners beside the models that were fitted to all of them."""
    design, phases = reports.design, split.training(reports)
    cell = {"condition": [split.condition], "semitones": design.semitones}
    starts = count(phases, design).starts
    opening = combinations(**cell).assign(
        trials=starts.sum(axis=1), observed=starts[:, 1] / np.maximum(starts.sum(axis=1), 1)
    )
    sizes = np.bincount(phases.separation * len(KINDS) + phases.kind, minlength=len(design.semitones) * len(KINDS))
    durations = combinations(**cell, kind=KINDS, seconds=design.survival_times.round(6)).assign(
        phases=sizes.repeat(len(design.survival_times)), observed=survival(phases, design).ravel()
    )
    means = own_buildup.groupby(["condition", "semitones", "seconds"]).p.agg(observed="mean", observed_se="sem")
    buildup = combinations(**cell, seconds=design.buildup_times).join(means, on=means.index.names)
    for model in models:
        own = predicted[model, split]
        opening[model], durations[model], buildup[model] = own.q, own.survival.ravel(), own.buildup.ravel()
    heard = opening.semitones[opening.trials > 0]
    tables = {"fit_opening": opening, "fit_durations": durations, "fit_buildup": buildup}
    return {name: table[table.semitones.isin(heard)] for name, table in tables.items()}
