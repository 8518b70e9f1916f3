"""The figures of a sweep."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.style import COLOURS, colour, plain_log_ticks, short

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AXIS_LABELS = {
    "prior": "H_prior (lower is a stronger prior)",
    "sensor": "H_sensor (higher is a weaker sensor)",
}


def draw_sweeps(sweep: pd.DataFrame, matches: pd.DataFrame, conditions: list[str], figure: Figure) -> None:
    """`conditions` fixes the colours, so that they are those of the training run's figures."""
    legend = {}
    for axes, (parameter, label) in zip(figure.subplots(1, 2, sharey=True), AXIS_LABELS.items(), strict=True):
        delta = sweep[(sweep.parameter == parameter) & np.isfinite(sweep.h)].pivot_table("delta", "h", "subject")
        h = delta.index.to_numpy()
        axes.set_xscale("log")
        axes.axhline(0, color="0.8", linewidth=0.6)
        axes.fill_between(h, delta.quantile(0.1, axis=1), delta.quantile(0.9, axis=1), color="0.85", linewidth=0)
        (curve,) = axes.plot(h, delta.mean(axis=1), ".-", color="black", markersize=3)
        legend = {curve: "networks"}
        for row in matches[matches.parameter == parameter].head(len(COLOURS)).itertuples():
            ink = colour(conditions.index(row.condition))
            legend[axes.axhline(row.difference, color=ink, linestyle="--", linewidth=1)] = short(row.condition)
            if row.status == "matched":
                ends = np.where(np.isnan([row.low, row.high]), h[[0, -1]], [row.low, row.high])
                axes.plot(ends, [row.difference] * 2, color=ink, linewidth=3, solid_capstyle="butt")
            axes.plot(row.h, row.difference, "o", color=ink, markeredgecolor="white", markersize=6.5)
        plain_log_ticks(axes.xaxis)
        axes.set(xlabel=label, ylabel="Rise in regression index")
        axes.label_outer()
    figure.legend(list(legend), list(legend.values()), loc="outside upper center", ncols=min(len(legend), 3))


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
