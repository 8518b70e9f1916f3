"""Pieces of the reader's messages."""

from collections.abc import Iterable, Mapping

from percept.report.content import counted


def quoted(text: str) -> str:
    """A value from a file: short, on one line, with control characters spelled out."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(texts: Iterable[str], most: int = 8) -> str:
    items = list(texts)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(quoted, items[:most])) + more


def others(count: int) -> str:
    """Follows the first of `count` rows that share a fault."""
    return f" ({counted(count - 1, 'more row')} like it)" if count > 1 else ""


def drop_cautions(dropped: Mapping[str, int]) -> list[str]:
    return [f"Dropped {counted(count, 'row')}: {reason}." for reason, count in dropped.items()]
