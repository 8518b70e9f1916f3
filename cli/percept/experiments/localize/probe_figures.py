"""What the probe finds, against age."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.experiments.localize.config import Config
from percept.experiments.localize.figures import REFERENCE_GREY, colours, legend, logarithmic_ages, reference_line
from percept.report.style import plain_log_ticks, short

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

LINEAR_UP_TO = 2
"""Guessing takes the switching index far above this, where its scale turns logarithmic."""


def _against_age(axes: Axes, rows: pd.DataFrame, measure: str, config: Config) -> dict[str, Artist]:
    colour_of = colours(config)
    lines: dict[str, Artist] = {}
    logarithmic_ages(axes, rows.age.min() / 1.25, rows.age.max() * 1.25)
    for label, own in rows.groupby("agent", sort=False):
        axes.vlines(own.age, own[f"{measure}_low"], own[f"{measure}_high"], colour_of[label], linewidth=0.9)
        lines[label] = axes.plot(own.age, own[measure], "o-", color=colour_of[label], markersize=2.5, linewidth=1)[0]
    return lines


def _weight(axes: Axes, rows: pd.DataFrame, benchmarks: pd.DataFrame, config: Config) -> dict[str, Artist]:
    optimal = benchmarks.weight["maximum likelihood"]
    reference_line(axes, "Optimal", optimal, optimal < 0.9, place=0.98)
    axes.set(ylabel=f"Weight of {short(config.sensors[0].name, 16)} (0 to 1)", ylim=(-0.03, 1.03))
    return _against_age(axes, rows, "weight", config)


def _switching(axes: Axes, rows: pd.DataFrame, highest: float, config: Config) -> None:
    for level in (0, 1):
        axes.axhline(level, color=REFERENCE_GREY, linestyle="dashed", linewidth=0.7, zorder=1)
    axes.set_yscale("symlog", linthresh=LINEAR_UP_TO, linscale=2)
    axes.set(ylabel="Switching index\n(0 fusion, 1 switching)", yticks=[0, 0.5, 1, 1.5, 2, 4, 10, 100, 1000])
    axes.set_ylim(-0.08, 1.15 * np.nanmax([1.8, highest]))
    plain_log_ticks(axes.yaxis)
    _against_age(axes, rows, "switching", config)


def draw_development(
    sd: pd.DataFrame, one_conflict: pd.DataFrame, benchmarks: pd.DataFrame, config: Config, figure: Figure
) -> None:
    panels = figure.subplots(1, 3 if len(one_conflict) else 1, squeeze=False)[0]
    lines = _against_age(panels[0], sd, "sd", config)
    best, observer = benchmarks.sd["best sense"], benchmarks.sd["observer"]
    reference_line(panels[0], "Best sense", best, observer <= best < 1.15 * observer)
    reference_line(panels[0], "Observer", observer, best < observer)
    panels[0].set(title="No conflict", ylabel="SD of answers (positions)")
    if (lowest := min(best, observer, sd.sd.min())) > 0.05:
        panels[0].set(yscale="log", yticks=np.outer([0.1, 1, 10, 100], [1, 1.5, 2, 3, 5, 7]).ravel())
        panels[0].set_ylim(lowest / 1.2, max(best, sd.sd.max()) * 1.15)
        plain_log_ticks(panels[0].yaxis)
    if len(one_conflict):
        _weight(panels[1], one_conflict, benchmarks, config)
        _switching(panels[2], one_conflict, one_conflict.switching.max(), config)
        for axes in panels[1:]:
            axes.set_title(f"Conflict of {one_conflict.conflict.iloc[0]} positions")
    for axes in panels:
        axes.set_xlabel("Age (steps)")
    legend(figure, lines)


def draw_conflicts(probe: pd.DataFrame, benchmarks: pd.DataFrame, config: Config, figure: Figure) -> None:
    panels = figure.subplots(2, probe.conflict.nunique(), sharex=True, sharey="row")
    for (upper, lower), (conflict, rows) in zip(panels.T, probe.groupby("conflict"), strict=True):
        lines = _weight(upper, rows, benchmarks, config)
        _switching(lower, rows, probe.switching.max(), config)
        upper.set_title(f"Conflict of {conflict} positions")
        lower.set_xlabel("Age (steps)")
    for axes in panels.flat:
        axes.label_outer()
    legend(figure, lines)


def draw_answers(answers: pd.DataFrame, config: Config, figure: Figure) -> None:
    """A panel for each age, at one conflict."""
    colour_of, lines, half = colours(config), {}, answers.conflict.iloc[0] / 2
    panels = figure.subplots(1, answers.age.nunique(), sharey=True, squeeze=False)[0]
    reach = answers.error[answers.probability > 0.03 * answers.probability.max()].abs().max()
    for axes, (age, rows) in zip(panels, answers.groupby("age"), strict=True):
        for label, own in rows.groupby("agent", sort=False):
            colour = colour_of[label]
            axes.fill_between(own.error, own.probability_low, own.probability_high, color=colour, alpha=0.2, lw=0)
            lines[label] = axes.plot(own.error, own.probability, color=colour, linewidth=1.1)[0]
        for sensor, place in zip(config.sensors, (half, -half), strict=True):
            axes.axvline(place, color=colour_of[sensor.name], linestyle=":", linewidth=1)
            name, side = f" {short(sensor.name, 16)} ", "left" if place > 0 else "right"
            at_top = axes.get_xaxis_transform()
            axes.text(place, 1, name, transform=at_top, ha=side, va="top", color=colour_of[sensor.name], size=7.5)
        limit = max(reach, 2 * half)
        axes.set(title=f"After {age:,} steps", xlabel="Answer minus midpoint (positions)", xlim=(-limit, limit))
    panels[0].set(ylabel="Probability", ylim=(0, 1.2 * answers.probability.max()))
    legend(figure, lines)
