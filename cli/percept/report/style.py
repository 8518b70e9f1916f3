"""The look shared by all figures."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axis import Axis

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#7F6000", "#666666")

TEXT_AS_TEXT = {"svg.fonttype": "none", "pdf.fonttype": 42, "ps.fonttype": 42}
"""Journals refuse the Type 3 fonts that Matplotlib would embed, and editors cannot change their text."""

RC: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.3,
    "savefig.dpi": 200,
    "svg.hashsalt": "percept",
    "text.parse_math": False,  # a label such as $5$ stays as typed
}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def plain_log_ticks(axis: Axis) -> None:
    """Label a logarithmic axis 0.01, 0.1, 1. The default labels need math text, which is off."""
    from matplotlib.ticker import NullLocator, StrMethodFormatter

    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_locator(NullLocator())


def short(label: str, width: int = 24) -> str:
    """A user's label on up to three lines, so that it cannot crowd out the plot. Beyond that its middle is cut."""
    kept = label if len(label) <= 3 * width else f"{label[: 2 * width - 1]}…{label[-width:]}"
    return "\n".join(kept[start : start + width] for start in range(0, len(kept), width))
