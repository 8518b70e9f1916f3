"""The report of a sweep."""

from functools import partial

import pandas as pd

from percept.experiments.sweep_h.config import Config
from percept.experiments.sweep_h.figures import MOST_MATCHES, draw_fusion, draw_matches, draw_sweeps
from percept.experiments.sweep_h.summary import NO_INTERVAL, OTHER_RANGE, OUTSIDE, MatchRow, SweepSummary
from percept.networks import format1
from percept.networks.summary import noise_phrase
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import Figure, Report, Table, number, with_interval
from percept.report.plots import palette, panel_inches
from percept.report.tests import SAME_PEOPLE
from percept.runner.stored import Run

COARSE_STEP = 2.01
"""Between swept values further apart than this factor, the curve's bend can move a match by several percent."""
NO_MATCH = {
    NO_INTERVAL: "There is no interval where a side has only one subject.",
    OUTSIDE: "A difference that no swept H reaches has no match; nothing is extrapolated.",
    OTHER_RANGE: "Between ranges of stimuli the regression index differs even with no change of prior, so H is not "
    "matched across them. To compare them, fit observer models with `percept fit`.",
}
TESTS = {"paired": "paired for shared subjects", "independent": "Welch's for separate subjects"}


def _match_table(rows: list[MatchRow], parameter: str) -> Table:
    cells = [
        [
            row.name,
            row.reference,
            f"{row.n} paired" if row.design == "paired" else f"{row.n} and {row.n_reference}" if row.n else "",
            with_interval(row.difference, row.difference_low, row.difference_high),
            number(row.p, ".2g", ""),
            f"no match: {row.status}" if row.h is None else f"{row.h:.3g}{'' if row.reliable else ' (unreliable)'}",
            f"{row.interval} ({row.percent})" if row.interval != "none" else "",
            row.swept or "",
        ]
        for row in rows
    ]
    header = ["", "against", "subjects", "difference in index", "p", f"H_{parameter}", "interval", "swept"]
    note = SAME_PEOPLE if any(row.design == "paired" for row in rows) else ""
    return Table(f"The H_{parameter} that matches each difference", header, cells, note, parameter == "prior")


def _response_table(summary: SweepSummary) -> Table:
    rows = [
        [
            row.name,
            f"{row.reference}, by {row.swept}" if row.is_reversed else f"{row.group or row.condition}, by {row.swept}",
            *(number(value, ".4g") for value in (row.target_mean, row.mean_at_one, row.mean_at_match)),
            *(number(value, ".3g") for value in (row.rmse_at_one, row.rmse_at_match)),
            number(row.power_law_difference, missing="not defined"),
        ]
        for row in summary.prior_matches
        if row.rmse_at_match is not None
    ]
    header = ["match", "predicted", "their mean", "at H = 1", "at the match", "RMSE at 1", "at the match", "power law"]
    note = (
        "A match is of the slope alone, and need not bring the responses closer. The last column is the difference in "
        "index that one power law gives from the two sides' stimuli, with no prior."
    )
    return Table(summary.training.data.with_unit("Responses at each match"), header, rows, note)


def _match_cautions(row: MatchRow, swept: pd.Series) -> list[str]:
    if row.h is None:
        return []
    cautions, at = [], 1 / row.h if row.is_reversed else row.h
    if row.is_reversed:
        cautions.append(
            f"{row.name} has a lower mean index than {row.reference}, so its own cells were swept, to H_prior "
            f"{at:.3g}. The reciprocal, {row.h:.3g}, labels that match, and is not a value to pass to `predict`."
        )
    if row.difference and (row.power_law_difference or 0) / row.difference >= 0.5:
        cautions.append(
            f"The match of {row.name} is unreliable: the stimuli alone give half of its difference or more."
        )
    below, above = swept[swept <= at].max(), swept[swept >= at].min()
    if above > COARSE_STEP * below:
        cautions.append(
            f"The match of {row.name} is rough: it is interpolated between H_prior {below:g} and {above:g}. Add values "
            "between them to `h_prior`."
        )
    return cautions


def _cautions(config: Config, summary: SweepSummary, sweep: pd.DataFrame, human: pd.DataFrame) -> list[str]:
    cautions, rows = summary.training.cautions(), summary.prior_matches
    for key, own in (
        ("reference", [r for r in rows if not r.group]),
        ("reference_group", [r for r in rows if r.group]),
    ):
        if own and getattr(config, key) is None:
            widened = f", and the {own[0].percent} intervals and p allow for that" if own[0].level > 0.951 else ""
            cautions.append(
                f"The {key.replace('_', ' ')} was chosen from the data, as the one with the lowest regression "
                f"index{widened}. Set `{key}` if you fixed it in advance."
            )
    sizes = (human[human.comparable] if "comparable" in human else human).condition.value_counts()
    if partly := [
        r.name for r in rows if r.n and not r.group and (r.n, r.n_reference) != (sizes[r.name], sizes[r.reference])
    ]:
        cautions.append(
            f"Only some subjects are in both {', '.join(partly[:5])} and the reference, or have the same stimuli in "
            "both. The table says how many were used."
        )
    cautions += [text for status, text in NO_MATCH.items() if any(row.status == status for row in rows)]
    cautions += [caution for row in rows[:20] for caution in _match_cautions(row, sweep.h[sweep.parameter == "prior"])]
    return [
        *cautions,
        "Only the ratio of the two H matters: the index cannot tell a stronger prior from a weaker sensor.",
    ]


