"""The simulated studies, and how well they recover H."""

import math
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np
import pandas as pd

from percept.experiments.recover.config import Config
from percept.experiments.recover.of_fit import tables as of_fit
from percept.experiments.recover.summary import Performance, RecoverySummary
from percept.experiments.recover.tasks import Inputs
from percept.runner.contract import Arrays, Plan, Results


def _studies(inputs: Inputs, results: Sequence[Arrays]) -> pd.DataFrame:
    """In the estimates, 0 and infinity stand for below and above the swept range."""
    counts, tables = inputs.population.counts, []
    for task, result in zip(inputs.tasks, results, strict=True):
        size = {"subjects": task.size.subjects or len(counts), "trials": task.size.trials or round(counts.mean())}
        tables.append(pd.DataFrame({"true_h": task.true_h, **size, "replicate": task.replicates, **result}))
    studies = pd.concat(tables, ignore_index=True).astype({"differs": bool})
    return studies.assign(covers=studies.true_h.between(studies.low, studies.high))


def _performance(studies: pd.DataFrame) -> Performance:
    def quantile(values: pd.Series, share: float) -> float | None:
        value = float(np.quantile(values, share, method="inverted_cdf"))
        return value if 0 < value < math.inf else None

    return Performance(
        true_h=studies.true_h.iloc[0],
        subjects=studies.subjects.iloc[0],
        trials=studies.trials.iloc[0],
        median=quantile(studies.h, 0.5),
        estimates_low=quantile(studies.h, 0.025),
        estimates_high=quantile(studies.h, 0.975),
        median_low=quantile(studies.low, 0.5),
        median_high=quantile(studies.high, 0.5),
        coverage=studies.covers.mean(),
        power=studies.differs.mean(),
        open=1 - ((studies.low > 0) & np.isfinite(studies.high)).mean(),
    )


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    if not isinstance(plan.inputs, Inputs):
        return of_fit.tabulate(plan, results)
    training, studies = plan.inputs.training, _studies(plan.inputs, results)
    designs = [_performance(rows) for _, rows in studies.groupby(["true_h", "subjects", "trials"], sort=False)]
    summary = RecoverySummary(
        synthetic=training.training.synthetic,
        training=training.basis,
        reference=plan.inputs.reference,
        paired=bool(plan.config.paired),
        designs=designs,
    )
    emptied = {name: studies[name].replace([0, math.inf], math.nan) for name in ("h", "low", "high")}
    return Results(
        summary.finding(),
        {"power": designs[0].power, "coverage": designs[0].coverage, "median H": designs[0].median},
        {"power": pd.DataFrame(map(asdict, designs)), "recovery": studies.assign(**emptied)},
        summary,
    )
