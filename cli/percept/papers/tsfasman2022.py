"""The claims of Tsfasman et al. (2022), judged on a training run and the analyses of it."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.networks.summary import POOR_R, POOR_RMSE, TrainingSummary
from percept.papers.claims import Check, Claim
from percept.papers.judging import Row, judged
from percept.papers.tsfasman2022_tests import CONDITIONS, indices, paper_tests
from percept.report.content import counted, number, span, with_interval
from percept.runner.stored import Run
from percept_models.statistics.estimates import mean_estimate

PAPER = "Tsfasman et al. (2022)"
FEWEST_UNITS = 3
PAPER_MATCHES = {"mechanical": 0.4, "individual": 0.1}
LOWEST_H = 0.05
RATIO_TOLERANCE = 0.1

WITH_DATA = "Run `percept fetch tsfasman2022`, then `percept reproduce --data` with the file that it writes."
WITH_NETWORKS = (
    "Run `percept fetch tsfasman2022 --networks`, or `percept train --set recipe=paper` on the paper's data, then "
    "`percept reproduce --run` with that run."
)


class Effect(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, differences: pd.Series) -> "Effect":
        estimate = mean_estimate(differences)
        return cls(*map(float, (estimate.value, *estimate.interval())))

    def __str__(self) -> str:
        return with_interval(*self)


def _order(train: Run) -> Iterator[Check]:
    table = indices(train)
    for first, second in combinations(CONDITIONS, 2):
        effect = Effect.of(table[first, -1] - table[second, -1])
        condition = f"The observed index is higher in {first} than in {second}: its 95% interval lies above 0"
        yield Check(
            condition, f"{first} - {second} = {effect}", effect.low > 0, core="mechanical" not in (first, second)
        )


def _fit(train: Run) -> Iterator[Check]:
    summary, networks = train.summary_as(TrainingSummary), train.table("networks")
    r, rmse = (
        f"{number(mean)} ({span(each.min(), each.max())} over {counted(summary.networks, 'network')})"
        for mean, each in ((summary.r, networks.r), (summary.rmse, networks.rmse))
    )
    condition = f"Over cells, the networks' and the observed indices have r of at least {POOR_R}"
    yield Check(condition, f"r = {r}", (summary.r or 0) >= POOR_R)
    yield Check(f"Their RMSE is at most {POOR_RMSE}", f"RMSE = {rmse}", summary.rmse <= POOR_RMSE)


def _differences(train: Run) -> Iterator[Check]:
    table = indices(train)
    for first, second in combinations(CONDITIONS, 2):
        difference = table[first] - table[second]
        networks, people = difference.drop(columns=-1).mean(axis=1), difference[-1]
        model, human = float(networks.mean()), Effect.of(people)
        yield Check(
            f"The networks' {first} - {second} has the observed sign and lies in the observed 95% interval",
            f"{first} - {second} = {model:.3f} against {human}, a misfit of {Effect.of(networks - people)}",
            model * human.value > 0 and human.low <= model <= human.high,
        )


def _precision(sweep: Run) -> Iterator[Check]:
    table = sweep.table("sweep")
    ratio = table.h.where(table.parameter == "prior", 1 / table.h).round(9)
    delta = table.assign(ratio=ratio)[ratio.between(LOWEST_H, 1)].pivot_table(
        "delta", "subject", ["parameter", "ratio"]
    )
    for parameter, end in (("prior", LOWEST_H), ("sensor", 1 / LOWEST_H)):
        own = delta[parameter]
        rise = Effect.of(own[LOWEST_H] - own[1])
        yield Check(
            f"The mean index rises at every step from H_{parameter} 1 to {end:g}, ending with an interval above 0",
            f"a rise of {rise} at H_{parameter} {end:g}",
            bool(rise.low > 0 and (np.diff(own.mean()) < 0).all()),
        )
    gap, largest = (delta["prior"] - delta["sensor"]).mean().abs().max(), delta["prior"].mean().max()
    yield Check(
        f"At equal ratios, the two mean rises differ by less than {RATIO_TOLERANCE:.0%} of the largest",
        f"the two differ by at most {gap:.3f}",
        bool(gap < RATIO_TOLERANCE * largest),
    )


def _one_h(sweep: Run) -> Iterator[Check]:
    matches = sweep.table("matches").query("parameter == 'prior' and group.isna()").set_index("condition")
    for condition, published in PAPER_MATCHES.items():
        row = matches.loc[condition]
        fit = "" if row.reliable else ", an unreliable match,"
        yield Check(
            f"With networks that fit, a swept H_prior below 1 gives the mean regression index of {condition}",
            f"{condition} at H_prior {number(row.h, '.3g')}{fit} where the RMSE of its responses goes from "
            f"{span(row.rmse_at_one, row.rmse_at_match, '.3g', 'none')}",
            bool(row.h < 1 and row.reliable),
        )
        yield Check(
            f"The paper's {published} lies in that match's 95% interval",
            f"interval {span(row.low, row.high, '.3g')}",
            row.status == "matched" and not (row.low > published or row.high < published),
            core=False,
        )


def _states(dynamics: Run) -> Iterator[Check]:
    distances = dynamics.table("distances")
    tests = dynamics.table("tests").query("first == 'individual' and second == 'social'").set_index("step")
    for step, most, other in ((0, "individual", "social"), (21, "social", "individual")):
        table = distances[distances.step == step].pivot_table("distance", "network", "condition")[CONDITIONS]
        effect, count, test = Effect.of(table[most] - table[other]), (table[most] > table[other]).sum(), tests.loc[step]
        yield Check(
            f"At step {step}, distances are larger in {most} than in {other}, by a 95% interval over networks",
            f"step {step}: {most} - {other} = {effect}, above 0 in {count} of {len(table)} networks",
            effect.low > 0,
        )
        yield Check(
            "That difference is also clear over subjects, as a claim about people needs",
            f"over subjects, individual - social = {with_interval(test.effect, test.low, test.high)}, p = {test.p:.2g}",
            bool(test.p < 0.05 and effect.value > 0),
            core=False,
        )
        yield Check(
            f"At step {step}, {most} also has a larger mean distance than mechanical",
            f"{most} - mechanical = {Effect.of(table[most] - table.mechanical)}",
            bool(table[most].mean() > table.mechanical.mean()),
            core=False,
        )


ROWS = [
    Row(
        "People's central tendency is strongest alone and weakest with the social robot",
        _order,
        ["train"],
        "regression_index",
        "individual > mechanical > social",
    ),
    Row("The trained networks reproduce each subject's regression index", _fit, ["train"], "agreement"),
    Row(
        "They reproduce the differences between conditions",
        _differences,
        ["train"],
        "regression_index",
        "a small, significant misfit in individual - mechanical",
    ),
    Row(
        "A stronger prior, or a weaker sensor, raises the index; only their ratio matters",
        _precision,
        ["sweep-h"],
        "sweeps",
    ),
    Row(
        "One H takes the social regression index to that of mechanical (0.4) and individual (0.1)",
        _one_h,
        ["sweep-h"],
        "sweeps",
        "H_prior 0.4 and 0.1, for the group means",
    ),
    Row(
        "States differ most in the individual condition at step 0, and in the social one at step 21",
        _states,
        ["dynamics"],
        "distances",
        "individual against social, p < 0.05 at both steps",
    ),
]


def _obstacle(parts: Mapping[str, Run], part: str) -> str:
    """Why the claims that rest on this part cannot be tested; empty if they can."""
    remedy = WITH_NETWORKS if part == "dynamics" else WITH_DATA
    train = parts.get("train")
    if train is None or (summary := train.summary_as(TrainingSummary)).synthetic:
        return f"It needs real trials. {remedy}"
    if len(indices(train)) < FEWEST_UNITS or len(summary.ranges) > 1:
        return (
            f"It needs at least {FEWEST_UNITS} subjects with all of the conditions {', '.join(CONDITIONS)}, in one "
            f"range of stimuli. {remedy}"
        )
    if part == "dynamics" and (summary.recipe == "fast" or summary.networks < FEWEST_UNITS):
        return f"It depends on the optimiser, so it needs {FEWEST_UNITS} networks trained as in the paper. {remedy}"
    if part not in parts:
        return f"It needs a {part} run. {remedy}"
    if part == "sweep-h" and parts[part].config.reference != "social":
        return f"It needs a sweep from the social condition. {remedy}"
    return ""


def own_tests(parts: Mapping[str, Run]) -> pd.DataFrame:
    return paper_tests({name: parts[name] for name in ("train", "sweep-h", "dynamics") if not _obstacle(parts, name)})


def claims(parts: Mapping[str, Run]) -> list[Claim]:
    return judged(ROWS, parts, partial(_obstacle, parts))
