"""The report of a grid, whatever its experiment."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.content import Figure, Report, Table, Uncertainty, listed, number, with_interval
from percept.report.plots import palette, panel_inches, panels
from percept.report.style import COLOURS, plain_log_ticks, short

if TYPE_CHECKING:
    import matplotlib.figure
    from matplotlib.axes import Axes

MOST_TICKS = 12
MOST_FIGURES = 3
SPREAD = 0.4
"""The width over which the points of one unordered value are set side by side."""


@dataclass(frozen=True)
class Failure:
    point: int
    error: str


@dataclass(frozen=True)
class PointResult:
    point: int
    settings: dict[str, object]
    headline: dict[str, float | None]
    uncertainty: dict[str, Uncertainty]


@dataclass(frozen=True)
class GridSummary:
    measures: list[str]
    """The columns of headline numbers, those that vary first."""
    synthetic: bool
    cautions: list[str]
    failed: list[Failure]
    results: list[PointResult] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)
    """Those of the first point that is complete."""


def uncertainty_column(measure: str, part: str) -> str:
    """Such as "H standard error", for each field of `Uncertainty`."""
    return f"{measure} {part.replace('_', ' ')}"


def _with_uncertainty(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The measure as `value`, beside a column for each field of `Uncertainty`."""
    parts = {part.name: table.get(uncertainty_column(measure, part.name), np.nan) for part in fields(Uncertainty)}
    return pd.DataFrame({"value": table[measure].astype(float), **parts}).astype({"flag": object}).fillna({"flag": ""})


def _text(value: object) -> str:
    return "" if pd.isna(value) else f"{value:.6g}" if isinstance(value, float) else str(value)


def _results_text(results: pd.DataFrame) -> list[str]:
    cells = []
    for result in results.itertuples():
        spec = ",.0f" if 1e3 <= abs(result.value) < 1e9 else ".4g"
        parts = [with_interval(result.value, result.low, result.high, spec)] if pd.notna(result.value) else []
        if pd.notna(error := result.standard_error):
            parts.append(f"SE {number(error, ',.0f' if 10 <= error < 1e9 else '.2g')}")
        cells.append(", ".join(filter(None, [*parts, result.flag])))
    return cells


def _is_ordered(values: pd.Series) -> bool:
    """A seed is a number, but no seed lies between two others."""
    is_number = pd.api.types.is_numeric_dtype(values) and values.dtype != bool
    return is_number and values.name != "seed" and bool(np.isfinite(values).all())


def _spans_decades(values: pd.Series) -> bool:
    return values.min() > 0 and values.max() >= 30 * values.min()


