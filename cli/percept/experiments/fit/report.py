"""The report of a fit."""

from dataclasses import replace
from functools import partial
from itertools import product

import pandas as pd

from percept.experiments.fit import figures
from percept.experiments.fit.finding import pooled_history
from percept.experiments.fit.methods import methods
from percept.fitted import wording
from percept.fitted.drawing import draw_ranking, model_colours, ranking_inches
from percept.fitted.lineup import OBSERVED, Entry, scale_name
from percept.fitted.stored import FitRun, FitSummary
from percept.report.content import Figure, Report, Table, listed, number, with_interval
from percept.report.plots import panel_inches
from percept.report.tests import comparison_tables

MOST_CONDITIONS, MOST_PANELS, MOST_ROWS = 6, 12, 400
OFTEN_ON_A_BOUND = 0.2
CONTROL_LEVEL = 0.01
LONG_CELL = 400


def _of(rows: pd.DataFrame, pairs: list[tuple[str, str]]) -> pd.DataFrame:
    return rows[pd.MultiIndex.from_frame(rows[["model", "parameter"]]).isin(pairs)]


def _means_table(title: str, means: pd.DataFrame, summary: FitSummary, in_terminal: bool) -> Table:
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


def _history_table(means: pd.DataFrame) -> Table:
    observed = means[(means.source == OBSERVED) & (means.condition.fillna("") != "")]
    rows = [
        [str(condition), *(with_interval(row.mean, row.low, row.high) for row in own.itertuples())]
        for condition, own in observed[observed.lag <= 2].groupby("condition", sort=False)
    ]
    header = ["condition", "next (a control)", "previous", "two back"]
    return Table("Weights of neighbouring stimuli (95% intervals over subjects)", header, rows[:MOST_ROWS])


def _tables(run: FitRun) -> list[Table]:
    summary, ranking, means, tests = run.fit_summary, run.table("models"), run.table("means"), run.table("tests")
    columns = {"parameters": ranking.parameters.astype(str), "AIC score": ranking.aic_score.map(number)}
    tables = [wording.ranking_table("Models by AIC", ranking, {name: list(each) for name, each in columns.items()})]
    if summary.lead:
        model, name = summary.lead
        parameter = summary.lineup[model].parameters[name]
        meaning = f" ({parameter.label})" if parameter.label else ""
        tables.append(_means_table(f"{model} {name}{meaning}", _of(means, [summary.lead]), summary, True))
        tables += comparison_tables(_of(tests, [summary.lead]), f"{model} {scale_name(name, parameter)}", ".3g")
    if "history_means" in run.tables:
        tables.append(_history_table(run.table("history_means")))
    if summary.lead:
        # Gain and noise are much the same in every model, so the page has those of one.
        stage = [(each.name, name) for each in summary.lineup.entries for name in _stage(each) if each.name != model]
        others = [rows.drop(_of(rows, [summary.lead, *stage]).index) for rows in (means, tests)]
        tables += [_means_table("Other parameters", others[0], summary, False), *_further_tests(others[1])]
    return [table for table in tables if table.rows]


def _stage(entry: Entry) -> list[str]:
    return [name for name in entry.parameters if name not in entry.own_parameters]


def _panel(run: FitRun, model: str, name: str) -> figures.Panel:
    entry = run.fit_summary.lineup[model]
    parameter, values = entry.parameters[name], run.values(model)[:, list(entry.parameters).index(name)]
    people = run.study.by_subject(parameter.to_search(values) if parameter.skewed else values)
    return figures.Panel(model, scale_name(name, parameter), parameter.label, people.iloc[:, :MOST_CONDITIONS])


