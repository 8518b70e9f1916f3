"""The tables and figures with which a report shows a fit to listeners."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from percept.paradigms.streaming import listener_figures as figures
from percept.paradigms.streaming.measures import listeners_table, taken
from percept.paradigms.streaming.summary import NOTABLE_LOSS, SHORT_NAMES, Comparison, DataSummary
from percept.report.content import Figure, Table, number, span, with_interval
from percept.report.style import short
from percept.report.tests import comparison_tables
from percept.runner.stored import Run

Content = tuple[list[Table], list[Figure]]


def with_error(value: float | None, error: float | None, spec: str) -> str:
    return number(value, spec) + (f" ± {number(error, spec)}" if number(error, missing="") else "")


def _flagged(text: str, flag: object) -> str:
    return f"{text}, {flag}" if isinstance(flag, str) and flag else text


def _curve_parameters(run: Run) -> Table:
    parameters, header = run.table("fit_parameters"), ["Parameter", "Estimate ± SE", "95% interval", "Start"]
    rows = [
        [
            row.parameter,
            _flagged(with_error(row.value, row.se, ".2f"), row.flag),
            span(row.low, row.high, ".2f") if number(row.low, missing="") else "none",
            f"{row.start:g}",
        ]
        for row in parameters.itertuples()
    ]
    note = "Standard errors are from the jackknife over listeners." if parameters.se.notna().any() else ""
    if "latency_low" in parameters:
        header.append(f"With key delays of 0 to {run.table('fit_latency').latency_s.max():g} s")
        for cells, row in zip(rows, parameters.itertuples(), strict=True):
            cells.append(span(row.latency_low, row.latency_high, ".2f"))
        note += " Curves cannot tell a late key press from a low w_start, so do not read it as the strength of a prior."
    return Table("Parameters", header, rows, note.strip())


def _curve_scores(scores: pd.DataFrame) -> Table:
    header, note = ["Model", "Parameters", "Group means"], ""
    rows = [[row.model, str(row.parameters), number(row.rmse)] for row in scores.itertuples()]
    if scores.held_out_rmse.notna().any():
        header += ["Held-out listeners", "Held out, minus fitted"]
        for cells, row in zip(rows, scores.itertuples(), strict=True):
            excess = with_error(row.held_out_excess, row.held_out_excess_se, ".3f")
            cells += [number(row.held_out_rmse), "" if row.model == "fitted" else excess]
        note = (
            "A held-out listener's own curves are predicted from a fit to the others, so that error includes "
            "how much listeners differ. ± one standard error over listeners."
        )
    return Table("Error (RMSE)", header, rows, note)


def curve_content(run: Run) -> Content:
    caption = "Listeners (dots: the group mean, with a band of one standard error) and the model (lines)."
    figure = Figure("fit", caption, partial(figures.draw_fit, run.table("fit")))
    return [_curve_scores(run.table("fit_scores")), _curve_parameters(run)], [figure]


def _scores(scores: pd.DataFrame) -> Table:
    rows = [
        [
            figures.model_label(row.model),
            f"{row.parameters:,}",
            number(row.held_out_score),
            with_interval(row.difference, row.difference_low, row.difference_high, "z.3f") if row.Index else "",
            number(row.score),
            number(row.buildup_rmse, ".2f"),
        ]
        for row in scores.itertuples()
    ]
    header = ["Model", "Free", "Held out", "Minus the best (95%)", "Fitted", "Buildup RMSE"]
    note = (
        "Higher is better. Free counts the fitted parameters; a model with none ran as it was given. One fit serves "
        "all listeners of a condition, so the score rewards distributions that are broad enough to cover them. "
        "Intervals are over listeners; a simulated model's score also varies a little with the seed."
    )
    if scores.held_out_score.isna().all():
        header, *rows = ([*row[:2], *row[4:]] for row in (header, *rows))
        note = "Higher is better. Free counts the fitted parameters; a model with none ran as it was given."
    return Table("Log score (nats per phase)", header, rows, note)


def _misses(misses: pd.DataFrame) -> Table:
    rows = [
        [
            row.part.capitalize(),
            with_interval(row.difference, row.low, row.high, "z.3f"),
            "too small" if abs(row.difference) < NOTABLE_LOSS and row.p_holm < 0.05 else number(row.p_holm, ".2g"),
            f"{row.worst_semitones:g}",
        ]
        for row in misses.itertuples()
    ]
    title = f"The mixture listener minus {figures.MODEL_NAMES[misses.rival[0]]}, held out"
    header = ["Part of the score", "Nats per phase (95% interval)", "Holm's p", "Lowest at (semitones)"]
    note = (
        f"A difference under {NOTABLE_LOSS} is too small to count: the number of simulated trials alone can make one."
    )
    return Table(title, header, rows, note)


def _tests(tests: pd.DataFrame) -> Table:
    (table,) = comparison_tables(tests, "The listeners' measures", ".2f", in_terminal=len(tests) <= 15)
    rows = [[SHORT_NAMES[measure], *row] for measure, row in zip(tests.measure, table.rows, strict=True)]
    return replace(table, header=["measure", *table.header], rows=rows)


def _simulators(parameters: pd.DataFrame) -> Table:
    has_conditions = parameters.condition.nunique() > 1
    rows = [
        [
            figures.model_label(row.model) + (f", {row.condition}" if has_conditions and row.fitted else ""),
            f"{row.parameter}: {row.meaning}",
            _flagged(f"{row.value:.3g}", row.flag if row.fitted else "not fitted"),
        ]
        for row in parameters.drop_duplicates(["model", "parameter", "value", "fitted"]).itertuples()
    ]
    note = "Very different values score almost alike, so these describe the fit and should not be interpreted."
    return Table("Values of the simulated models", ["Model", "Parameter", "Value"], rows, note, in_terminal=False)


def _models_over_listeners(run: Run, data: DataSummary) -> Iterator[Figure]:
    durations, buildup = run.table("fit_durations"), run.table("fit_buildup")
    models = figures.model_labels(run.table("fit_scores"))
    for place, (condition, own) in enumerate(durations.groupby("condition", sort=False), 1):
        suffix, where = (f"_{place}", f" in the condition {condition}") if len(data.conditions) > 1 else ("", "")
        title = f"Condition: {short(condition, 60)}" if suffix else None
        panels = len(figures.shown_separations(own.semitones))
        some = (
            f" {panels} of {own.semitones.nunique()} separations are shown." if panels < own.semitones.nunique() else ""
        )
        yield Figure(
            f"durations{suffix}",
            f"How long phases last{where}: the listeners' pooled Kaplan-Meier curves (dots, from n phases), which "
            f"allow for phases that the trial cut short, and each model's (lines).{some}",
            partial(figures.draw_durations, own, models, title),
            (7.0, (1.5 if title else 1.3) + panels * (0.95 if panels > 4 else 1.3)),
        )
        yield Figure(
            f"listener_buildup{suffix}",
            f"The buildup of two streams{where}: the mean of the listeners (dots, with a band of one standard error) "
            f"and each model (lines). No model was fitted to these curves.{some}",
            partial(figures.draw_report_buildup, buildup[buildup.condition == condition], models, title),
            (7.0 if panels > 1 else 4.0, (1 if title else 0.8) + 1.9 * math.ceil(panels / 4)),
        )


def _measures(run: Run, data: DataSummary) -> Figure:
    if len(data.conditions) > 1:
        values, by, order = run.table("listener_measures"), "condition", list(data.conditions)
    else:
        values, by = run.table("listener_separations"), "semitones"
        order = figures.shown_separations(values.semitones).tolist()
    measures = taken(values)
    caption = "What the listeners heard. A line links each listener; diamonds are means, with 95% intervals."
    draw = partial(figures.draw_measures, values, measures, by, order)
    return Figure("listeners", caption, draw, (7.0, 2.4 * math.ceil(len(measures) / 3)))


def rival_content(run: Run, data: DataSummary, comparison: Comparison) -> Content:
    scores = run.table("fit_scores")
    tables, drawn = [_scores(scores)], [*_models_over_listeners(run, data), _measures(run, data)]
    if comparison.best and len(scores) > 1:
        caption = "Each model's held-out score minus that of the best, with its 95% interval over listeners."
        drawn.insert(
            0, Figure("scores", caption, partial(figures.draw_scores, scores), (5.5, 0.7 + 0.35 * len(scores)))
        )
    if "mixture_misses" in run.tables:
        tables.append(_misses(run.table("mixture_misses")))
    if "tests" in run.tables:
        tables.append(_tests(run.table("tests")))
    if "fit_parameters" in run.tables:
        tables.append(_simulators(run.table("fit_parameters")))
    return [*tables, listeners_table(run.table("listener_measures"))], drawn
