"""The figures of the simulated listener. A bright colour stands for a W, and a shade of viridis for a separation."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from percept.paradigms.streaming.units import FLUCTUATING, Answer
from percept.report.content import counted
from percept.report.style import plain_log_ticks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

DISTRIBUTIONS = {"lognormal": ("log-normal", "-"), "gamma": ("gamma", "--"), "normal": ("normal", ":")}
P_LABEL = "P(two streams)"
MOST_IN_LEGEND = 10


def inches(count: int, columns: int, height: float = 2.6) -> tuple[float, float]:
    return min(7.0, 1.2 + 3.2 * count), 0.3 + height * math.ceil(count / columns)


def panel_grid(figure: Figure, count: int, columns: int, sharey: bool = True) -> list[Axes]:
    rows = math.ceil(count / columns)
    axes = list(figure.subplots(rows, min(count, columns), squeeze=False, sharey=sharey).flat)
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def shades(separations: Iterable[float]) -> dict[float, str]:
    from matplotlib import colormaps, colors

    distinct = sorted(set(separations))
    found = colormaps["viridis"](np.linspace(0, 0.78, len(distinct)))
    return dict(zip(distinct, map(colors.to_hex, found), strict=True))


def separation_legend(axes: Axes, title: str) -> None:
    lines = axes.get_legend_handles_labels()[0]
    named = lines[:: math.ceil(len(lines) / MOST_IN_LEGEND)][::-1]
    axes.legend(handles=named, title=title, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)


def say_empty(axes: Axes, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", transform=axes.transAxes)


def w_name(label: str) -> str:
    return "Fluctuating W" if label == FLUCTUATING else f"W = {label}"


def _edges(centres: np.ndarray) -> np.ndarray:
    """Cells meet halfway between their centres; a lone cell is one unit wide."""
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5])
    return np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])


def _boundary(answer: Answer, boundaries: pd.DataFrame) -> tuple[pd.Series, np.ndarray]:
    """With the distances to its 95% limits."""
    value = boundaries.boundary_semitones if answer.in_semitones else boundaries.boundary
    return value, (boundaries[["boundary_low", "boundary_high"]].T / boundaries.boundary - 1).abs().mul(value).values


def draw_map(
    answer: Answer, colours: Mapping[str, str], points: pd.DataFrame, boundaries: pd.DataFrame, figure: Figure
) -> None:
    x, y, maps = answer.soa, answer.separation, points.groupby("w", sort=False)
    panels = panel_grid(figure, len(maps), 4)
    for axes, (w, own) in zip(panels, maps, strict=True):
        across, up = own[x.column].unique(), own[y.column].unique()
        p = own.p_segregated.to_numpy().reshape(len(across), len(up)).T
        image = axes.pcolorfast(_edges(across), _edges(up), p, cmap="gray", vmin=0, vmax=1)
        line = boundaries[boundaries.w == w]
        axes.plot(line[x.column], _boundary(answer, line)[0], ".-", color=colours[w], markersize=3)
        axes.set(title=w_name(w), xlabel=f"SOA ({x.unit})")
        axes.spines[:].set_visible(True)
        for axis, values in ((axes.xaxis, across), (axes.yaxis, up)):
            if len(values) == 1:
                axis.set_ticks(values, [f"{values[0]:g}"])
    for axes in panels[::4]:
        axes.set_ylabel(f"Separation ({y.unit})")
    figure.colorbar(image, ax=panels, label=P_LABEL, ticks=[0, 0.5, 1])


def draw_boundaries(
    answer: Answer, colours: Mapping[str, str], boundaries: pd.DataFrame, scan: pd.DataFrame | None, figure: Figure
) -> None:
    x, panels = answer.soa, panel_grid(figure, 1 if scan is None else 2, 2)
    for w, own in boundaries.groupby("w", sort=False):
        panels[0].errorbar(own[x.column], *_boundary(answer, own), fmt=".-", color=colours[w], label=w_name(w))
    panels[0].set(xlabel=f"SOA ({x.unit})", ylabel=f"Boundary ({answer.separation.unit})", title="By timing")
    figure.legend(loc="outside upper center", ncols=2 if scan is None else 4)
    if scan is not None:
        w = scan.w.astype(float)
        panels[1].set(xscale="log", xlim=(w.min() / 2, w.max() * 2))
        panels[1].errorbar(w, *_boundary(answer, scan), fmt=".-", color="black")
        panels[1].set(xlabel="W (per squared unit of df)", title=f"By W, at an SOA of {x.said(scan[x.column][0])}")
        plain_log_ticks(panels[1].xaxis)
    panels[0].set_ylim(bottom=0)
    for axes, table in zip(panels, (boundaries, scan), strict=False):
        if table is not None and table.boundary.isna().all():
            say_empty(axes, "No curve crosses 0.5")


def draw_buildup(answer: Answer, points: pd.DataFrame, figure: Figure) -> None:
    x, separation, sets = answer.time, answer.separation, points.groupby("w", sort=False)
    panels, colours = panel_grid(figure, len(sets), 2), shades(points[separation.column])
    for axes, (w, own) in zip(panels, sets, strict=True):
        for value, line in own.groupby(separation.column):
            axes.plot(line[x.column], line.p_segregated, color=colours[value], label=f"{value:g}")
        axes.set(title=w_name(w), xlabel=f"Time ({x.unit})", ylim=(-0.02, 1.02))
        separation_legend(axes, separation.column)
    for axes in panels[::2]:
        axes.set_ylabel(P_LABEL)


def draw_trace(answer: Answer, trace: pd.DataFrame, figure: Figure) -> None:
    x, holds = answer.time, trace.groupby("hold", sort=False)
    top, bottom = figure.subplots(2, 1, sharex=True, height_ratios=[5, len(holds) + 1])
    for row, (_, own) in enumerate(holds):
        edges = (np.arange(len(own) + 1) + 0.5) * own[x.column].iloc[0]
        shown = row + 0.8 * (own.percept == "segregated").to_numpy()
        bottom.stairs(shown, edges, baseline=row, fill=True, color="0.25")
    top.plot(own[x.column], np.log10(own.w), linewidth=0.9, color="black")
    top.set_ylabel("log₁₀ W")
    bottom.set_yticks(np.arange(len(holds)) + 0.4, [f"hold {hold}" for hold, _ in holds])
    bottom.set(xlabel=f"Time ({x.unit})", ylim=(len(holds), -0.2), xlim=(0, edges[-1]))


def draw_intervals(
    answer: Answer, seconds_per_tone: float, statistics: pd.DataFrame, histogram: pd.DataFrame, figure: Figure
) -> None:
    scale, each = (seconds_per_tone, "s") if answer.in_ms else (1, "tone")
    for axes, row in zip(panel_grid(figure, len(statistics), 2, sharey=False), statistics.itertuples(), strict=True):
        bins = histogram[histogram.hold == row.hold]
        axes.set_title(f"hold {row.hold}: {counted(row.intervals, 'interval')}")
        axes.set(xlabel=f"Interval ({answer.time.unit})", ylabel=f"Density (per {each})")
        if bins.empty:
            say_empty(axes, "No complete interval")
            continue
        axes.stairs(bins.density / scale, np.append(bins.low, bins.high.max()) * scale, fill=True, color="0.8")
        axes.set_xlim(left=0)
        if bins.gamma.notna().all():
            for name, (label, style) in DISTRIBUTIONS.items():
                axes.plot((bins.low + bins.high) / 2 * scale, bins[name] / scale, style, color="black", label=label)
            axes.legend(loc="upper right")
