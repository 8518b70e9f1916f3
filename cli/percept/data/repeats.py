"""Noticing rows that were read twice.

Equal rows are no sign by themselves: the paper's own trials have 116, and with whole-number answers most
rows have a twin. So each test here looks for a pattern that chance does not give.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from percept.data.header import folded
from percept.data.joined import Joined
from percept.errors import InputError
from percept.report.content import counted
from percept_models.groups import Groups, run_starts, spread

_WINDOW = 8
_SURPRISE = 35.0
"""Minus the log of the chance below which a repeated stretch of rows is no accident."""
_ODD, _OTHER_ODD = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)


def refuse_repeats(
    joined: Joined, rows: np.ndarray, labels: Sequence[np.ndarray], numbers: Sequence[np.ndarray]
) -> None:
    """`rows` are the used rows, with the codes of their labels and their numbers."""
    request = joined.request
    # Single precision, because a spreadsheet's copy of a file keeps fewer digits.
    *design, measured = (values.astype("f4").view("u4") for values in numbers)
    mapped = {folded(name) for names in (*request.labels.values(), request.numbers.values()) for name in names}
    rest = [column for name, column in joined.shared.items() if name not in mapped]
    if len({source.typed for source in joined.sources}) > 1:
        rest = []  # the same values are spelled differently in text and in a workbook
    if len(joined.sources) > 1:
        _refuse_copied_file(joined, rows, _mix([*design, measured]), rest)

    labels = labels or [np.zeros(len(rows), np.uint8)]
    starts = run_starts(*labels)
    group = spread(pd.factorize(_mix(codes[starts] for codes in labels))[0], starts, len(rows))
    setting = _mix([group, *design])
    whole, may_have_twins = _refine(_mix([setting, measured]), rows, rest)
    if not may_have_twins:
        return
    repeated = _stretch(whole, setting, group)
    if repeated is None and any(map(_counts_up, rest)):
        repeated = _numbered_twins(whole, _refine(setting, rows, rest)[0])
    if repeated is None:
        repeated = _all_paired(whole, setting, group)
    if repeated is not None:
        again, first, count = repeated
        raise _error(
            f"{joined.place(rows[again])} repeats {joined.place(rows[first])} in every column "
            f"({counted(count, 'row')} like this)"
        )


def _error(finding: str) -> InputError:
    return InputError(
        f"The same rows seem to be read twice: {finding}. Remove the copy, or set data.duplicates to keep if "
        "these are different trials."
    )


def _mix(columns: Iterable[np.ndarray]) -> np.ndarray:
    """A 64-bit hash of each row."""
    first, *more = columns
    key = first.astype(np.uint64)
    for column in more:
        key *= _ODD
        np.add(key, column, out=key, dtype=np.uint64, casting="unsafe")
    return key


def _any_equal(key: np.ndarray) -> bool:
    ordered = np.sort(key)
    return bool((ordered[1:] == ordered[:-1]).any())


def _refine(key: np.ndarray, rows: np.ndarray, rest: Sequence[pa.ChunkedArray]) -> tuple[np.ndarray, bool]:
    """Extend a key to the unmapped columns, looking only at rows that still have a twin. Say if any may."""
    if not rest:
        return key, True
    key, twins = key.copy(), np.arange(len(key))
    for column in sorted(rest, key=lambda column: -len(column[:1000].unique())):
        if not _any_equal(key[twins]):
            return key, False
        twins = twins[pd.Index(key[twins]).duplicated(keep=False)]
        codes = column.take(rows[twins]).dictionary_encode().combine_chunks().indices.to_numpy()
        key[twins] = _mix([key[twins], codes])
    return key, _any_equal(key[twins])


def _refuse_copied_file(joined: Joined, rows: np.ndarray, numbers: np.ndarray, rest: Sequence[pa.ChunkedArray]) -> None:
    """Labels cut from a file's name do not count here: a copy has another name."""
    request = joined.request
    labels = [joined.text(name) for names in request.labels.values() for name in names if name in request.wanted]
    bounds = np.searchsorted(rows, joined.starts)
    seen: dict[bytes, list[int]] = {}
    for at, (start, end) in enumerate(pairwise(bounds)):
        earlier = seen.setdefault(numbers[start:end].tobytes(), [])
        for other in earlier[:10] if end - start >= 3 else []:
            mine, theirs = rows[start:end], rows[bounds[other] : bounds[other + 1]]
            if all(_part(column, mine).equals(_part(column, theirs)) for column in (*labels, *rest)):
                raise _error(f"{joined.sources[at].name} has the same rows as {joined.sources[other].name}")
        earlier.append(at)


