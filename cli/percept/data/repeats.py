"""Noticing rows that were read twice.

Equal rows are no sign by themselves: the paper's own trials have 116, and with whole-number answers most
rows have a twin. So each test here looks for a pattern that chance does not give.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.data.header import folded
from percept.data.joined import Joined
from percept.report.content import counted

_WINDOW = 8
_SURPRISE = 35.0
"""Minus the log of the chance below which a repeated stretch of rows is no accident."""


class Copies(NamedTuple):
    rows: np.ndarray
    finding: str


def find_copies(
    joined: Joined, rows: np.ndarray, labels: Sequence[np.ndarray], numbers: Sequence[np.ndarray]
) -> Copies | None:
    """`rows` are the used rows, with the codes of their labels, and their numbers, of which the last is the answer."""
    # Single precision, because a spreadsheet's copy of a file keeps fewer digits.
    with np.errstate(over="ignore"):
        *design, answer = (values.astype(np.float32) for values in numbers)
    # Answers of yes or no run in streaks, so that long stretches of them are equal by chance.
    is_graded = len(np.unique(answer)) > 3
    request = joined.request
    unmeasured = [name for name in joined.own if name not in map(folded, request.numbers.values())]
    fewest = 3 if is_graded else 200
    if len(joined.sources) > 1 and (copies := _copied_file(joined, rows, [*design, answer], unmeasured, fewest)):
        return copies

    label_names = [folded(name) for names in request.labels.values() for name in names]
    rest = [name for name in unmeasured if name not in label_names]
    # Rows are numbered by ever more of their columns: labels, then the design, the answer and the rest.
    cell = _classes(labels or [np.zeros(len(rows), np.int8)])
    setting = _classes([cell, *design])
    whole = answered = _classes([setting, answer])
    for name in rest:
        if whole.max() + 1 < len(rows):
            whole = _classes([whole, joined.text(name).codes[rows]])
    if whole.max() + 1 == len(rows):
        return None
    copied = np.zeros(len(rows), bool)
    # Where trials are numbered, and no two differ in their answer alone, a single twin is a copy.
    is_numbered = any(map(joined.counts_up, rest))
    if is_numbered and _classes([setting, *(joined.text(name).codes[rows] for name in rest)]).max() == whole.max():
        copied = ~_is_first(whole)
    if is_graded and not copied.any():
        copied = _all_paired(whole, setting, cell)
    if is_graded and not copied.any():
        copied = _stretches(whole, answered, setting, cell)
    if not copied.any():
        return None
    again, first = (joined.place(rows[at.argmax()]) for at in (copied, whole == whole[copied.argmax()]))
    finding = f"{again} repeats {first} in every column ({counted(int(copied.sum()), 'row')} like this)"
    return Copies(rows[copied], finding)


def _classes(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Number the distinct rows of some columns, of codes or of single precision, in order of first appearance."""
    classes, *more = columns
    for column in more:
        bits = column.view(np.uint32) if column.dtype == np.float32 else column
        classes = pd.factorize(classes.astype(np.int64) << 32 | bits)[0]
    return classes if more else pd.factorize(classes)[0]


def _is_first(classes: np.ndarray) -> np.ndarray:
    return np.diff(np.maximum.accumulate(classes), prepend=-1) > 0


def _copied_file(
    joined: Joined, rows: np.ndarray, numbers: list[np.ndarray], others: list[str], fewest: int
) -> Copies | None:
    """Labels cut from a file's name do not count here: a copy has another name."""

    def text(part: slice) -> list[list[object]]:
        cells = (pd.Series(joined.text(name)[rows[part]], dtype="str") for name in others)
        return [list(pd.to_numeric(each, errors="coerce").round(5).astype(object).fillna(each)) for each in cells]

    seen: dict[tuple[bytes, ...], list[slice]] = {}
    for mine in starmap(slice, pairwise(np.searchsorted(rows, joined.starts))):
        earlier = seen.setdefault(tuple(values[mine].tobytes() for values in numbers), [])
        for theirs in earlier[:10] if len(rows[mine]) >= fewest else []:
            if text(mine) == text(theirs):
                copy, original = (joined.sources[joined.source[rows[part.start]]].name for part in (mine, theirs))
                return Copies(rows[mine], f"{copy} has the same rows as {original}")
        earlier.append(mine)
    return None


def _all_paired(whole: np.ndarray, setting: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Half the rows of each cell in which every row comes an even number of times, in any order."""
    counts = np.bincount(whole)
    odd = np.bincount(cell, (counts & 1).astype(bool)[whole])
    if odd.all():
        return np.zeros(len(whole), bool)
    size, distinct = np.bincount(cell), np.bincount(cell, _is_first(whole))
    varied = distinct > np.bincount(cell, _is_first(setting))  # A faultless observer repeats every answer.
    paired = (odd == 0) & ((varied & (distinct >= 24)) | ((size == 2 * distinct) & (distinct >= 12)))
    if not odd.any() and varied.any() and distinct.sum() >= 12:
        paired[:] = True
    occurrence, own = pd.Series(whole).groupby(whole).cumcount().to_numpy(), whole[paired[cell]]
    side_by_side = (own[::2] == own[1::2]).all()
    return paired[cell] & (occurrence % 2 == 1 if side_by_side else occurrence >= counts[whole] / 2)


def _stretches(whole: np.ndarray, answered: np.ndarray, setting: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """Runs of rows that come again in the same order, and are too varied to do so by chance."""
    copied = np.zeros(len(whole), bool)
    starts = np.arange(len(whole) - _WINDOW + 1)
    window = whole[starts]
    for shift in range(1, _WINDOW + 1):  # Lengthen the windows that still have a twin.
        twinned = np.bincount(window)[window] > 1
        starts, window = starts[twinned], window[twinned]
        window = _classes([window, whole[starts + min(shift, _WINDOW - 1)]])
    lag = starts - starts[_is_first(window)][window]
    starts, lag = starts[lag > 0], lag[lag > 0]
    if not len(starts):
        return copied
    # The order of a few stimuli may be fixed by design, so only the answers count. Continuous ones count too.
    share = np.bincount(whole)[whole] / np.bincount(setting)[setting]
    levels = np.bincount(cell, _is_first(setting))[cell]
    surprise = np.log(np.where((share == 1) & (levels > 30), levels, 1 / share))
    surprise[1:][answered[1:] == answered[:-1]] = 0  # a sorted file, whatever its other columns count
    total = np.concatenate([[0], np.cumsum(surprise)])
    breaks = np.flatnonzero((np.diff(starts) > 1) | (np.diff(lag) != 0))
    begins, ends = starts[np.append(0, breaks + 1)], starts[np.append(breaks, -1)] + _WINDOW
    unlikely = total[ends] - total[begins] > _SURPRISE
    for begin, end in zip(begins[unlikely], ends[unlikely], strict=True):
        copied[begin:end] = True
    return copied
