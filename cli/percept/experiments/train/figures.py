"""The figures of a training run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from percept.report.style import COLOURS, colour, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_PANELS = 12
PANELS_PER_ROW = 4
MOST_DOTS = 2000
BINS = 12
IDENTITY: dict[str, Any] = {"color": "0.6", "linewidth": 0.8, "linestyle": "--", "zorder": 0}


def panel_grid(conditions: int) -> tuple[int, int]:
    shown = min(conditions, MOST_PANELS)
    return -(-shown // PANELS_PER_ROW), min(shown, PANELS_PER_ROW)


def draw_responses(trials: pd.DataFrame, conditions: list[str], scale: float, figure: Figure) -> None:
    panels = list(figure.subplots(*panel_grid(len(conditions)), sharex=True, sharey=True, squeeze=False).flat)
    groups = trials.groupby("condition")
    for index, (axes, condition) in enumerate(zip(panels, conditions, strict=False)):
        rows = groups.get_group(condition)
        dots = rows.sample(min(len(rows), MOST_DOTS), random_state=0)
        axes.plot(dots.stimulus, dots.response, ".", color="0.55", ms=2.5, mew=0, alpha=0.4, rasterized=True)
        bins = rows.stimulus if rows.stimulus.nunique() <= BINS else pd.qcut(rows.stimulus, BINS, duplicates="drop")
        means = rows[["stimulus", "response", "model"]].groupby(bins.to_numpy()).mean()
        axes.plot(means.stimulus, means.response, "o", color="black", ms=3, label="observed")
        axes.plot(means.stimulus, means.model, color=colour(index), linewidth=1.6, label="networks")
        axes.plot(*[[rows.stimulus.min(), rows.stimulus.max()]] * 2, **IDENTITY)
        axes.set(title=short(condition), xlabel="Stimulus", ylabel="Response")
        axes.label_outer()
    for unused in panels[len(conditions) :]:
        unused.set_visible(False)
    panels[0].set_ylim(top=min(panels[0].get_ylim()[1], 1.05 * scale))
    panels[0].legend(loc="upper left", handlelength=1.2)


def draw_conditions(cells: pd.DataFrame, conditions: list[str], figure: Figure) -> None:
    axes = figure.subplots()
    position = cells.condition.map({name: index for index, name in enumerate(conditions)}).to_numpy()
    jitter = np.random.default_rng(0).uniform(-0.06, 0.06, len(cells))
    for source, label, shift, ink in (
        ("human", "observed", -0.17, "black"),
        ("model", "networks", 0.17, COLOURS[0]),
    ):
        axes.plot(position + shift + jitter, cells[source], "o", color=ink, ms=3, mew=0, alpha=0.35)
        means = cells[source].groupby(position).agg(["mean", "sem"])
        axes.errorbar(means.index + shift, means["mean"], means["sem"], fmt="_", color=ink, ms=16, mew=1.6, label=label)
    ticks = range(0, len(conditions), -(-len(conditions) // 24))
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if len(conditions) > 4 else {}
    axes.set_xticks(ticks, [short(conditions[tick], 24 if len(conditions) > 4 else 15) for tick in ticks], **slant)
    axes.set(ylabel="Regression index", xlim=(-0.6, len(conditions) - 0.4))
    figure.legend(loc="outside upper center", ncols=2, markerscale=0.7)


def draw_scatter(cells: pd.DataFrame, conditions: list[str], figure: Figure) -> None:
    axes = figure.subplots()
    named = len(conditions) <= len(COLOURS)
    groups = [cells[cells.condition == condition] for condition in conditions] if named else [cells]
    dots = [axes.plot(rows.human, rows.model, "o", ms=4, mew=0, alpha=0.8)[0] for rows in groups]
    values = cells[["human", "model"]].to_numpy()
    axes.plot(*[[values.min(), values.max()]] * 2, **IDENTITY)
    axes.set(xlabel="Observed regression index", ylabel="Networks' regression index")
    if named:
        axes.legend(dots, [short(condition) for condition in conditions], loc="upper left", handletextpad=0.1)


def draw_loss(loss: pd.DataFrame, figure: Figure) -> None:
    from matplotlib.collections import LineCollection

    axes = figure.subplots()
    curves = loss[["step", "nll"]].to_numpy().reshape(loss.network.nunique(), -1, 2)
    axes.add_collection(LineCollection(list(curves), color=COLOURS[0], linewidth=0.7, alpha=0.6))
    axes.autoscale_view()
    # The first steps lie far above the rest, and would flatten it.
    low, high = loss.nll.min(), loss.nll.quantile(0.95)
    if high > low:
        axes.set_ylim(low - 0.05 * (high - low), high + 0.3 * (high - low))
    axes.set(xlabel="Training step", ylabel="Training NLL")