def _place(axes: Axes, values: pd.Series) -> pd.Series:
    """Sets up the x axis, and returns each point's place on it."""
    if not _is_ordered(values):
        codes, labels = pd.factorize(values, use_na_sentinel=False)
        ticks = range(0, len(labels), -(-len(labels) // MOST_TICKS))
        names = [short(_text(labels[tick]) or "none") for tick in ticks]
        crowded = sum(map(len, names)) > 30
        axes.set_xticks(ticks, names, rotation=25 if crowded else 0, ha="right" if crowded else "center")
        axes.set_xlim(-0.5, len(labels) - 0.5)
        return pd.Series(codes, index=values.index)
    if _spans_decades(values) and values.mean() > 1.5 * values.median():
        axes.set_xscale("log")
        plain_log_ticks(axes.xaxis)
    if values.nunique() <= 6:
        axes.set_xticks(values.unique())
    return values


def _draw_series(axes: Axes, x: pd.Series, results: pd.DataFrame, joined: bool, colour: str, label: str | None) -> None:
    x = x.sort_values()
    results = results.loc[x.index]
    low = results.low.where(results.low.notna() | results.high.notna(), results.value - results.standard_error)
    high = results.high.where(results.low.notna() | results.high.notna(), results.value + results.standard_error)
    axes.vlines(x, low.fillna(results.value), high.fillna(results.value), color=colour, linewidth=0.9)
    for end, other, marker in ((low, high, "v"), (high, low, "^")):
        is_open = end.isna() & other.notna()
        axes.plot(x[is_open], results.value[is_open], marker, color=colour, markersize=7)
    axes.plot(x, results.value, "o-" if joined else "o", color=colour, markersize=3.5, label=label)
    flagged = results.flag != ""
    axes.plot(x[flagged], results.value[flagged], "o", color=colour, markerfacecolor="white", markersize=5)


def _draw(table: pd.DataFrame, keys: Mapping[str, str], measure: str, figure: matplotlib.figure.Figure) -> None:
    results, views = _with_uncertainty(table, measure), _views(table, keys)
    for axes, key in zip(panels(figure, len(views), sharey=True), views, strict=True):
        position, joined = _place(axes, table[key]), _is_ordered(table[key])
        others = [other for other in keys if other != key]
        series = list(table.groupby(others, sort=False, dropna=False)) if others else [((), table)]
        labels = [", ".join(short(_text(value) or "none") for value in values) for values, _ in series]
        named = 1 < len(series) <= len(COLOURS)
        colours = palette(labels) if named else dict.fromkeys(labels, COLOURS[0])
        for index, (label, (_, rows)) in enumerate(zip(labels, series, strict=True)):
            shift = 0 if joined else SPREAD * ((index + 0.5) / len(series) - 0.5)
            _draw_series(axes, position[rows.index] + shift, results, joined, colours[label], label if named else None)
        if named:
            title = "\n".join(keys[other] for other in others)
            axes.legend(title=title, title_fontsize=8, loc="upper left", bbox_to_anchor=(1, 1), alignment="left")
        axes.set_xlabel(keys[key])
        if _spans_decades(results.value) and not (results.low <= 0).any():
            axes.set_yscale("log")
            plain_log_ticks(axes.yaxis)
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel(textwrap.fill(measure, 44))


def _views(table: pd.DataFrame, keys: Mapping[str, str]) -> list[str]:
    """The keys that go on an x axis. Where a legend can name all other combinations, one axis shows everything."""
    main = max(keys, key=lambda key: (_is_ordered(table[key]), key != "seed", table[key].nunique(dropna=False)))
    return [main] if len(table) <= len(COLOURS) * table[main].nunique(dropna=False) else list(keys)


def _figure(table: pd.DataFrame, keys: Mapping[str, str], measure: str, position: int) -> Figure:
    results, views = _with_uncertainty(table, measure), _views(table, keys)
    caption = f"{measure}, against {listed([keys[key] for key in views])}."
    if results.low.notna().any() or results.high.notna().any():
        caption += " Bars are the points' own intervals."
        if (results.low.isna() != results.high.isna()).any():
            caption += " A triangle marks an interval that is open on that side."
    elif results.standard_error.notna().any():
        caption += " Bars are one standard error each way."
    if (results.flag != "").any():
        caption += " Hollow points are flagged in the table."
    inches = panel_inches(len(views)) if len(views) > 1 else (5.6 if len(keys) > 1 else 4.2, 3.2)
    return Figure(f"grid-{position}", caption, partial(_draw, table, keys, measure), inches)


def describe(experiment: str, table: pd.DataFrame, keys: Mapping[str, str], summary: GridSummary) -> Report:
    """`keys` gives each varied key in words."""
    columns = [list(map(_text, table[name])) for name in ["point", *keys, "status"]]
    columns += [_results_text(_with_uncertainty(table, measure)) for measure in summary.measures]
    findings = table[["point", "finding"]].astype(str).to_numpy().tolist()
    varied = listed([f"{words} (`{key}`)" for key, words in keys.items()], most=len(keys))
    methods = [
        f"Every combination of {varied} was run, with all else fixed. Each point is a run of its own under points/."
    ]
    if summary.methods:
        methods += [f"These were the methods of point {summary.results[0].point}.", *summary.methods]
    elif not summary.results and not summary.failed:
        methods.append("percept 0.1.0 made this grid. Its numbers are shown as they were stored, with no intervals.")
    return Report(
        title=f"A grid of {experiment} runs",
        tables=[
            Table(
                "Grid points", ["point", *keys.values(), "status", *summary.measures], list(zip(*columns, strict=True))
            ),
            Table("In words", ["point", "finding"], findings, in_terminal=False),
        ],
        figures=[
            _figure(table, keys, measure, position)
            for position, measure in enumerate(summary.measures[:MOST_FIGURES], 1)
        ],
        methods=methods,
        cautions=[f"Point {failure.point} failed: {failure.error}" for failure in summary.failed] + summary.cautions,
        stamp="synthetic data" if summary.synthetic else "",
    )
