"""Parts of figures that several experiments draw."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from percept.report.style import COLOURS, short

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_COLUMNS = 3
LABEL_GAP = 0.06
"""Between the labels of lines, as a share of the axes' height."""


def with_unit(quantity: str, unit: str | None) -> str:
    """An axis label, such as "Stimulus (s)"."""
    return f"{quantity} ({unit})" if unit else quantity


def palette(labels: Iterable[str]) -> dict[str, str]:
    """A colour for each label. Make it once, from all labels, so that it holds throughout a report."""
    distinct = list(dict.fromkeys(labels))
    if len(distinct) <= len(COLOURS):
        return dict(zip(distinct, COLOURS, strict=False))
    from matplotlib import colormaps, colors

    last = len(distinct) - 1
    return {label: colors.to_hex(colormaps["turbo"](place / last)) for place, label in enumerate(distinct)}


def panel_inches(count: int, height: float = 2.6) -> tuple[float, float]:
    """The size of a figure that `panels` fills."""
    return min(7.0, 0.6 + 3.0 * count), height * math.ceil(count / MOST_COLUMNS)


def panels(figure: Figure, count: int, *, sharex: bool = False, sharey: bool = False) -> list[Axes]:
    """`count` axes, in rows of at most three."""
    rows = math.ceil(count / MOST_COLUMNS)
    every = list(figure.subplots(rows, math.ceil(count / rows), sharex=sharex, sharey=sharey, squeeze=False).flat)
    for spare in every[count:]:
        spare.remove()
    for axes in every[:count]:
        axes.tick_params(labelbottom=True)
    return every[:count]


def linked_means(axes: Axes, people: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """One row per person and one column per condition: a line links each person, beside each mean's 95% interval."""
    from percept_models.statistics.estimates import mean_estimate

    places = range(len(people.columns))
    for values in people.to_numpy(float):
        measured = [place for place in places if math.isfinite(values[place])]
        axes.plot(measured, values[measured], color="0.78", linewidth=0.6, zorder=1)
    for place, condition in enumerate(people):
        values, colour = people[condition].dropna().to_numpy(float), colours[condition]
        axes.plot([place] * len(values), values, "o", color=colour, markersize=2.5, alpha=0.55, markeredgewidth=0)
        if len(values) > 1:
            is_linked_from_left = people.iloc[:, :place].notna().any(axis=1)[people[condition].notna()].any()
            beside = place + (0.15 if is_linked_from_left else -0.15)
            axes.vlines(beside, *mean_estimate(values).interval(), color=colour)
            axes.plot(beside, values.mean(), "D", color=colour, markersize=4.5)
    names = [short(str(condition), 14) for condition in people]
    if len(names) > 4:
        axes.set_xticks(places, names, rotation=35, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(places, names)
    axes.set_xlim(-0.5, len(names) - 0.5)


def label_ends(axes: Axes, ends: Sequence[tuple[str, float, str]]) -> None:
    """Names lines at the right edge in place of a legend. Each end is a label, a y value and a colour.

    Call it last, once the limits are set. Labels that would overlap are moved apart.
    """
    axes.autoscale_view()
    to_share = axes.transData + axes.transAxes.inverted()
    ends = sorted(ends, key=lambda end: end[1], reverse=True)
    heights, ceiling = [], 1.0
    for _, value, _ in ends:
        heights.append(min(ceiling, to_share.transform((axes.get_xlim()[1], value))[1]))
        ceiling = heights[-1] - LABEL_GAP
    for rank, ((label, _, colour), height) in enumerate(zip(reversed(ends), reversed(heights), strict=True)):
        axes.text(1.015, max(height, rank * LABEL_GAP), label, color=colour, va="center", transform=axes.transAxes)
