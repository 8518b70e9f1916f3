"""Which figures a fit has, with their data and captions."""

from functools import partial
from itertools import product

import pandas as pd

from percept.experiments.fit import figures
from percept.fitted.drawing import dots_caption, draw_ranking, model_colours, ranking_inches
from percept.fitted.lineup import scale_name
from percept.fitted.stored import FitRun
from percept.report.content import Figure
from percept.report.plots import panel_inches

MOST_CONDITIONS, MOST_PANELS = 6, 12


def samples(run: FitRun, table: str) -> list[figures.Sample]:
    """A table's rows for each condition and, within that, each group."""
    data, rows = run.fit_summary.data, run.table(table).fillna({"group": "", "condition": ""})
    parts, found = dict(iter(rows.groupby(["condition", "group"]))), []
    for condition, group in product(run.study.cells.condition.unique(), rows.group.unique()):
        if (condition, group) in parts:
            title = ": ".join(filter(None, [group, condition if data.conditions > 1 else ""]))
            found.append(figures.Sample(title, parts[condition, group]))
    return found


def _pattern_figures(run: FitRun, colours: dict[str, str]) -> list[Figure]:
    summary, curves = run.fit_summary, samples(run, "curves")
    dots = "the subject's data" if summary.data.subjects == 1 else "means over subjects with 95% intervals"
    cut = f" The first {MOST_PANELS} of {len(curves)} sets of cells are shown." if len(curves) > MOST_PANELS else ""
    curves = curves[:MOST_PANELS]
    caption = (
        f"Responses against the stimulus. Dots are {dots}, and lines are the same summaries of each model's "
        "predictions, without lapses. Dashes mark perfect reproduction."
    )
    if not pd.concat(rows.stimulus for _, rows in curves).round(9).isin(run.study.trials.stimulus.round(9)).all():
        caption += " Stimuli are put in bins, and the trend within a bin is taken out of its SD."
    draw = partial(figures.draw_curves, curves, summary.data, colours)
    drawn = [Figure("responses", caption + cut, draw, (7.0, 0.5 + 2.0 * len(curves)))]
    if "history_means" in run.tables and run.table("history_means")["mean"].notna().any():
        caption = (
            f"The weight of earlier stimuli in the response, with the next stimulus as a control. Dots are {dots}, and "
            "lines are the same regression on each model's predictions. Static models hide each other at zero. Where "
            "neighbouring stimuli are alike, the last weight also carries that of all earlier ones."
        )
        weights = samples(run, "history_means")[:MOST_PANELS]
        width, height = panel_inches(len(weights))
        draw = partial(figures.draw_history, weights, colours)
        drawn.append(Figure("history", caption + cut, draw, (max(width, 5.0), height + 0.4)))
    return drawn


def _panel(run: FitRun, model: str, name: str) -> figures.Panel:
    parameter, rows = run.fit_summary.lineup[model].parameters[name], run.table("parameters")
    rows = rows[(rows.model == model) & (rows.parameter == name)]
    people, low, high = (
        run.study.by_subject(parameter.to_search(values) if parameter.skewed else values).iloc[:, :MOST_CONDITIONS]
        for values in (rows.value, rows.low, rows.high)
    )
    ends = (low.iloc[0], high.iloc[0]) if len(people) == 1 else None
    return figures.Panel(model, scale_name(name, parameter), parameter.label, people, ends)


def _parameter_figures(run: FitRun, colours: dict[str, str]) -> list[Figure]:
    summary, study = run.fit_summary, run.study
    if summary.lead is None:
        return []
    own = [(each.name, name) for each in summary.lineup.entries for name in each.own_parameters if name in each.free]
    shown = [_panel(run, *pair) for pair in list(dict.fromkeys([summary.lead, *own]))[:MOST_PANELS]]
    marks = "Bars are 95% profile-likelihood intervals." if shown[0].ends else dots_caption(summary.data.subjects)
    caption = f"Each model's own parameters. {marks}"
    if summary.data.conditions > 1:
        caption += " A line links one subject's conditions."
    if summary.data.conditions > MOST_CONDITIONS:
        caption += f" The first {MOST_CONDITIONS} conditions are shown."
    draw = partial(figures.draw_parameters, shown, study.group, colours)
    drawn = [Figure("parameters", caption, draw, panel_inches(len(shown), 2.3))]
    if study.covariates is not None:
        lead, pairs = shown[0], list(product(study.covariates, shown[0].people))[:MOST_PANELS]
        scatter = partial(figures.draw_covariates, lead, pairs, study.covariates, study.group, colours[lead.model])
        caption = f"Each subject's {lead.label} in {lead.model} against the covariates, with least-squares lines."
        if study.group is not None:
            caption += " Each group has its own line, which is dashed for open symbols."
        drawn.append(Figure("covariates", caption, scatter, panel_inches(len(pairs))))
    return drawn


def figures_of(run: FitRun) -> list[Figure]:
    colours = model_colours(run.fit_summary.lineup.names)
    drawn = [*_pattern_figures(run, colours), *_parameter_figures(run, colours)]
    if len(colours) > 1:
        scores = run.table("subjects").pivot(index="subject", columns="model", values="aic_score")
        caption = f"The models by AIC score, of which more is better. {dots_caption(len(scores))}"
        draw = partial(draw_ranking, scores, run.table("models"), colours, "AIC score")
        drawn.append(Figure("models", caption, draw, ranking_inches(len(colours))))
    return drawn
