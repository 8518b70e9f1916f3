"""The simulated studies, and how well they recover H."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.recover.config import Config
from percept.experiments.recover.tasks import Inputs
from percept.experiments.recover.wording import finding
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.baselines import Observations, residual_variance
from percept_models.sctrnn.recovery import Population, draw_design, expected_indices, simulate_study

DESIGN = ["true_h", "subjects", "trials"]


def _studies(plan: Plan[Config, Inputs], reproduction: np.ndarray) -> Iterator[tuple[Any, ...]]:
    """In the estimates, 0 and infinity stand for below and above the swept range."""
    config, rows = plan.config, plan.inputs.trials
    observed = Observations(pd.factorize(rows.cell)[0], rows.stimulus.to_numpy(), rows.response.to_numpy())
    swept = np.array(config.swept)
    at_swept = np.ascontiguousarray(reproduction[: len(swept)].T)
    population = Population(observed.cell, observed.stimulus, swept, at_swept, np.sqrt(residual_variance(observed)))
    own, own_design = len(population.residual_sd), draw_design(population, None, None, np.random.default_rng(0))
    for true_h, subjects, trials in product(config.true_h, config.subjects or [0], config.trials or [0]):
        at_true_h = reproduction[plan.inputs.h.index(true_h)]
        everyone = expected_indices(population, own_design, at_true_h)
        size = subjects or own, trials or round(len(rows) / own)
        people = subjects or None if config.paired else 2 * size[0]
        for replicate in range(config.studies):
            random = np.random.default_rng([config.seed, *true_h.as_integer_ratio(), subjects, trials, replicate])
            design = draw_design(population, people, trials or None, random)
            cohort = expected_indices(population, design, at_true_h) if trials else everyone.take(design.subjects)
            found = simulate_study(swept, cohort, random, config.resamples, bool(config.paired))
            yield true_h, *size, replicate, *found.h, found.differs


def _performance(studies: pd.DataFrame) -> dict[str, float]:
    def quantile(values: pd.Series, share: float) -> float:
        return np.quantile(values, share, method="inverted_cdf")

    is_closed = (studies.low > 0) & np.isfinite(studies.high)
    return {
        "median": quantile(studies.h, 0.5),
        "estimates_low": quantile(studies.h, 0.025),
        "estimates_high": quantile(studies.h, 0.975),
        "median_low": quantile(studies.low, 0.5),
        "median_high": quantile(studies.high, 0.5),
        "coverage": studies.covers.mean(),
        "power": studies.differs.mean(),
        "open": 1 - is_closed.mean(),
    }


def _emptied(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    return table.assign(**{name: table[name].where((table[name] > 0) & np.isfinite(table[name])) for name in columns})


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    training = plan.inputs.training
    reproduction = sum(result["reproduction"].astype(float) for result in results) / len(results)
    studies = pd.DataFrame(
        _studies(plan, training.ensemble.scale * np.asarray(reproduction)),
        columns=[*DESIGN, "replicate", "h", "low", "high", "differs"],
    )
    studies["covers"] = studies.true_h.between(studies.low, studies.high)
    designs = studies.groupby(DESIGN, sort=False)
    power = pd.DataFrame([dict(zip(DESIGN, key, strict=True)) | _performance(rows) for key, rows in designs])
    power = _emptied(power, ["median", "estimates_low", "estimates_high", "median_low", "median_high"])
    summary: dict[str, Any] = training.provenance | {
        "reference": plan.inputs.reference,
        "paired": plan.config.paired,
        "designs": power.to_dict("records"),
    }
    first = summary["designs"][0]
    return Results(
        finding(summary),
        {"power": first["power"], "coverage": first["coverage"], "median H": first["median"]},
        {"power": power, "recovery": _emptied(studies, ["h", "low", "high"])},
        summary,
    )