def _parameter_figures(run: FitRun, colours: dict[str, str]) -> list[Figure]:
    summary, study = run.fit_summary, run.study
    if summary.lead is None:
        return []
    own = [(each.name, name) for each in summary.lineup.entries for name in each.own_parameters if name in each.free]
    shown = [_panel(run, *pair) for pair in list(dict.fromkeys([summary.lead, *own]))[:MOST_PANELS]]
    caption = (
        "Each model's own parameters. A line links one subject's conditions; diamonds are means with 95% intervals."
    )
    draw = partial(figures.draw_parameters, shown, study.group, colours)
    drawn = [Figure("parameters", caption, draw, panel_inches(len(shown), 2.3))]
    if study.covariates is not None:
        lead, pairs = shown[0], list(product(study.covariates, shown[0].people))[:MOST_PANELS]
        scatter = partial(figures.draw_covariates, lead, pairs, study.covariates, study.group, colours[lead.model])
        caption = f"Each subject's {lead.label} in {lead.model}, against the covariates."
        drawn.append(Figure("covariates", caption, scatter, panel_inches(len(pairs))))
    return drawn


def _figures(run: FitRun) -> list[Figure]:
    summary, curves = run.fit_summary, run.table("curves")
    colours = model_colours(summary.lineup.names)
    conditions = [each for each in run.study.cells.condition.unique() if each in set(curves.condition)]
    cut = f" The first {MOST_CONDITIONS} conditions are shown." if len(conditions) > MOST_CONDITIONS else ""
    conditions = conditions[:MOST_CONDITIONS]
    caption = (
        "Responses against the stimulus. Dots are means over subjects with 95% intervals, and lines are the same "
        "summaries of each model's predictions, without lapses. Dashes mark perfect reproduction. Where there are "
        f"more than 12 stimuli they are put in 8 bins, whose width adds to every SD.{cut}"
    )
    draw = partial(figures.draw_curves, curves, conditions, summary.data, colours)
    drawn = [Figure("responses", caption, draw, (7.0, 0.5 + 2.0 * len(conditions)))]
    if "history_means" in run.tables and (means := run.table("history_means"))["mean"].notna().any():
        caption = (
            "The weight of earlier stimuli in the response, with the next stimulus as a control. Dots are means over "
            f"subjects with 95% intervals, and lines are the same regression on each model's predictions. "
            f"Static models all lie on zero.{cut}"
        )
        width, height = panel_inches(len(conditions))
        draw = partial(figures.draw_history, means, conditions, colours)
        drawn.append(Figure("history", caption, draw, (max(width, 5.0), height + 0.4)))
    drawn += _parameter_figures(run, colours)
    if len(colours) > 1:
        scores = run.table("subjects").pivot(index="subject", columns="model", values="aic_score")
        caption = "The models by AIC. Dots are subjects, and diamonds are means with 95% intervals."
        draw = partial(draw_ranking, scores, run.table("models"), colours, "AIC score")
        drawn.append(Figure("models", caption, draw, ranking_inches(len(colours))))
    return drawn


def _cautions(run: FitRun) -> list[str]:
    summary, free = run.fit_summary, run.table("parameters").query("not fixed").dropna(subset="value")
    cautions = [*wording.data_cautions(summary.data), *summary.cautions]
    cautions += wording.lineup_cautions(summary.lineup, summary.winner)
    shares = free[free.parameter != "power"].groupby(["model", "parameter"], sort=False).at_bound.mean()
    if often := [
        f"{model} {name} ({share:.0%})" for (model, name), share in shares.items() if share > OFTEN_ON_A_BOUND
    ]:
        cautions.append(f"Often on a bound, and so better read from medians (share of cells): {listed(often)}.")
    if free.parameter.eq("power").any() and run.table("fits").trials.min() < LONG_CELL:
        cautions.append(
            "The 95% intervals of `power` are too wide in short cells: at 100 trials they cover the truth 98-99% of "
            "the time. The other built-in parameters' intervals cover as they should."
        )
    if "history_means" in run.tables and pooled_history(run.table("history_means")).p[-1] < CONTROL_LEVEL:
        cautions.append(
            "The next stimulus, which nobody had seen, predicts the response. Check `data.order` before you trust the "
            "history weights or the sequential models. Stimuli that adapt to the responses would do this too."
        )
    return cautions


def describe(run: FitRun) -> Report:
    data = run.fit_summary.data
    return Report(
        f"Observer models fitted to {data.name}",
        _tables(run),
        _figures(run),
        methods(run),
        _cautions(run),
        wording.stamp(data),
    )
