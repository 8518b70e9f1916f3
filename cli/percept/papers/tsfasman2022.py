"""The claims of Tsfasman et al. (2022), judged on a training run and the analyses of it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.wording import interval
from percept.experiments.train import wording
from percept.experiments.train.comparisons import FEWEST_UNITS, compare
from percept.experiments.train.report import cell_means
from percept.experiments.train.tables import POOR_R, POOR_RMSE
from percept.papers.claims import Check, Claim
from percept.report.content import counted, number
from percept.runner.stored import Run

PAPER = "Tsfasman et al. (2022)"
CONDITIONS = ["individual", "mechanical", "social"]
PAPER_MATCHES = {"mechanical": 0.4, "individual": 0.1}
LOWEST_H = 0.05
RATIO_TOLERANCE = 0.1

WITH_DATA = "Run `percept fetch tsfasman2022`, then `percept reproduce --data` with the file that it writes."
WITH_NETWORKS = (
    "Run `percept fetch tsfasman2022 --networks`, or `percept train --set recipe=paper` on the paper's data, then "
    "`percept reproduce --run` with that run."
)


def _paired(first: pd.Series, second: pd.Series) -> Any:
    """A row of a `tests` table."""
    return pd.Series(compare(first.to_numpy()[None, :, None], second.to_numpy()[None, :, None], "unit")[0])


def _indices(train: Run) -> pd.DataFrame:
    """Subjects by source and condition, for those who took part in all three."""
    table = cell_means(train.table("regression_index")).pivot(index="subject", columns="condition")
    return table.reindex(columns=pd.MultiIndex.from_product([["human", "model"], CONDITIONS])).dropna()


def _order(train: Run) -> Iterator[Check]:
    human = _indices(train)["human"]
    for first, second in combinations(CONDITIONS, 2):
        row = _paired(human[first], human[second])
        condition = f"The observed index is higher in {first} than in {second}: its 95% interval lies above 0"
        measured = f"{first} - {second} = {wording.effect(row)}"
        yield Check(condition, measured, bool(row.low > 0), core="mechanical" not in (first, second))


def _fit(train: Run) -> Iterator[Check]:
    summary, networks = train.summary, train.table("networks")
    r, rmse = (
        f"{number(summary[name])} ({networks[name].min():.3f} to {networks[name].max():.3f} over "
        f"{counted(summary['networks'], 'network')})"
        for name in ("r", "rmse")
    )
    condition = f"Over cells, the networks' and the observed indices have r of at least {POOR_R}"
    yield Check(condition, f"r = {r}", (summary["r"] or 0) >= POOR_R)
    yield Check(f"Their RMSE is at most {POOR_RMSE}", f"RMSE = {rmse}", summary["rmse"] <= POOR_RMSE)


def _differences(train: Run) -> Iterator[Check]:
    indices = _indices(train)
    for first, second in combinations(CONDITIONS, 2):
        model, human = (_paired(indices[source, first], indices[source, second]) for source in ("model", "human"))
        misfit = _paired(*(indices[source, first] - indices[source, second] for source in ("model", "human")))
        yield Check(
            f"The networks' {first} - {second} has the observed sign and lies in the observed 95% interval",
            f"{first} - {second} = {model.effect:.3f} against {wording.effect(human)}, "
            f"a misfit of {wording.effect(misfit)}",
            bool(model.effect * human.effect > 0 and human.low <= model.effect <= human.high),
        )


def _precision(sweep: Run) -> Iterator[Check]:
    table = sweep.table("sweep")
    ratio = table.h.where(table.parameter == "prior", 1 / table.h).round(9)
    delta = table.assign(ratio=ratio)[ratio.between(LOWEST_H, 1)].pivot_table(
        "delta", "subject", ["parameter", "ratio"]
    )
    for parameter, end in (("prior", LOWEST_H), ("sensor", 1 / LOWEST_H)):
        own = delta[parameter]
        rise = _paired(own[LOWEST_H], own[1])
        yield Check(
            f"The mean index rises at every step from H_{parameter} 1 to {end:g}, ending with an interval above 0",
            f"a rise of {wording.effect(rise)} at H_{parameter} {end:g}",
            bool(rise.low > 0 and (np.diff(own.mean()) < 0).all()),
        )
    gap, largest = (delta["prior"] - delta["sensor"]).mean().abs().max(), delta["prior"].mean().max()
    yield Check(
        f"At equal ratios, the two mean rises differ by less than {RATIO_TOLERANCE:.0%} of the largest",
        f"the two differ by at most {gap:.3f}",
        bool(gap < RATIO_TOLERANCE * largest),
    )


def _one_h(sweep: Run) -> Iterator[Check]:
    matches = sweep.table("matches").set_index(["parameter", "condition"])
    for condition, published in PAPER_MATCHES.items():
        row = matches.loc["prior", condition]
        yield Check(
            f"With networks that fit, a swept H_prior below 1 gives the group mean of {condition}",
            f"{condition} at H_prior {number(row.h, '.3g')}" + " from a poor fit" * (not row.reliable),
            bool(row.h < 1 and row.reliable),
        )
        yield Check(
            f"The paper's {published} lies in that match's 95% interval",
            f"interval {interval(row)}",
            row.status == "matched" and not (row.low > published or row.high < published),
            core=False,
        )


def _states(dynamics: Run) -> Iterator[Check]:
    distances = dynamics.table("distances")
    for step, most, other in ((0, "individual", "social"), (21, "social", "individual")):
        table = distances[distances.step == step].pivot_table("distance", "network", "condition")[CONDITIONS]
        row, count = _paired(table[most], table[other]), (table[most] > table[other]).sum()
        yield Check(
            f"At step {step}, distances are larger in {most} than in {other}, by a 95% interval over networks",
            f"step {step}: {most} - {other} = {wording.effect(row)}, above 0 in {count} of {row.n} networks",
            bool(row.low > 0),
        )
        yield Check(
            f"At step {step}, {most} also has a larger mean distance than mechanical",
            f"{most} - mechanical = {wording.effect(_paired(table[most], table.mechanical))}",
            bool(table[most].mean() > table.mechanical.mean()),
            core=False,
        )


CLAIMS: list[tuple[str, str, tuple[str, str], Callable[[Run], Iterator[Check]]]] = [
    (
        "People's central tendency is strongest alone and weakest with the social robot",
        "individual > mechanical > social",
        ("train", "regression_index"),
        _order,
    ),
    ("The trained networks reproduce each subject's regression index", "", ("train", "agreement"), _fit),
    (
        "They reproduce the differences between conditions",
        "a small, significant misfit in individual - mechanical",
        ("train", "regression_index"),
        _differences,
    ),
    (
        "A stronger prior, or a weaker sensor, raises the index; only their ratio matters",
        "",
        ("sweep-h", "sweeps"),
        _precision,
    ),
    (
        "One H turns social behaviour into mechanical (0.4) and individual (0.1)",
        "H_prior 0.4 and 0.1, for the group means",
        ("sweep-h", "sweeps"),
        _one_h,
    ),
    (
        "States differ most in the individual condition at step 0, and in the social one at step 21",
        "individual against social, p < 0.05 at both steps",
        ("dynamics", "distances"),
        _states,
    ),
]


def _obstacle(parts: Mapping[str, Run], part: str) -> str:
    """Why the claims that rest on this part cannot be tested; empty if they can."""
    remedy = WITH_NETWORKS if part == "dynamics" else WITH_DATA
    train = parts.get("train")
    if train is None or train.summary["synthetic"]:
        return f"It needs real trials. {remedy}"
    if len(_indices(train)) < FEWEST_UNITS:
        return f"It needs at least {FEWEST_UNITS} subjects with all of the conditions {', '.join(CONDITIONS)}. {remedy}"
    if part == "dynamics" and (train.summary["recipe"] == "fast" or train.summary["networks"] < FEWEST_UNITS):
        return f"It depends on the optimiser, so it needs {FEWEST_UNITS} networks trained as in the paper. {remedy}"
    if part not in parts:
        return f"It needs a {part} run. {remedy}"
    if part == "sweep-h" and parts[part].summary["reference"] != "social":
        return f"It needs a sweep from the social condition. {remedy}"
    return ""


def claims(parts: Mapping[str, Run]) -> list[Claim]:
    judged = []
    for text, published, (part, figure), checks in CLAIMS:
        claim = Claim(text, published, untested=_obstacle(parts, part))
        judged.append(
            claim if claim.untested else replace(claim, checks=list(checks(parts[part])), figure=(part, figure))
        )
    return judged
