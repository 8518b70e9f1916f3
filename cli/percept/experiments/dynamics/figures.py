"""The figures of the hidden states. Each shows the first conditions, as many as there are colours."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.style import colour, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from percept.runner.stored import Run

CIRCLE = np.array([wave(np.linspace(0, 2 * np.pi, 60)) for wave in (np.cos, np.sin)])


def _legend(figure: Figure, lines: list, conditions: list[str]) -> None:
    figure.legend(lines, [short(name) for name in conditions], loc="outside upper center", ncols=min(len(lines), 3))


def draw_distances(distances: pd.DataFrame, conditions: list[str], figure: Figure) -> None:
    labels = {"distance": "Mean distance between states", "normalised": "The same, normalised per network"}
    for axes, (column, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
        curves, lines = distances.groupby(["condition", "step"])[column].agg(["mean", "sem"]), []
        for index, condition in enumerate(conditions):
            mean, error = curves.loc[condition, "mean"], curves.loc[condition, "sem"]
            axes.fill_between(mean.index, mean - error, mean + error, color=colour(index), alpha=0.2, linewidth=0)
            lines += axes.plot(mean, color=colour(index))
        axes.set(xlabel="Step", ylabel=label, xticks=[0, 7, 14, 21])
    _legend(figure, lines, conditions)


def _ellipse(row: pd.Series) -> np.ndarray:
    """The points one SD from the mean."""
    variances, directions = np.linalg.eigh([[row.variance1, row.covariance], [row.covariance, row.variance2]])
    return np.array([[row.pc1], [row.pc2]]) + directions * np.sqrt(np.maximum(variances, 0)) @ CIRCLE


def draw_components(run: Run, conditions: list[str], figure: Figure) -> None:
    dots, ellipses, paths = (run.table(name) for name in ("scores", "ellipses", "trajectories"))
    shares = run.table("components").set_index("network").loc[run.summary["network"]]
    *at_ends, over_time = panels = figure.subplots(1, 3)
    lines = []
    for index, condition in enumerate(conditions):
        ink = colour(index)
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
    _legend(figure, lines, conditions)
