"""The figures of `percept stream`, each drawn from saved tables."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from percept.experiments.stream.config import Config
from percept.report.content import counted
from percept.report.style import colour, plain_log_ticks

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

DISTRIBUTIONS = {"lognormal": "log-normal", "gamma": "gamma", "normal": "normal"}
P_LABEL = "P(segregated)"


def inches(count: int, columns: int, height: float = 2.6) -> tuple[float, float]:
    return 7.0, 0.3 + height * math.ceil(count / columns)


def _panels(figure: Figure, count: int, columns: int, **shared: Any) -> list[Any]:
    axes = list(figure.subplots(math.ceil(count / columns), min(count, columns), squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    return axes[:count]


def _say_empty(axes: Any, why: str) -> None:
    axes.text(0.5, 0.5, why, ha="center", transform=axes.transAxes)
    axes.tick_params(bottom=False, labelbottom=False, left=False, labelleft=False)


def _edges(centres: np.ndarray) -> np.ndarray:
    """Cells meet halfway between their centres; a lone cell is one unit wide."""
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5])
    return np.concatenate([centres[:1], (centres[1:] + centres[:-1]) / 2, centres[-1:]])


def _map_axes(config: Config) -> tuple[str, str, str, str, str]:
    """The columns to draw, in the units that the user gave, and the axes' labels."""
    x, x_label = ("soa_ms", "SOA (ms)") if config.map.soa_ms else ("soa", "soa")
    if config.map.semitones:
        return x, "semitones", "boundary_semitones", x_label, "Separation (semitones)"
    return x, "df", "boundary", x_label, "Separation df"


def draw_map(config: Config, points: pd.DataFrame, boundaries: pd.DataFrame, figure: Figure) -> None:
    x, y, boundary, x_label, y_label = _map_axes(config)
    maps = points.groupby("w", sort=False)
    panels = _panels(figure, len(maps), 4, sharey=True)
    for axes, (w, own) in zip(panels, maps, strict=True):
        across, up = own[x].unique(), own[y].unique()
        p = own.p_segregated.to_numpy().reshape(len(across), len(up)).T
        image = axes.pcolorfast(_edges(across), _edges(up), p, cmap="gray", vmin=0, vmax=1)
        line = boundaries[boundaries.w == w]
        axes.plot(line[x], line[boundary], ".-", color=colour(1), markersize=3)
        axes.set(title=f"W {w}", xlabel=x_label)
        for axis, values in ((axes.xaxis, across), (axes.yaxis, up)):
            if len(values) == 1:
                axis.set_ticks(values, [f"{values[0]:g}"])
    panels[0].set_ylabel(y_label)
    figure.colorbar(image, ax=panels, label=P_LABEL, ticks=[0, 0.5, 1])


def draw_boundaries(config: Config, boundaries: pd.DataFrame, scan: pd.DataFrame | None, figure: Figure) -> None:
    x, _, boundary, x_label, y_label = _map_axes(config)
    panels = _panels(figure, 1 if scan is None else 2, 2, sharey=True)
    for index, (w, own) in enumerate(boundaries.groupby("w", sort=False)):
        panels[0].plot(own[x], own[boundary], ".-", color=colour(index), label=f"W {w}")
    panels[0].set(xlabel=x_label, ylabel=y_label, title="Boundary by timing")
    panels[0].legend()
    if scan is not None:
        w = scan.w.astype(float)
        panels[1].set(xscale="log", xlim=(w.min() / 2, w.max() * 2))
        panels[1].plot(w, scan[boundary], ".-", color="black")
        panels[1].set(xlabel="W", title=f"Boundary by W, at soa {scan.soa[0]:g}")
        plain_log_ticks(panels[1].xaxis)
    panels[0].set_ylim(bottom=0)
    for axes, table in zip(panels, (boundaries, scan), strict=False):
        if table is not None and table.boundary.isna().all():
            _say_empty(axes, "No curve crosses 0.5")


def draw_buildup(config: Config, points: pd.DataFrame, figure: Figure) -> None:
    from matplotlib import colormaps

    x, x_label = ("seconds", "Time (s)") if config.buildup.soa_ms else ("tone", "Tone")
    separation = "semitones" if config.buildup.semitones else "df"
    sets = points.groupby("w", sort=False)
    panels = _panels(figure, len(sets), 2, sharey=True)
    for axes, (w, own) in zip(panels, sets, strict=True):
        lines = own.groupby(separation)
        shades = colormaps["viridis"](np.linspace(0, 0.9, len(lines)))
        for shade, (value, line) in zip(shades, lines, strict=True):
            axes.plot(line[x], line.p_segregated, color=shade, label=f"{value:g}")
        axes.set(title=f"W {w}", xlabel=x_label, ylim=(-0.02, 1.02))
        named = axes.lines[:: math.ceil(len(lines) / 10)]
        axes.legend(handles=named, title=separation, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    panels[0].set_ylabel(P_LABEL)


def draw_trace(trace: pd.DataFrame, figure: Figure) -> None:
    holds = trace.groupby("hold", sort=False)
    top, bottom = figure.subplots(2, 1, sharex=True, height_ratios=[5, len(holds) + 1])
    for row, (_, own) in enumerate(holds):
        edges = np.append(own.tone, len(own) + 1) - 0.5
        shown = row + 0.8 * (own.percept == "segregated").to_numpy()
        bottom.stairs(shown, edges, baseline=row, fill=True, color=colour(1))
    top.plot(own.tone, np.log10(own.w), linewidth=0.9)
    top.set_ylabel("log₁₀ W")
    bottom.set_yticks(np.arange(len(holds)) + 0.4, [f"hold {hold}" for hold, _ in holds])
    bottom.set(xlabel="Tone", ylim=(len(holds), -0.2), xlim=(0.5, len(own) + 0.5))


def draw_intervals(statistics: pd.DataFrame, histogram: pd.DataFrame, figure: Figure) -> None:
    for axes, row in zip(_panels(figure, len(statistics), 2), statistics.itertuples(), strict=True):
        bins = histogram[histogram.hold == row.hold]
        axes.set(
            title=f"hold {row.hold}: {counted(row.intervals, 'interval')}", xlabel="Interval (tones)", ylabel="Density"
        )
        if bins.empty:
            _say_empty(axes, "No complete interval")
            continue
        axes.stairs(bins.density, np.append(bins.low, bins.high.max()), fill=True, color="#C8C8C8")
        axes.set_xlim(left=0)
        if bins.gamma.notna().all():
            for name, label in DISTRIBUTIONS.items():
                axes.plot((bins.low + bins.high) / 2, bins[name], label=label)
            axes.legend(loc="upper right")


def draw_fit(fit: pd.DataFrame, figure: Figure) -> None:
    panels, curves = _panels(figure, 2, 2, sharey=True), fit.groupby("semitones")
    for axes, model, title in zip(panels, ("unfitted", "fitted"), ("Before the fit", "After the fit"), strict=True):
        for index, (semitones, own) in enumerate(curves):
            low, high = own.observed - own.observed_se, own.observed + own.observed_se
            axes.fill_between(own.seconds, low, high, color=colour(index), alpha=0.15, linewidth=0)
            axes.plot(own.seconds, own.observed, ".", color=colour(index), markersize=4)
            axes.plot(own.seconds, own[model], color=colour(index), label=f"{semitones:g}")
        axes.set(title=title, xlabel="Time (s)", ylim=(-0.02, 1.02))
    panels[0].set_ylabel(P_LABEL)
    columns = math.ceil(len(curves) / 13)
    panels[1].legend(title="semitones", loc="center left", bbox_to_anchor=(1, 0.5), ncols=columns)
