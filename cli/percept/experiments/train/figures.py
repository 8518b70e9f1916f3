"""The figures of a training run. A colour is a condition throughout."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from percept.paradigms.magnitude.summary import DataSummary
from percept.report.plots import linked_means, panels
from percept.report.style import COLOURS, short
from percept_models.statistics.estimates import mean_estimate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Colours = Mapping[str, str]
MOST_PANELS = 12
MOST_GROUPS = 4
MOST_DOTS = 2000
BINS = 12
IDENTITY: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": "--", "zorder": 0}
SOURCES = {"regression_index": "Observed", "model": "Networks"}


def response_panels(cells: pd.DataFrame) -> list[tuple[int, str]]:
    """The range and the condition of each panel."""
    pairs = cells[["range", "condition"]].drop_duplicates().sort_values("range", kind="stable")
    return list(pairs.itertuples(index=False, name=None))


def _draw_means(axes: Axes, rows: pd.DataFrame, ink: str) -> None:
    is_few = rows.stimulus.nunique() <= BINS
    bins = rows.stimulus if is_few else pd.qcut(rows.stimulus, BINS, labels=False, duplicates="drop")
    people = rows[["stimulus", "response", "model"]].groupby([bins.to_numpy(), rows.subject]).mean().unstack()
    stimulus, response = people.stimulus.mean(axis=1), mean_estimate(people.response)
    axes.vlines(stimulus, *response.interval(), color=ink, linewidth=1)
    axes.plot(stimulus, response.value, "o", color=ink, markersize=3.5)
    axes.plot(stimulus, people.model.mean(axis=1), color="black", linewidth=1, label="networks")


def draw_responses(
    trials: pd.DataFrame, cells: pd.DataFrame, data: DataSummary, colours: Colours, figure: Figure
) -> None:
    shown = response_panels(cells)[:MOST_PANELS]
    trials = trials.merge(cells[["subject", "condition", "range"]])
    for axes, (number, condition) in zip(panels(figure, len(shown)), shown, strict=True):
        in_range = trials[trials["range"] == number]
        rows = in_range[in_range.condition == condition]
        dots = rows.sample(min(len(rows), MOST_DOTS), random_state=0)
        axes.plot(dots.stimulus, dots.response, ".", color="0.65", ms=2.5, mew=0, alpha=0.35, rasterized=True, zorder=0)
        _draw_means(axes, rows, colours[condition])
        # The panels of a range share their limits, which a few wild responses do not set.
        stimuli = in_range.stimulus.agg(["min", "max"]).to_numpy()
        responses = np.array([*stimuli, *in_range.response.quantile([0.002, 0.998])])
        axes.plot(stimuli, stimuli, **IDENTITY)
        axes.set_ylim(np.array([responses.min(), responses.max()]) + np.ptp(responses) * np.array([-0.04, 0.04]))
        axes.set(title=short(condition), xlabel=data.with_unit("Stimulus"), ylabel=data.with_unit("Response"))
    figure.axes[0].legend(loc="upper left", handlelength=1.2)


def draw_conditions(cells: pd.DataFrame, colours: Colours, figure: Figure) -> None:
    groups = list(cells.groupby("group"))[:MOST_GROUPS] if "group" in cells else [("", cells)]
    grid = figure.subplots(len(groups), len(SOURCES), sharey=True, squeeze=False)
    for row, (group, own) in zip(grid, groups, strict=True):
        for axes, (column, source) in zip(row, SOURCES.items(), strict=True):
            people = own.pivot(index="subject", columns="condition", values=column)
            linked_means(axes, people.reindex(columns=list(colours)[:24]), colours)
            axes.set_title(f"{source}: {short(str(group))}" if group else source)
        row[0].set_ylabel("Regression index")


def draw_scatter(cells: pd.DataFrame, colours: Colours, figure: Figure) -> None:
    axes = figure.subplots()
    dots = {}
    for condition, rows in cells.groupby("condition", sort=False):
        [dot] = axes.plot(rows.regression_index, rows.model, "o", color=colours[str(condition)], ms=4, mew=0, alpha=0.8)
        dots[dot] = short(str(condition))
    values = cells[list(SOURCES)].to_numpy()
    axes.plot(*[[values.min(), values.max()]] * 2, **IDENTITY)
    axes.set(xlabel="Observed regression index", ylabel="Networks' regression index")
    if 1 < len(dots) <= len(COLOURS):
        axes.legend(list(dots), list(dots.values()), loc="upper left", handletextpad=0.1)


def draw_loss(loss: pd.DataFrame, figure: Figure) -> None:
    from matplotlib.collections import LineCollection

    axes = figure.subplots()
    curves = loss[["step", "nll"]].to_numpy().reshape(loss.network.nunique(), -1, 2)
    axes.add_collection(LineCollection(list(curves), color="0.25", linewidth=0.7, alpha=0.6))
    axes.autoscale_view()
    # The first steps lie far above the rest, and would flatten it.
    low, high = loss.nll.min(), loss.nll.quantile(0.95)
    if high > low:
        axes.set_ylim(low - 0.05 * (high - low), high + 0.3 * (high - low))
    axes.set(xlabel="Training step", ylabel="Training NLL (nats per trial and step)")