def _part(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    return column[rows[0] : rows[-1] + 1].take(rows - rows[0])


def _classes(key: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row's key, and whether the row is the first to have it."""
    codes = pd.factorize(key)[0]
    return codes, np.diff(np.maximum.accumulate(codes), prepend=-1) > 0


def _stretch(whole: np.ndarray, setting: np.ndarray, cell: np.ndarray) -> tuple[int, int, int] | None:
    """A run of rows that comes again in the same order, and is too varied to do so by chance."""
    if len(whole) <= _WINDOW:
        return None
    windows = whole[: 1 - _WINDOW].copy()
    for shift in range(1, _WINDOW):
        windows *= _OTHER_ODD
        windows += whole[shift:][: len(windows)]
    # In a huge table, look first at an eighth of the windows. They are chosen by content, so a copy keeps them.
    if not _any_equal(windows.compress(windows < 2**61) if len(windows) > 200_000 else windows):
        return None
    codes, is_first = _classes(windows)
    lag = np.arange(len(windows)) - np.flatnonzero(is_first)[codes]
    starts = np.flatnonzero(np.diff(lag, prepend=-1))
    ends = np.append(starts[1:], len(lag)) + _WINDOW - 1

    (row, _), (level, new_level) = _classes(whole), _classes(setting)
    share = np.bincount(row)[row] / np.bincount(level)[level]
    # The order of a few stimuli may be fixed by design, so only the answers count. Continuous ones count too.
    levels = np.bincount(cell, new_level)[cell]
    surprise = np.log(np.where((share == 1) & (levels > 30), levels, 1 / share))
    surprise[1:][row[1:] == row[:-1]] = 0  # a sorted file
    total = np.concatenate([[0], np.cumsum(surprise)])
    copied = (lag[starts] > 0) & (total[ends] - total[starts] > _SURPRISE)
    if not copied.any():
        return None
    again = starts[copied][0]
    return again, again - lag[again], int((ends - starts)[copied].sum())


def _counts_up(column: pa.ChunkedArray) -> bool:
    steps = pd.to_numeric(column[:200].to_pandas(), errors="coerce").diff()
    return bool((steps == 1).sum() > len(steps) / 3)


def _numbered_twins(whole: np.ndarray, without_answer: np.ndarray) -> tuple[int, int, int] | None:
    """Where trials are numbered, and no two differ in their answer alone, a single twin is a copy."""
    codes, is_first = _classes(whole)
    if _any_equal(without_answer[is_first]):
        return None
    again = int(is_first.argmin())
    return again, int((codes == codes[again]).argmax()), int((~is_first).sum())


def _all_paired(whole: np.ndarray, setting: np.ndarray, cell: np.ndarray) -> tuple[int, int, int] | None:
    """Groups in which every row comes an even number of times, in any order."""
    # Pairs cancel under XOR, which rules out most groups without counting anything.
    unpaired = Groups(cell).reduce(np.bitwise_xor, whole * _OTHER_ODD)
    if unpaired.all():
        return None
    row, new_row = _classes(whole)
    size, distinct = np.bincount(cell), np.bincount(cell, new_row)
    varied = distinct > np.bincount(cell, _classes(setting)[1])  # a faultless observer repeats every answer
    paired = (unpaired == 0) & ((varied & (distinct >= 24)) | ((size == 2 * distinct) & (distinct >= 12)))
    if not unpaired.any() and varied.any() and distinct.sum() >= 12:
        paired[:] = True
    if not paired.any():
        return None
    again = int((paired[cell] & ~new_row).argmax())
    return again, int((row == row[again]).argmax()), int(size[paired].sum()) // 2
