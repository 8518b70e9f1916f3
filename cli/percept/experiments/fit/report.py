"""The report of a fit."""

from dataclasses import replace
from functools import partial

import pandas as pd

from percept.experiments.fit.cautions import cautions_of
from percept.experiments.fit.gallery import figures_of, samples
from percept.experiments.fit.methods import methods
from percept.fitted import wording
from percept.fitted.lineup import OBSERVED, Entry, scale_name
from percept.fitted.stored import FitRun, FitSummary
from percept.report.content import Report, Table, number, with_interval
from percept.report.tests import comparison_tables

MOST_ROWS = 400


def _of(rows: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    return rows[pd.MultiIndex.from_frame(rows[["model", "parameter"]]).isin(pairs)]


def _means_table(summary: FitSummary, title: str, means: pd.DataFrame, in_terminal: bool) -> Table:
    rows = []
    for row in means.head(MOST_ROWS).itertuples():
        parameter = summary.lineup[row.model].parameters.get(row.parameter)
        mean = "" if parameter and parameter.skewed else with_interval(row.mean, row.low, row.high, ".3g")
        where = f"{row.group}: {row.condition}" if summary.data.groups else row.condition
        numbers = [str(row.subjects), mean, number(row.median, ".3g"), str(row.at_bound)]
        rows.append([f"{row.model} {row.parameter}", where, *numbers])
    header = ["parameter", "cells", "subjects", "mean (95% interval)", "median", "on a bound"]
    note = f"These are the first {MOST_ROWS} rows of tables/means.csv." if len(means) > MOST_ROWS else ""
    return Table(title, header, rows, note, in_terminal)


def _further_tests(tests: pd.DataFrame) -> list[Table]:
    """One table for each kind of test, over all the given parameters."""
    tables = []
    for _, rows in tests.groupby("kind", sort=False):
        shown = rows.head(MOST_ROWS)
        (table,) = comparison_tables(shown, "Other parameters", ".3g", in_terminal=False)
        named = [
            [f"{row.model} {row.scale}", *cells] for row, cells in zip(shown.itertuples(), table.rows, strict=True)
        ]
        note = f"{table.note} Holm's p is corrected within each parameter, not across them. All tests are in tests.csv."
        tables.append(replace(table, header=["parameter", *table.header], rows=named, note=note.strip()))
    return tables


def _history_table(run: FitRun) -> Table:
    rows = []
    for title, means in samples(run, "history_means")[:MOST_ROWS]:
        observed = means[(means.source == OBSERVED) & (means.lag <= 2)]
        rows.append([title or "all", *(with_interval(row.mean, row.low, row.high) for row in observed.itertuples())])
    note = "Intervals are 95%, over subjects." if run.fit_summary.data.subjects > 1 else ""
    return Table("Weights of neighbouring stimuli", ["cells", "next (a control)", "previous", "two back"], rows, note)


def _one_subjects_table(title: str, cells: pd.DataFrame, in_terminal: bool) -> Table:
    rows = [
        [
            f"{row.model} {row.parameter}",
            row.condition,
            with_interval(row.value, row.low, row.high, ".3g"),
            "yes" if row.at_bound else "no",
        ]
        for row in cells[~cells.fixed].head(MOST_ROWS).itertuples()
    ]
    header = ["parameter", "condition", "estimate (95% profile interval)", "on a bound"]
    return Table(title, header, rows, in_terminal=in_terminal)


def _tables(run: FitRun) -> list[Table]:
    summary, ranking, tests = run.fit_summary, run.table("models"), run.table("tests")
    alone = summary.data.subjects == 1
    values = run.table("parameters" if alone else "means")
    values_table = _one_subjects_table if alone else partial(_means_table, summary)
    columns = {"parameters": ranking.parameters.astype(str), "AIC score": ranking.aic_score.map(number)}
    tables = [wording.ranking_table("Models by AIC", ranking, {name: list(each) for name, each in columns.items()})]
    if summary.lead:
        model, name = summary.lead
        parameter = summary.lineup[model].parameters[name]
        meaning = f" ({parameter.label})" if parameter.label else ""
        tables.append(values_table(f"{model} {name}{meaning}", _of(values, [summary.lead]), True))
        tables += comparison_tables(_of(tests, [summary.lead]), f"{model} {scale_name(name, parameter)}", ".3g")
    if "history_means" in run.tables:
        tables.append(_history_table(run))
        previous = tests[tests.model == OBSERVED]
        tables += comparison_tables(previous, "Weight of the previous stimulus", in_terminal=False)
        tests = tests.drop(previous.index)
    if summary.lead:
        # Gain and noise are much the same in every model, so the page has those of one.
        stage = [(each.name, name) for each in summary.lineup.entries for name in _stage(each) if each.name != model]
        others = [rows.drop(_of(rows, [summary.lead, *stage]).index) for rows in (values, tests)]
        tables += [values_table("Other parameters", others[0], False), *_further_tests(others[1])]
    return [table for table in tables if table.rows]


def _stage(entry: Entry) -> list[str]:
    return [name for name in entry.parameters if name not in entry.own_parameters]


def describe(run: FitRun) -> Report:
    data = run.fit_summary.data
    return Report(
        f"Observer models fitted to {data.name}",
        _tables(run),
        figures_of(run),
        methods(run),
        cautions_of(run),
        wording.stamp(data),
    )
