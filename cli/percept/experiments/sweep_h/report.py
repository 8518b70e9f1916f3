"""The report of a sweep."""

from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.figures import draw_fusion, draw_sweeps
from percept.experiments.sweep_h.wording import MOST_TESTED, interval, percent
from percept.experiments.train import wording
from percept.report.content import Figure, Report, Table, counted
from percept.runner.stored import Run

COARSE_STEP = 2.01
"""Between swept values further apart than this factor, the curve's bend can move a match by several percent."""


def _difference(row: Any) -> str:
    ends = "" if pd.isna(row.difference_low) else f" ({row.difference_low:.3f} to {row.difference_high:.3f})"
    return f"{row.difference:.3f}{ends}"


def _match_table(matches: pd.DataFrame, summary: dict[str, Any]) -> Table:
    rows = [
        [
            row.condition,
            _difference(row),
            f"H_{row.parameter}",
            "no match" if pd.isna(row.h) else f"{row.h:.3g}" + ("" if row.reliable else " (unreliable)"),
            interval(row),
        ]
        for row in matches.itertuples()
    ]
    header = [
        "condition",
        "observed difference",
        "parameter",
        "match",
        f"{percent(summary['level'])} interval",
    ]
    return Table(f"Matching each condition's difference from {summary['reference']}", header, rows)


def _test_table(tests: pd.DataFrame, matches: pd.DataFrame) -> Table:
    """Each match's nearest swept H. Without a match, the H whose rise comes closest."""
    rows = []
    for (parameter, condition), own in tests.groupby(["parameter", "condition"], sort=False):
        matched = matches.h[(matches.parameter == parameter) & (matches.condition == condition)].item()
        away = own.effect.fillna(0) if pd.isna(matched) else np.log(own.h / matched)
        row = own.loc[away.abs().idxmin()]
        rows.append([str(condition), f"H_{parameter} {row.h:.3g}", str(row.n), *wording.outcome_cells(row)])
    note = (
        "A large p does not show that an H fits, least of all one that was chosen to fit: read the match's interval. "
        f"tables/tests.csv has every swept H, for the first {MOST_TESTED} conditions. {wording.REPLICATES}"
    )
    title = "The networks' rise minus the observed difference, at the nearest swept H"
    return Table(title, ["condition", "at", "subjects", *wording.OUTCOME_HEADER], rows, note, in_terminal=False)


def _design_cautions(matches: pd.DataFrame, sweep: pd.DataFrame, human: pd.DataFrame, reference: str) -> list[str]:
    cautions, people = [], {name: set(rows.subject) for name, rows in human.groupby("condition", sort=False)}
    base = people[reference]
    if partly := [str(name) for name, own in people.items() if own & base and own != base]:
        cautions.append(
            f"Only some subjects are in both {reference} and {', '.join(partly[:5])}. The match compares the means of "
            "everybody; the tests use those in both, and can disagree with it if the others are unlike them."
        )
    for row in matches.dropna(subset="h").itertuples():
        swept = sweep.h[sweep.parameter == row.parameter]
        below, above = swept[swept <= row.h].max(), swept[swept >= row.h].min()
        if above > COARSE_STEP * below:
            cautions.append(
                f"The match of {row.condition} is rough: it is interpolated between H_{row.parameter} {below:g} and "
                f"{above:g}. Add values between them to `h_{row.parameter}`."
            )
    return cautions


def _cautions(matches: pd.DataFrame, summary: dict[str, Any]) -> list[str]:
    cautions = wording.fit_cautions(summary["training"])
    if summary["reference_chosen"] and len(matches):
        widened = f", so the intervals are widened to {percent(summary['level'])} to allow for that choice"
        cautions.append(
            f"The reference, {summary['reference']}, was chosen from the data as the condition with the lowest "
            f"regression index{widened * (summary['level'] > 0.951)}. Set `reference` if you fixed it in advance."
        )
    if matches.difference_low.isna().any():
        cautions.append("There is no interval where a condition has only one subject.")
    if matches.h.isna().any():
        cautions.append("A difference that no swept H reaches has no match; nothing is extrapolated.")
    ratio = "Only the ratio of the two H matters: the index cannot tell a stronger prior from a weaker sensor."
    return [*cautions, ratio, wording.comparability(summary["training"])]


def _methods(config: Any, summary: dict[str, Any], sweep: pd.DataFrame) -> list[str]:
    h = {name: rows.unique() for name, rows in sweep.groupby("parameter").h}
    ranges = [f"{len(values)} values of H_{name} from {min(values):g} to {max(values):g}" for name, values in h.items()]
    noise = f"the same {counted(config.evaluation.draws, 'draw')} of the posterior noise at every H"
    return [
        f"{wording.networks_sentence(summary['training'])} We ran the trials of the {summary['reference']} condition "
        f"at {' and at '.join(ranges)}, with {noise if config.evaluation.sample else 'no posterior sampling'} "
        f"(seed {config.seed}). A match is the H at which the mean rise in regression index over its value at H = 1 "
        "equals the observed mean difference from the reference, interpolated in log H. Intervals are "
        f"{percent(summary['level'])} percentile intervals from {config.resamples:,} bootstrap resamples of subjects, "
        "drawn within groups where conditions share none, and stretched by Student's t where a condition has fewer "
        f"than 20 or the level is above 95%. "
        f"{wording.comparability(summary['training'])} A match describes the group mean, not each subject.",
        f"{wording.MIXED_MODELS} The fixed effect was the source (networks or observed), with crossed random "
        "intercepts for subject and network; the observed differences count as one more network. Effects average the "
        "networks first, and their intervals are over the subjects who took part in both conditions.",
    ]


def describe(run: Run) -> Report:
    summary, matches, sweep = run.summary, run.table("matches"), run.table("sweep")
    human = run.table("human")
    conditions = list(human.condition.unique())
    sweeps = Figure(
        "sweeps",
        f"The rise in regression index of the {summary['reference']} cells as H changes: the mean over networks and "
        "subjects, with the middle 80% of subjects in grey. Dashed lines are the observed differences of the other "
        "conditions (the first eight); dots and bars mark the matching H and its interval.",
        lambda figure: draw_sweeps(sweep, matches, conditions, figure),
    )
    fusion = Figure(
        "fusion",
        "What H does in one step, as in the paper's appendix: a sensed value of 1 with variance 0.001 is fused with a "
        "prior of mean 0.5 and variance 0.01. Lowering H_prior or raising H_sensor pulls the result toward the prior, "
        "and the curves mirror each other because only the ratio matters.",
        draw_fusion,
        (4.7, 2.6),
    )
    return Report(
        "The H that matches each condition" + ", on synthetic data" * summary["synthetic"],
        [_match_table(matches, summary), _test_table(run.table("tests"), matches)] if len(matches) else [],
        [sweeps, fusion],
        _methods(run.config, summary, sweep),
        [*_design_cautions(matches, sweep, human, summary["reference"]), *_cautions(matches, summary)],
        wording.stamp(summary),
    )
