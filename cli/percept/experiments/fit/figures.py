"""The figures of a fit. A colour always means a model, and black the data."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from percept.fitted.lineup import OBSERVED
from percept.paradigms.magnitude.summary import DataSummary
from percept.report.plots import linked_means, panels
from percept.report.style import short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

GUIDE: dict[str, Any] = {"color": "0.7", "linewidth": 0.8, "linestyle": "--", "zorder": 0}
MARKERS = "os^vDPX*"


class Panel(NamedTuple):
    """One parameter of one model."""

    model: str
    label: str
    meaning: str
    people: pd.DataFrame
    """Subjects by conditions."""
    ends: tuple[pd.Series, pd.Series] | None
    """Where there is only one subject: the ends of each condition's interval."""


class Sample(NamedTuple):
    """The rows of a table that are about one group in one condition."""

    title: str
    rows: pd.DataFrame


def _overlay(axes: Axes, rows: pd.DataFrame, x: str, y: Sequence[str], colours: Mapping[str, str]) -> None:
    """`y` names the columns of the mean and of its interval."""
    for model, colour in colours.items():
        own = rows[rows.source == model]
        axes.plot(own[x], own[y[0]], color=colour, linewidth=1, label=short(model))
    seen = rows[rows.source == OBSERVED]
    axes.vlines(seen[x], seen[y[1]], seen[y[2]], color="black", linewidth=0.9, zorder=3)
    axes.plot(seen[x], seen[y[0]], "o", color="black", markersize=3, zorder=3, label=OBSERVED)


def _legend(figure: Figure, axes: Axes) -> None:
    handles, labels = axes.get_legend_handles_labels()
    columns = len(labels) if len(labels) <= 4 else math.ceil(len(labels) / math.ceil(len(labels) / 5))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns)


def _share_scales(grid: np.ndarray, samples: Sequence[Sample]) -> None:
    """Rows with much the same range of stimuli get the same axes, so that they can be compared by eye."""
    ends = np.array([(rows.stimulus.min(), rows.stimulus.max()) for _, rows in samples])
    for row, (low, high) in enumerate(ends):
        if alike := np.flatnonzero(np.abs(ends[:row] - (low, high)).max(1) <= (high - low) / 4).tolist():
            for axes, other in zip(grid[row], grid[alike[0]], strict=True):
                axes.sharex(other)
                axes.sharey(other)


def draw_curves(samples: Sequence[Sample], data: DataSummary, colours: Mapping[str, str], figure: Figure) -> None:
    grid = figure.subplots(len(samples), 3, squeeze=False)
    _share_scales(grid, samples)
    for (means, errors, spreads), (title, rows) in zip(grid, samples, strict=True):
        ends = [rows.stimulus.min(), rows.stimulus.max()]
        means.plot(ends, ends, **GUIDE)
        errors.axhline(0, **GUIDE)
        for axes, quantity, columns in (
            (means, "Mean response", ["mean", "low", "high"]),
            (errors, "Mean error", ["error", "error_low", "error_high"]),
            (spreads, "SD of responses", ["sd", "sd_low", "sd_high"]),
        ):
            _overlay(axes, rows, "stimulus", columns, colours)
            axes.set(xlabel=data.with_unit("Stimulus"), ylabel=data.with_unit(quantity))
            axes.locator_params(nbins=5)
        errors.set_title(short(title, 40))
    _legend(figure, grid[0, 0])


def draw_history(samples: Sequence[Sample], colours: Mapping[str, str], figure: Figure) -> None:
    every = panels(figure, len(samples), sharey=True)
    for axes, (title, rows) in zip(every, samples, strict=True):
        # An empty row at lag 0 keeps the control apart from the lines through the past.
        gaps = rows[rows.lag == 1][["source"]].assign(lag=0)
        axes.axhline(0, **GUIDE)
        _overlay(axes, pd.concat([rows, gaps]).sort_values("lag"), "lag", ["mean", "low", "high"], colours)
        lags = sorted(rows.lag.unique())
        axes.set_xticks(lags, ["next" if lag < 0 else str(lag) for lag in lags])
        axes.set(xlabel="Trials back", xlim=(lags[0] - 0.5, lags[-1] + 0.3), title=short(title))
        if (place := axes.get_subplotspec()) and place.is_first_col():
            axes.set_ylabel("Weight in the response")
    _legend(figure, every[0])


def draw_parameters(
    shown: Sequence[Panel], group: pd.Series | None, colours: Mapping[str, str], figure: Figure
) -> None:
    for axes, (model, label, meaning, people, ends) in zip(panels(figure, len(shown)), shown, strict=True):
        if ends:
            places = range(len(people.columns))
            axes.vlines(places, *ends, color=colours[model])
            axes.plot(places, people.iloc[0], "o", color=colours[model], markersize=4)
        elif group is not None:
            parts = [people[group == name].add_prefix(f"{name}: ") for name in group.unique()]
            people = pd.concat(parts, axis=1).dropna(axis=1, how="all")
        linked_means(axes, people, dict.fromkeys(people, colours[model]))
        if len(people.columns) > 2:
            axes.set_xticks(axes.get_xticks(), map(short, people), rotation=30, ha="right", rotation_mode="anchor")
        axes.set(title=short(model), ylabel="\n".join([label, *textwrap.wrap(meaning and f"({meaning})", 26)]))


def draw_covariates(
    panel: Panel,
    pairs: Sequence[tuple[str, str]],
    covariates: pd.DataFrame,
    group: pd.Series | None,
    colour: str,
    figure: Figure,
) -> None:
    """`pairs` holds a covariate and a condition for each axes."""
    member = pd.Series("", panel.people.index) if group is None else group
    every = panels(figure, len(pairs), sharey=True)
    for axes, (covariate, condition) in zip(every, pairs, strict=True):
        for place, name in enumerate(member.unique()):
            people = member.index[member == name]
            marker, face = MARKERS[place % len(MARKERS)], "white" if place % 2 else colour
            known = pd.concat([covariates[covariate][people], panel.people[condition][people]], axis=1).dropna()
            x, y = known.to_numpy(float).T
            if len(np.unique(x)) > 2:
                line = np.polynomial.Polynomial.fit(x, y, 1).linspace(2)
                axes.plot(*line, "--" if place % 2 else "-", color=colour, linewidth=1)
            axes.plot(x, y, marker, color=colour, markerfacecolor=face, markersize=4, label=short(name))
        axes.set(xlabel=short(covariate), title=short(condition))
        if (spec := axes.get_subplotspec()) and spec.is_first_col():
            axes.set_ylabel(f"{panel.label} of {short(panel.model)}")
    if group is not None:
        _legend(figure, every[0])
