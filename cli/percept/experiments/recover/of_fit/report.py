"""The report on the recovery of a fit."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.experiments.recover.config import Config
from percept.experiments.recover.of_fit.summary import SIZE, Summary, first_size
from percept.fitted import wording
from percept.fitted.drawing import model_colours
from percept.fitted.lineup import Lineup, scale_name
from percept.report.content import Figure, Report, Table, counted, listed, number
from percept.report.plots import panel_inches, panels
from percept.report.style import short
from percept.runner.stored import Run

if TYPE_CHECKING:
    import matplotlib.figure

MOST_SIZES, MOST_PANELS, MOST_DOTS = 4, 12, 500
LEAST_COVERAGE = 0.9


def _size(subjects: int, trials: int) -> str:
    return f"{counted(subjects, 'subject')}, {trials:,} trials"


def _matrix(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    shares = rows.pivot(index="true_model", columns="model", values=column)
    return shares.loc[rows.true_model.unique(), rows.model.unique()]


def _draw_confusion(sizes: Sequence[pd.DataFrame], figure: matplotlib.figure.Figure) -> None:
    titles = {"cells": "Cells: best AIC", "studies": "Studies: highest pxp"}
    for pair, rows in zip(figure.subplots(len(sizes), 2, squeeze=False), sizes, strict=True):
        for axes, (column, title) in zip(pair, titles.items(), strict=True):
            shares = _matrix(rows, column)
            axes.pcolormesh(shares, cmap="Greys", vmin=0, vmax=1, edgecolors="0.85", linewidth=0.3)
            for (row, place), share in np.ndenumerate(shares):
                ink = "white" if share > 0.55 else "black"
                axes.text(place + 0.5, row + 0.5, f"{100 * share:.0f}", color=ink, ha="center", va="center", size=7.5)
            axes.set_xticks(np.arange(shares.shape[1]) + 0.5, map(short, shares.columns), rotation=40, ha="right")
            axes.set_yticks(np.arange(len(shares)) + 0.5, map(short, shares.index))
            axes.set(xlabel="Model picked", ylabel="True model", ylim=(len(shares), 0))
            axes.set_title(f"{title} (%)\n{_size(*rows[SIZE].iloc[0])}")


def _draw_refits(shown: Sequence[pd.DataFrame], lineup: Lineup, figure: matplotlib.figure.Figure) -> None:
    colours = model_colours(lineup.names)
    for axes, rows in zip(panels(figure, len(shown)), shown, strict=True):
        model, name = rows[["model", "parameter"]].iloc[0]
        parameter, pairs = lineup[model].parameters[name], rows[["true", "value"]].head(MOST_DOTS).to_numpy()
        pairs = parameter.to_search(pairs) if parameter.skewed else pairs
        ends = [np.nanmin(pairs), np.nanmax(pairs)]
        axes.plot(ends, ends, color="0.7", linewidth=0.8, linestyle="--")
        axes.plot(*pairs.T, "o", color=colours[model], markersize=2.5, alpha=0.5, markeredgewidth=0)
        label = scale_name(name, parameter)
        axes.set(title=short(model), xlabel=f"True {label}", ylabel=f"Refitted {label}")


def _confusion_table(rows: pd.DataFrame) -> Table:
    shares, right = _matrix(rows, "cells"), rows[rows.true_model == rows.model].set_index("model")
    cells = [
        [str(truth), *(f"{100 * share:.0f}" for share in own), f"{100 * right.named[truth]:.0f}"]
        for truth, own in shares.iterrows()
    ]
    title = f"Cells in which each model has the best AIC (%), with {_size(*rows[SIZE].iloc[0])}"
    note = "The last column is the share of studies (%) in which the true model was named the winner."
    return Table(title, ["true model", *shares.columns, "named"], cells, note)


def _recovery_table(title: str, recovery: pd.DataFrame, in_terminal: bool) -> Table:
    rows = [
        [
            f"{row.model} {row.parameter}",
            f"{row.subjects:,}",
            f"{row.trials:,}",
            number(row.rank_correlation, ".2f"),
            number(row.median_error, "+.2g"),
            number(row.coverage, ".2f"),
        ]
        for row in recovery.itertuples()
    ]
    header = ["parameter", "subjects", "trials", "rank correlation", "median error", "coverage"]
    note = "Coverage is the share of 95% intervals that hold the true value, where that lies inside its bounds."
    return Table(title, header, rows, note, in_terminal)


def _methods(config: Config, summary: Summary, recovery: pd.DataFrame) -> list[str]:
    sizes = [f"{counted(row.subjects, 'subject')} and {row.trials:,} trials per cell" for row in recovery.itertuples()]
    people = "drawn with replacement from the real ones" if config.subjects else "those of the real study"
    trials = ", repeated or cut to the planned length" if config.trials else ""
    comparing = " Every model was fitted too, and judged by AIC."
    if recovery.subjects.max() > 1:
        comparing += f" {wording.SELECTION}"
    return [
        f"From each model's fits to {summary.data.name} we simulated {config.studies:,} "
        f"{'study' if config.studies == 1 else 'studies'} with {', and as many with '.join(dict.fromkeys(sizes))} "
        f"(seed {config.seed}). The subjects were {people}. A simulated cell had the fitted parameters and the stimuli "
        f"of a real one{trials}. The true model was fitted again by "
        f"maximum likelihood, with profile-likelihood intervals.{comparing if len(summary.lineup.entries) > 1 else ''}",
        wording.observer_methods(summary.lineup),
    ]


def _cautions(summary: Summary, recovery: pd.DataFrame) -> list[str]:
    cautions = [*wording.data_cautions(summary.data), *summary.cautions]
    error = np.sqrt(LEAST_COVERAGE * (1 - LEAST_COVERAGE) / recovery.inside_bounds.clip(lower=1))
    if len(narrow := recovery[recovery.coverage + error < LEAST_COVERAGE]):
        names = list(dict.fromkeys(narrow.model + " " + narrow.parameter))
        cautions.append(f"In this design the 95% intervals are too narrow for {listed(names)}.")
    cautions.append(
        "The true values are estimates, which spread more widely than people do, so the correlations are optimistic."
    )
    return cautions


def describe(run: Run) -> Report:
    summary, recovery, refits = run.summary_as(Summary), run.table("recovery"), run.table("refits")
    lineup, figures = summary.lineup, []
    tables: list[Table] = []
    if len(lineup.entries) > 1:
        sizes = [rows for _, rows in run.table("confusion").groupby(SIZE, sort=False)]
        tables += map(_confusion_table, sizes)
        caption = (
            "How often each model is picked, given the true one. Tied models share a pick, and each row sums to 100%."
        )
        height = (1.5 + 0.27 * len(lineup.entries)) * len(sizes[:MOST_SIZES])
        figures.append(Figure("confusion", caption, partial(_draw_confusion, sizes[:MOST_SIZES]), (7.0, height)))
    is_own = np.array([row.parameter in lineup[row.model].own_parameters for row in recovery.itertuples()], bool)
    tables.append(_recovery_table("Recovery of each model's own parameters", recovery[is_own], True))
    tables.append(_recovery_table("Recovery of the response stage", recovery[~is_own], not is_own.any()))
    if is_own.any():
        groups = first_size(refits).groupby(["model", "parameter"], sort=False)
        shown = [rows for (model, name), rows in groups if name in lineup[model].own_parameters][:MOST_PANELS]
        caption = f"Refitted against true values, with {_size(*refits[SIZE].iloc[0])}. A dot is a simulated cell."
        figures.append(Figure("recovery", caption, partial(_draw_refits, shown, lineup), panel_inches(len(shown), 2.2)))
    return Report(
        f"Recovery of the observer models fitted to {summary.data.name}",
        [table for table in tables if table.rows],
        figures,
        _methods(run.config, summary, recovery),
        _cautions(summary, recovery),
        wording.stamp(summary.data) or "simulated from fits",
    )
