"""What a report says. All strings are plain text: the page, the figures and the terminal each escape them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import matplotlib.figure


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    in_terminal: bool = True
    """A table that is not in the terminal is a detail, and follows the figures on the page."""
    terminal_columns: int | None = None
    """How many of its first columns the terminal shows, if not all."""


@dataclass(frozen=True)
class Figure:
    name: str
    """The file name under figures/. Never made from a user's label."""
    caption: str
    draw: Callable[[matplotlib.figure.Figure], None] | Path
    """Or the SVG file of a figure that one of the run's parts has drawn already."""
    inches: tuple[float, float] = (7.0, 3.2)


@dataclass(frozen=True)
class Report:
    """The page shows the run's finding, then the cautions, tables, figures and methods."""

    title: str
    tables: Sequence[Table]
    figures: Sequence[Figure]
    methods: Sequence[str]
    """Paragraphs, made from the resolved config."""
    cautions: Sequence[str] = ()
    """What a reader must know before using the numbers. Also shown in the terminal."""
    stamp: str = ""
    """Printed on every figure, for instance "synthetic data"."""


@dataclass(frozen=True)
class Uncertainty:
    """What a grid's summary shows beside a headline number."""

    low: float | None = None
    high: float | None = None
    standard_error: float | None = None
    flag: str = ""
    """Such as "at its upper bound"."""


def markup_safe(text: str) -> str:
    """Spells out the control characters that would make an SVG or a page invalid."""
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", lambda found: ascii(found[0])[1:-1], text)


def listed(names: Sequence[str], most: int = 5) -> str:
    """Such as "a, b and c", or "a, b and 3 more"."""
    shown = list(names) if len(names) <= most else [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def number(value: float | None, spec: str = ".3f", missing: str = "none") -> str:
    """Format a value that may not exist."""
    return missing if value is None or value != value else format(value, spec)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def span(low: float | None, high: float | None, spec: str = ".3f", open_end: str = "open") -> str:
    return f"{number(low, spec, open_end)} to {number(high, spec, open_end)}"


def with_interval(value: float | None, low: float | None, high: float | None, spec: str = ".3f") -> str:
    """Such as "0.157 (0.069 to 0.244)". With neither end, the value alone."""
    has_interval = number(low, missing="") or number(high, missing="")
    return f"{number(value, spec)} ({span(low, high, spec)})" if has_interval else number(value, spec)
