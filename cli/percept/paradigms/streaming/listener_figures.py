"""The figures of listeners, and of models drawn over them. In a fit to reports, a colour stands for a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from percept.paradigms.streaming.figures import P_LABEL, panel_grid, separation_legend, shades
from percept.paradigms.streaming.summary import MEASURES
from percept.report.plots import linked_means, panels
from percept.report.style import colour, plain_log_ticks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MODEL_NAMES = {
    "lognormal": "log-normal renewal",
    "gamma": "gamma renewal",
    "mixture": "the mixture listener",
    "competition": "the competition model",
}
MODEL_COLOURS = {model: colour(index) for index, model in enumerate(MODEL_NAMES)}
KIND_TITLES = {"first": "First phase", "later one": "Later, one stream", "later two": "Later, two streams"}
MOST_PANELS = 8


def model_label(model: str) -> str:
    return MODEL_NAMES[model].removeprefix("the ").capitalize()


def model_labels(scores: pd.DataFrame) -> dict[str, str]:
    """In the order of `scores`."""
    return {
        row.model: model_label(row.model) + ("" if row.parameters else " (not fitted)") for row in scores.itertuples()
    }


def shown_separations(separations: pd.Series) -> np.ndarray:
    """All, or as many as a page holds, evenly chosen."""
    distinct = np.unique(separations)
    return distinct[np.unique(np.linspace(0, len(distinct) - 1, MOST_PANELS).round().astype(int))]


def _observed(axes: Axes, own: pd.DataFrame, band: str) -> None:
    low, high = own.observed - own.observed_se, own.observed + own.observed_se
    axes.fill_between(own.seconds, low, high, color=band, alpha=0.17, linewidth=0)


def draw_fit(fit: pd.DataFrame, figure: Figure) -> None:
    both, colours = panel_grid(figure, 2, 2), shades(fit.semitones)
    for axes, model, title in zip(both, ("unfitted", "fitted"), ("Before the fit", "After the fit"), strict=True):
        for semitones, own in fit.groupby("semitones"):
            _observed(axes, own, colours[semitones])
            axes.plot(own.seconds, own.observed, ".", color=colours[semitones], markersize=4)
            axes.plot(own.seconds, own[model], color=colours[semitones], label=f"{semitones:g}")
        axes.set(title=title, xlabel="Time (s)", ylim=(-0.02, 1.02))
    both[0].set_ylabel(P_LABEL)
    separation_legend(both[1], "semitones")


def _models_over_listeners(axes: Axes, own: pd.DataFrame, models: Mapping[str, str]) -> None:
    axes.plot(own.seconds, own.observed, "o", color="black", markersize=2.2, zorder=3, label="Listeners")
    for model, label in models.items():
        axes.plot(own.seconds, own[model], color=MODEL_COLOURS[model], label=label, linewidth=1.1)


def _shared_legend(figure: Figure, axes: Axes, title: str | None) -> None:
    handles = axes.get_legend_handles_labels()[0]
    columns = len(handles) if figure.get_figwidth() > 6 else 2
    sizes = {"fontsize": 7.5, "columnspacing": 0.9, "handlelength": 1.1}
    figure.legend(handles=handles, loc="outside upper center", ncols=columns, title=title, **sizes)


def _semitones(value: float) -> str:
    return "1 semitone" if value == 1 else f"{value:g} semitones"


def draw_durations(durations: pd.DataFrame, models: Mapping[str, str], title: str | None, figure: Figure) -> None:
    separations = shown_separations(durations.semitones)
    grid = figure.subplots(len(separations), len(KIND_TITLES), sharex=True, sharey=True, squeeze=False)
    for row, semitones in zip(grid, separations, strict=True):
        for axes, kind in zip(row, KIND_TITLES, strict=True):
            own = durations[(durations.semitones == semitones) & (durations.kind == kind)]
            _models_over_listeners(axes, own, models)
            axes.text(0.03, 0.06, f"n = {own.phases.iloc[0]:,}", size=7, transform=axes.transAxes)
        row[0].set_ylabel(_semitones(semitones))
    for top, bottom, heading in zip(grid[0], grid[-1], KIND_TITLES.values(), strict=True):
        top.set_title(heading)
        bottom.set_xlabel("Duration (s)")
    limits = durations.seconds.min(), durations.seconds.max() * 1.1
    ticks = [1, 10, 100, 1000] if limits[1] > 30 else [0.5, 1, 2, 5, 10, 20]
    grid[0, 0].set(xscale="log", xticks=ticks, xlim=limits, ylim=(-0.03, 1.05), yticks=[0, 0.5, 1])
    plain_log_ticks(grid[0, 0].xaxis)
    figure.supylabel("Share of phases that last longer", size=9)
    _shared_legend(figure, grid[0, 0], title)


def draw_report_buildup(buildup: pd.DataFrame, models: Mapping[str, str], title: str | None, figure: Figure) -> None:
    separations = shown_separations(buildup.semitones)
    every = panel_grid(figure, len(separations), 4)
    for axes, semitones in zip(every, separations, strict=True):
        own = buildup[buildup.semitones == semitones]
        _observed(axes, own, "black")
        _models_over_listeners(axes, own, models)
        axes.set(title=_semitones(semitones), xlabel="Time (s)", ylim=(-0.03, 1.03))
        axes.set_xlim(left=0)
    for axes in every[::4]:
        axes.set_ylabel(P_LABEL)
    _shared_legend(figure, every[0], title)


def draw_scores(scores: pd.DataFrame, figure: Figure) -> None:
    axes = figure.subplots()
    axes.axvline(0, color="0.7", linewidth=0.8)
    for place, row in enumerate(scores.itertuples()):
        axes.hlines(place, row.difference_low, row.difference_high, color=MODEL_COLOURS[row.model])
        axes.plot(row.difference, place, "o", color=MODEL_COLOURS[row.model])
    axes.set_yticks(range(len(scores)), list(model_labels(scores).values()))
    axes.set(xlabel="Held-out score minus the best (nats per phase)", ylim=(len(scores) - 0.5, -0.5))


def draw_measures(
    values: pd.DataFrame, measures: list[str], by: str, order: Sequence[str | float], figure: Figure
) -> None:
    """Each listener's measures against `by`, which is "condition" or "semitones"."""
    people = values.pivot(index="listener", columns=by, values=measures)
    names = [name if isinstance(name, str) else f"{name:g}" for name in order]
    for axes, measure in zip(panels(figure, len(measures)), measures, strict=True):
        linked_means(axes, people[measure][list(order)].set_axis(names, axis=1), dict.fromkeys(names, "black"))
        limits = (0, 1.05 * axes.get_ylim()[1]) if measure.endswith("_s") else (-0.03, 1.03)
        axes.set(ylabel=MEASURES[measure], ylim=limits)
        if by == "semitones":
            axes.set_xticks(range(len(names)), names, rotation=0, ha="center")
            axes.set_xlabel("Separation (semitones)")
