"""The figures of the hidden states. `colours` holds the conditions that are shown."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.style import short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from percept.runner.stored import Run

CIRCLE = np.array([wave(np.linspace(0, 2 * np.pi, 60)) for wave in (np.cos, np.sin)])


Colours = Mapping[str, str]


def _legend(figure: Figure, lines: list, colours: Colours) -> None:
    figure.legend(lines, [short(name) for name in colours], loc="outside upper center", ncols=min(len(lines), 3))


def draw_distances(distances: pd.DataFrame, colours: Colours, figure: Figure) -> None:
    labels = {"distance": "Mean distance between states", "normalised": "The same, normalised per network"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        curves, lines = distances.groupby(["condition", "step"])[column].agg(["mean", "std"]), []
        for condition, ink in colours.items():
            mean, sd = curves.loc[condition, "mean"], curves.loc[condition, "std"]
            axes.fill_between(mean.index, mean - sd, mean + sd, color=ink, alpha=0.15, linewidth=0)
            lines += axes.plot(mean, color=ink)
        axes.set(xlabel="Step", ylabel=label, xticks=[0, 7, 14, 21])
    _legend(figure, lines, colours)


def draw_differences(tests: pd.DataFrame, figure: Figure) -> None:
    steps = tests.groupby("step")
    for axes, (step, rows) in zip(figure.subplots(1, 2, sharex=True, sharey=True), steps, strict=True):
        places = range(len(rows))
        axes.axvline(0, color="0.6", linewidth=0.8, linestyle="--")
        axes.hlines(places, rows.low, rows.high, color="black")
        axes.plot(rows.effect, places, "o", color="black", markersize=4)
        axes.set_yticks(places, [short(f"{row.first} - {row.second}", 30) for row in rows.itertuples()])
        axes.set(title=f"Step {step}", xlabel="Difference in mean distance", ylim=(len(rows) - 0.5, -0.5))


def _ellipse(row: pd.Series) -> np.ndarray:
    """The points one SD from the mean."""
    variances, directions = np.linalg.eigh([[row.variance1, row.covariance], [row.covariance, row.variance2]])
    return np.array([[row.pc1], [row.pc2]]) + directions * np.sqrt(np.maximum(variances, 0)) @ CIRCLE


def draw_components(run: Run, network: int, colours: Colours, figure: Figure) -> None:
    dots, ellipses, paths = (run.table(name) for name in ("scores", "ellipses", "trajectories"))
    shares = run.table("components").set_index("network").loc[network]
    *at_ends, over_time = panels = figure.subplots(1, 3)
    lines = []
    for condition, ink in colours.items():
        for axes, (_, row) in zip(at_ends, ellipses[ellipses.condition == condition].iterrows(), strict=True):
            own = dots[(dots.condition == condition) & (dots.step == row.step)]
            axes.plot(own.pc1, own.pc2, ".", color=ink, ms=2.2, mew=0, alpha=0.25, rasterized=True, zorder=1)
            axes.plot(*_ellipse(row), color=ink)
            axes.plot(row.pc1, row.pc2, "o", color=ink, markeredgecolor="black", markersize=5, zorder=3)
            axes.set_title(f"Step {row.step}")
        path = paths[paths.condition == condition]
        lines += over_time.plot(path.pc1, path.pc2, ".-", color=ink, markersize=3.5, linewidth=1)
        over_time.plot(path.pc1.iloc[0], path.pc2.iloc[0], "o", color=ink, markeredgecolor="black", markersize=5)
    over_time.set_title("Mean trajectories")
    for axes in panels:
        axes.set_xlabel(f"Component 1 ({shares.pc1:.0%})")
    panels[0].set_ylabel(f"Component 2 ({shares.pc2:.0%})")
    _legend(figure, lines, colours)
