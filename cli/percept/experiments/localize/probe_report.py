"""The part of the report that shows the probe."""

from functools import partial

import numpy as np
import pandas as pd

from percept.experiments.localize import probe_figures
from percept.experiments.localize.config import Config
from percept.experiments.localize.probing import is_asked_for
from percept.papers import children
from percept.papers.claims import RULE, Claim
from percept.paradigms.localization.results import measure_text, step_text
from percept.report.content import Figure, Report, Table, counted
from percept.runner.stored import Run

SHOWN_CONFLICT = 8
"""Figures of a single conflict show the one nearest to this, at which switching has two clear peaks."""
MOST_CONFLICTS = 4
SOURCES = (
    "The findings in people are those of Nardini, Jones, Bedford and Braddick (2008, doi:10.1016/j.cub.2008.04.021) "
    "and of Gori, Del Viva, Sandini and Burr (2008, doi:10.1016/j.cub.2008.04.036), as their abstracts state them. "
    "Only patterns are compared, since nothing converts steps to years."
)


def describe(run: Run) -> Report:
    """The comparison with people, and the further figures, are for runs whose config asks for the probe."""
    probe, benchmarks = run.table("probe"), run.table("probe_benchmarks").set_index("policy")
    in_full = is_asked_for(run.config.probe, run.config.members) or probe.age.max() >= children.OLD_FROM
    tables = [_gain(run, benchmarks), _measures(probe, run.config), _benchmarks(benchmarks, run.config)]
    claims = children.claims(run) if in_full else []
    methods = []
    if any(claim.checks for claim in claims):
        tables, methods = [tables[0], _verdicts(claims), _evidence(claims), *tables[1:]], [f"{SOURCES} {RULE}"]
    return Report("The probe", tables, _figures(run, probe, benchmarks, in_full), methods)


def _gain(run: Run, benchmarks: pd.DataFrame) -> Table:
    last = run.table("probe_sd").groupby("agent").last()
    rows = [
        [row.agent, step_text(row, "age"), measure_text(last.loc[row.agent], "sd")]
        for _, row in run.table("gain").iterrows()
    ]
    note = (
        f"SD of the answers with no conflict, in positions. The best sense has {benchmarks.sd['best sense']:.3f}, "
        f"and the observer {benchmarks.sd['observer']:.3f}."
    )
    return Table("When two senses beat the best one", ["agent", "from age (steps)", "SD at the end"], rows, note)


def _measures(probe: pd.DataFrame, config: Config) -> Table:
    rows = []
    for _, row in probe.iterrows():
        cells = ["", "", measure_text(row, "joint_dominance")]
        if row.conflict:
            switching = measure_text(row, "switching") if pd.isna(row.dominant) else f"{row.dominant} dominates"
            cells = [measure_text(row, "weight"), switching, ""]
        rows.append([row.agent, f"{row.age:,}", str(row.conflict), measure_text(row, "sd"), *cells])
    weight = f"{config.sensors[0].name} weight"
    header = ["agent", "age (steps)", "conflict", "SD", weight, "switching index", "joint dominance"]
    note = (
        f"The {config.sensors[1].name} sensor has the rest of the weight. The switching index is 0 for fusion and 1 "
        "for switching between the senses; guessing takes it above 1."
    )
    return Table("The probe, by age and conflict", header, rows, note, in_terminal=False)


def _benchmarks(benchmarks: pd.DataFrame, config: Config) -> Table:
    rows = [
        [str(row.Index), f"{row.sd:.3f}", f"{row.weight:.3f}".replace("nan", "")] for row in benchmarks.itertuples()
    ]
    header = ["policy", "SD", f"{config.sensors[0].name} weight"]
    note = "The observer follows maximum likelihood, but rounds its answer to a position."
    return Table("Exact benchmarks for the probe", header, rows, note, in_terminal=False)


def _verdicts(claims: list[Claim]) -> Table:
    rows = [[claim.claim, claim.verdict, claim.published] for claim in claims]
    return Table(
        "The model beside children and adults", ["pattern", "in the model", "in people"], rows, terminal_columns=2
    )


def _evidence(claims: list[Claim]) -> Table:
    rows = []
    for claim in claims:
        cells = [[check.condition, check.measured, _outcome(check.passed, check.core)] for check in claim.checks]
        for number, row in enumerate(cells or [[claim.untested, "", claim.verdict]]):
            rows.append(["" if number else claim.claim, *row])
    return Table(
        "The checks behind those verdicts", ["pattern", "condition", "ours", "result"], rows, in_terminal=False
    )


def _outcome(passed: bool, core: bool) -> str:
    return ("passed" if passed else "failed") + ("" if core else " (further check)")


def _figures(run: Run, probe: pd.DataFrame, benchmarks: pd.DataFrame, in_full: bool) -> list[Figure]:
    config: Config = run.config
    conflicts = sorted(set(probe.conflict) - {0}, key=lambda conflict: abs(conflict - SHOWN_CONFLICT))
    means = f"Means of {counted(config.runs, 'run')}{', with 95% intervals' if config.runs > 1 else ''}."
    scale = f"Guessing takes the index above 1; its scale is logarithmic above {probe_figures.LINEAR_UP_TO}."
    caption = "The SD of answers with no conflict, against the best single sense and the Bayesian observer"
    if conflicts:
        caption += f"; and the weight and the switching index at a conflict of {conflicts[0]} positions"
        means_and_scale = f"{means} {scale}"
    else:
        means_and_scale = means
    shown = probe[probe.conflict.isin(conflicts[:1])]
    draw = partial(probe_figures.draw_development, run.table("probe_sd"), shown, benchmarks, config)
    figures = [Figure("probe", f"{caption}. {means_and_scale}", draw, (7.0 if conflicts else 3.5, 2.9))]
    if in_full and len(conflicts) > 1:
        shown = probe[probe.conflict.isin(conflicts[:MOST_CONFLICTS])]
        caption = f"The weight and the switching index against age, by conflict. {means_and_scale}"
        draw = partial(probe_figures.draw_conflicts, shown, benchmarks, config)
        figures.append(Figure("probe_conflicts", caption, draw, (7.0, 4.6)))
    if in_full and conflicts:
        ages = probe.age.unique()
        young = ages[np.argmin(np.abs(np.log(ages[: max(1, len(ages) - 1)] / children.YOUNG)))]
        answers = run.table("probe_answers")
        shown = answers[(answers.conflict == conflicts[0]) & answers.age.isin([young, ages[-1]])]
        caption = (
            f"The distribution of answers at a conflict of {conflicts[0]} positions, in the young and the old. "
            f"Switching gives a peak at each stimulus, and fusion one peak between them. {means}"
        )
        figures.append(Figure("probe_answers", caption, partial(probe_figures.draw_answers, shown, config), (7.0, 3.0)))
    return figures