def _methods(config: Config, summary: SweepSummary, sweep: pd.DataFrame, is_format1: bool) -> str:
    h = {name: rows.unique() for name, rows in sweep.groupby("parameter").h}
    ranges = [f"{len(values)} values of H_{name} from {min(values):g} to {max(values):g}" for name, values in h.items()]
    noise, rows = noise_phrase(config.evaluation.draws, config.evaluation.sample), summary.prior_matches
    sentences = [f"We ran the reference's cells at {' and at '.join(ranges)}, with {noise} (seed {config.seed})."]
    if not is_format1:
        sentences.append("The networks were run at up to 11 stimuli of each range, and interpolated to the trials.")
    if any(row.swept for row in rows):
        sentences.append(
            "A match is the H at which the mean rise in regression index over its value at H = 1 equals the observed "
            "mean difference from the reference, interpolated in log H. It describes the group mean, not each subject, "
            "and is comparable only between fits with the same sensor variance and placement of the stimuli."
        )
    if is_format1:
        sentences.append("Intervals came from a percentile bootstrap over subjects.")
    elif tests := [text for design, text in TESTS.items() if any(r.design == design and r.p is not None for r in rows)]:
        sentences.append(
            f"Its interval holds every H at which a t test over subjects ({', '.join(tests)}) cannot tell the observed "
            "difference from the rise, averaged over networks."
        )
        if any(row.level > 0.951 for row in rows):
            sentences.append("Intervals and p are Bonferroni-corrected for choosing the reference from the data.")
    if any(row.is_reversed or (row.difference_low or 0) < 0 for row in rows) and not is_format1:
        sentences.append(
            "Values above 1 are reciprocals of the H that takes the other side's index to the reference's."
        )
    return " ".join(sentences)


def _figures(run: Run, summary: SweepSummary, sweep: pd.DataFrame, human: pd.DataFrame) -> list[Figure]:
    colours, reference = palette(summary.training.conditions or human.condition), summary.reference
    own = sweep[sweep.condition == reference] if "condition" in sweep else sweep
    forward = [row for row in summary.matches if not row.group and row.swept == row.reference == reference]
    figures = [
        Figure(
            "sweeps",
            f"The rise in regression index of the {reference} cells as H changes: the mean over networks and subjects, "
            "with the middle 80% of subjects shaded. Dashed lines are the observed differences of conditions with "
            "more central tendency; dots and bars mark the matching H and its interval.",
            partial(draw_sweeps, own, reference, forward, colours),
        )
    ]
    if run.format > 1 and (tested := [row for row in summary.prior_matches if row.swept][:MOST_MATCHES]):
        caption = (
            "The networks' difference in regression index minus the observed one, with its interval over subjects. The "
            "match (dot) is where it is zero, and the match's interval (bar) where the band holds zero."
        )
        draw = partial(draw_matches, run.table("tests"), tested, colours)
        figures.append(Figure("matches", caption, draw, panel_inches(len(tested), 2.9)))
    fusion = (
        "What H does in one step, as in the paper's appendix: a sensed value of 1 with variance 0.001 is fused with a "
        "prior of mean 0.5 and variance 0.01. Lowering H_prior or raising H_sensor pulls the result toward the prior, "
        "and the curves mirror each other because only the ratio matters."
    )
    return [*figures, Figure("fusion", fusion, draw_fusion, (4.7, 2.6))]


def describe(run: Run) -> Report:
    summary, sweep, human = run.summary_as(SweepSummary), run.table("sweep"), run.table("human")
    training, cautions = summary.training, _cautions(run.config, summary, sweep, human)
    tables = [
        _match_table([row for row in summary.matches if row.parameter == name], name) for name in ("prior", "sensor")
    ]
    tables.append(_response_table(summary))
    if run.format == 1:
        tables += format1.stored_tests(run)
        cautions.append(format1.OLD_METHODS)
    return Report(
        training.titled("Matching H"),
        [table for table in tables if table.rows],
        _figures(run, summary, sweep, human),
        [data_methods(training.data), training.methods(), _methods(run.config, summary, sweep, run.format == 1)],
        cautions,
        training.stamp,
    )
