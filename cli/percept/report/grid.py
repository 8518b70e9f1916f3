"""The report of a grid, whatever its experiment."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from percept.report.content import Figure, Report, Table
from percept.report.style import colour, plain_log_ticks

if TYPE_CHECKING:
    import matplotlib.figure

    from percept.runner.stored import Run

MOST_NAMED_LINES = 8
MOST_TICKS = 12
MOST_FIGURES = 3


def _text(value: Any) -> str:
    return "" if pd.isna(value) else f"{value:.6g}" if isinstance(value, float) else str(value)


def _draw(table: pd.DataFrame, keys: list[str], measure: str, figure: matplotlib.figure.Figure) -> None:
    panels = figure.subplots(1, len(keys), sharey=True, squeeze=False)[0]
    for axes, key in zip(panels, keys, strict=True):
        position = table[key]
        if pd.api.types.is_numeric_dtype(position) and position.dtype != bool and np.isfinite(position).all():
            if (
                position.min() > 0
                and position.max() >= 30 * position.min()
                and position.mean() > 1.5 * position.median()
            ):
                axes.set_xscale("log")
                plain_log_ticks(axes.xaxis)
            elif position.nunique() <= 6:
                axes.set_xticks(position.unique())
        else:
            codes, labels = pd.factorize(position)
            position = pd.Series(codes, index=table.index)
            ticks = range(0, len(labels), -(-len(labels) // MOST_TICKS))
            axes.set_xticks(ticks, [_text(labels[tick])[-24:] for tick in ticks], rotation=25, ha="right")
        others = [other for other in keys if other != key]
        lines = list(table.groupby(others, sort=False, dropna=False)) if others else [((), table)]
        named = len(lines) <= MOST_NAMED_LINES
        for index, (values, rows) in enumerate(lines):
            order = position[rows.index].sort_values()
            label = ", ".join(f"{other}={_text(value)[-24:]}" for other, value in zip(others, values, strict=True))
            style = {"color": colour(index), "label": label} if named else {"color": colour(0), "alpha": 0.35}
            axes.plot(order, rows[measure][order.index], marker="o", markersize=3, **style)
        if others and named:
            axes.legend()
        axes.set_xlabel(key)
    panels[0].set_ylabel(measure)


def describe(run: Run) -> Report:
    table, keys, measures = run.table("grid"), run.manifest["grid"], run.summary["measures"]
    shown = ["point", *keys, "status", *measures]
    rows = [[_text(value) for value in row] for row in table[shown].itertuples(index=False)]
    figures = [
        Figure(
            f"grid-{number}",
            f"{measure} against each varied key, with one line for each combination of the others.",
            partial(_draw, table, keys, measure),
            (max(4.5, 3.5 * len(keys)), 3.2),
        )
        for number, measure in enumerate(measures[:MOST_FIGURES], 1)
    ]
    findings = table[["point", "finding"]].astype(str).to_numpy().tolist()
    return Report(
        title=f"A grid of {run.experiment.name} runs",
        tables=[
            Table("Grid points", shown, rows),
            Table("In words", ["point", "finding"], findings, in_terminal=False),
        ],
        figures=figures,
        methods=[
            f"Every combination of {', '.join(keys)} was run, all else fixed. Each point is a run "
            "of its own under points/; `percept runs report` draws its figures and methods."
        ],
        cautions=[f"Point {point['point']} failed: {point['error']}" for point in run.summary["failed"]]
        + run.summary["cautions"],
        stamp="synthetic data" if run.summary["synthetic"] else "",
    )
