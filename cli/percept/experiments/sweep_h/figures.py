"""The figures of a sweep."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.summary import MATCHED, MatchRow
from percept.report.plots import panels
from percept.report.style import plain_log_ticks, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Colours = Mapping[str, str]
MOST_MATCHES = 9
AXIS_LABELS = {
    "prior": "H_prior (lower is a stronger prior)",
    "sensor": "H_sensor (higher is a weaker sensor)",
}


def _mark_match(axes: Axes, row: MatchRow, height: float, limits: np.ndarray, ink: str) -> None:
    if row.status == MATCHED:
        ends = row.low or limits.min(), row.high or limits.max()
        axes.plot(ends, [height] * 2, color=ink, linewidth=3, solid_capstyle="butt")
    if row.h is not None:
        axes.plot(row.h, height, "o", color=ink, markeredgecolor="white", markersize=6.5)


def draw_sweeps(
    sweep: pd.DataFrame, reference: str, matches: Sequence[MatchRow], colours: Colours, figure: Figure
) -> None:
    legend = {}
    for axes, (parameter, label) in zip(figure.subplots(1, 2, sharey=True), AXIS_LABELS.items(), strict=True):
        delta = sweep[(sweep.parameter == parameter) & np.isfinite(sweep.h)].pivot_table("delta", "h", "subject")
        h, ink = delta.index.to_numpy(), colours[reference]
        axes.set_xscale("log")
        axes.axhline(0, color="0.8", linewidth=0.6)
        axes.fill_between(h, *delta.quantile([0.1, 0.9], axis=1).to_numpy(), color=ink, alpha=0.18, linewidth=0)
        (curve,) = axes.plot(h, delta.mean(axis=1), ".-", color=ink, markersize=3)
        legend = {curve: f"{short(reference)}, networks"}
        for row in [row for row in matches if row.parameter == parameter][:MOST_MATCHES]:
            height, ink = row.difference or 0.0, colours[row.condition]
            legend[axes.axhline(height, color=ink, linestyle="--", linewidth=1)] = f"{short(row.condition)}, observed"
            _mark_match(axes, row, height, h, ink)
        plain_log_ticks(axes.xaxis)
        axes.set(xlabel=label, ylabel="Rise in regression index")
        axes.label_outer()
    figure.legend(list(legend), list(legend.values()), loc="outside upper center", ncols=min(len(legend), 3))


def draw_matches(tests: pd.DataFrame, matches: Sequence[MatchRow], colours: Colours, figure: Figure) -> None:
    tests = tests[tests.parameter == "prior"].astype({"group": object}).fillna({"group": ""}).sort_values("h")
    for axes, row in zip(panels(figure, len(matches), sharey=True), matches, strict=True):
        own, ink = (
            tests[(tests.condition == row.condition) & (tests.group == (row.group or ""))],
            colours[row.condition],
        )
        axes.set_xscale("log")
        axes.axhline(0, color="0.6", linewidth=0.8, linestyle="--")
        axes.fill_between(own.h, own.low, own.high, color=ink, alpha=0.18, linewidth=0)
        axes.plot(own.h, own.effect, color=ink)
        _mark_match(axes, row, 0, own.h.to_numpy(), ink)
        plain_log_ticks(axes.xaxis)
        axes.set(xlabel="H_prior", title=f"{short(row.name)}\nagainst {short(row.reference)}")
        if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel("Networks' minus observed difference")


def fused_example(h_prior: np.ndarray | float, h_sensor: np.ndarray | float) -> np.ndarray:
    """The posterior mean in the appendix's example: sensed 1 with variance 0.001, prior 0.5 with variance 0.01."""
    prior_variance, sensor_variance = np.multiply(h_prior, 0.01), np.multiply(h_sensor, 0.001)
    return (0.5 * sensor_variance + prior_variance) / (sensor_variance + prior_variance)


def draw_fusion(figure: Figure) -> None:
    axes, h = figure.subplots(), np.geomspace(0.001, 1000, 61)
    axes.set_xscale("log")
    axes.plot(h, fused_example(h, 1), color="black", label="H_prior varies")
    axes.plot(h, fused_example(1, h), color="black", linestyle="--", label="H_sensor varies")
    axes.set(xlabel="H (the other is 1)", ylabel="Posterior mean", xticks=[0.001, 0.01, 0.1, 1, 10, 100, 1000])
    axes.set_yticks([0.5, 0.75, 1], ["prior, 0.5", "0.75", "sensed, 1"])
    plain_log_ticks(axes.xaxis)
    axes.legend(loc="lower center")
