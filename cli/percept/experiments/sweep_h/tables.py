"""The sweeps, and the H that matches each other condition."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.comparisons import sweep_tests
from percept.experiments.sweep_h.config import Config
from percept.experiments.sweep_h.tasks import Inputs
from percept.experiments.sweep_h.wording import finding
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.matching import Match, confidence_level, match

MATCH_COLUMNS = [
    *("parameter", "condition", "h", "low", "high", "status", "reliable", "level"),
    *("difference", "difference_low", "difference_high", "differs"),
]


def _sweep_table(inputs: Inputs, subjects: list[str], results: Sequence[Arrays]) -> pd.DataFrame:
    points, numbers = inputs.points, list(inputs.training.ensemble.networks)
    indices = np.stack([result["regression_index"] for result in results], axis=1)
    at_one = indices[points.h.eq(1).argmax()]
    table = points.merge(pd.DataFrame({"network": numbers}), how="cross")
    table = table.merge(pd.DataFrame({"subject": subjects}), how="cross")
    return table.assign(regression_index=indices.ravel(), delta=(indices - at_one).ravel())


def _match_row(found: Match) -> dict[str, Any]:
    """An H outside the swept range is left empty, never extrapolated."""
    h, low, high = (value if 0 < value < math.inf else math.nan for value in found.h)
    if math.isnan(h):
        status, low, high = "outside the swept range", math.nan, math.nan
    else:
        status = "no interval" if math.isnan(found.difference.low) else "matched"
    difference = dict(zip(("difference", "difference_low", "difference_high"), found.difference, strict=True))
    return {"h": h, "low": low, "high": high, "status": status, "differs": found.differs} | difference


def _match_table(plan: Plan[Config, Inputs], sweep: pd.DataFrame, human: pd.DataFrame, level: float) -> pd.DataFrame:
    config, reference = plan.config, plan.inputs.reference
    shared = {"level": level, "reliable": not plan.inputs.training.summary["poor_fit"]}
    rows = []
    for parameter, swept in sweep[np.isfinite(sweep.h)].groupby("parameter"):
        delta = swept.pivot_table("delta", "subject", "h").reindex(human.index)
        for position, condition in enumerate(human):
            if condition == reference:
                continue
            found = match(
                delta.columns.to_numpy(),
                delta.to_numpy(),
                human[reference].to_numpy(),
                human[condition].to_numpy(),
                np.random.default_rng([config.seed, position]),
                rises_with_h=parameter == "sensor",
                level=level,
                resamples=config.resamples,
            )
            rows.append({"parameter": parameter, "condition": condition} | _match_row(found) | shared)
    return pd.DataFrame(rows, columns=MATCH_COLUMNS)


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    training, reference = plan.inputs.training, plan.inputs.reference
    cells = training.study.cells
    human = cells.pivot_table("regression_index", "subject", "condition", sort=False)
    subjects = list(cells.subject[cells.condition == reference])
    sweep = _sweep_table(plan.inputs, subjects, results)
    delta = sweep.delta.to_numpy().reshape(len(plan.inputs.points), -1, len(subjects)).swapaxes(1, 2)
    differences = human.drop(columns=reference).sub(human[reference], axis=0).loc[subjects]
    tests = sweep_tests(plan.inputs.points, delta, differences)
    level = confidence_level(human.shape[1], reference_was_chosen=plan.config.reference is None)
    matches = _match_table(plan, sweep, human, level)
    summary = training.provenance | {
        "reference": reference,
        "reference_chosen": plan.config.reference is None,
        "level": level,
        "matches": matches.to_dict("records"),
    }
    prior = matches[matches.parameter == "prior"]
    return Results(
        finding(prior, summary),
        {f"H_prior {row.condition}": row.h for row in prior.itertuples()},
        {"matches": matches, "sweep": sweep, "human": cells, "tests": tests},
        summary,
    )
