"""Pieces of the reader's messages."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from percept.report.content import counted

FRAME_FILE = "data-frame.parquet"
_CRITERIA = {
    "repeated header": "that repeated the header",
    "summary row": "that held a summary of the trials above",
    "cut off": "cut off by the end of a file",
    "duplicate": "recorded twice",
}
_CRITERIA_BY_PATTERN = {
    r"not a trial \(no (.+)\)": r"that held no trial (no \1)",
    r"fails (.+)": r"that did not meet the criterion “\1”",
    r"no (.+)": r"with no \1",
    r"unreadable (.+)": r"whose \1 was not a number",
    r"(\w+) is (.+)": r"whose \1 was \2 (the code for a missing value)",
}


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


def file_name(name: str) -> str:
    """A data frame reaches the reader as a file, whose name would mean nothing to its owner."""
    if name == FRAME_FILE:
        return "a data frame"
    return "another data frame" if re.fullmatch(r"data-frame-\d+\.parquet", name) else name


def data_name(path: Path, files: Sequence[Path]) -> str:
    """Without its folders, because a report is passed around."""
    return file_name(files[0].name) if len(files) == 1 else f"{path.name} ({len(files):,} files)"


def in_words(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def exclusions(dropped: Mapping[str, int], criteria: Mapping[str, str] | None = None) -> str:
    """A sentence for a methods section. `criteria` words the caller's own reasons, as in "with no key"."""
    known = {**_CRITERIA, **(criteria or {})}

    def criterion(reason: str) -> str:
        for pattern, words in _CRITERIA_BY_PATTERN.items():
            if reason not in known and (match := re.fullmatch(pattern, reason)):
                return match.expand(words)
        return known.get(reason, f"({reason})")

    parts = [f"{counted(count, 'row')} {criterion(reason)}" for reason, count in dropped.items()]
    return f"We excluded {in_words(parts)}." if parts else "No rows were excluded."
