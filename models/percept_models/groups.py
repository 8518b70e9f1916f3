"""Sums by group that are quick where, as in most files, a group's rows lie together."""

import numpy as np


class Groups:
    """Rows in groups that are numbered from 0. A number may have no rows."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes = codes
        self._starts = run_starts(codes)
        self._owners = codes[self._starts]
        lengths = None if isinstance(self._starts, slice) else np.diff(self._starts, append=len(codes))
        self.sizes = np.bincount(self._owners, lengths)

    def reduce(self, operation: np.ufunc, values: np.ndarray, start: float = 0) -> np.ndarray:
        totals = np.full(len(self.sizes), start, values.dtype)
        by_run = values if isinstance(self._starts, slice) else operation.reduceat(values, self._starts)
        operation.at(totals, self._owners, by_run)
        return totals

    def means(self, values: np.ndarray) -> np.ndarray:
        return self.reduce(np.add, values.astype(float, copy=False)) / np.maximum(self.sizes, 1)

    def first_row(self, group: int | np.integer) -> int:
        return int((self.codes == group).argmax())


def run_starts(*columns: np.ndarray) -> np.ndarray | slice:
    """The rows at which any column changes, and the first. Every row, where runs are too short to help."""
    changes = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    if np.count_nonzero(changes) > len(changes) / 8:
        return slice(None)
    return np.flatnonzero(np.concatenate([[True], changes]))


def spread(values: np.ndarray, starts: np.ndarray | slice, rows: int) -> np.ndarray:
    """From one value per run to one per row."""
    return values if isinstance(starts, slice) else np.repeat(values, np.diff(starts, append=rows))
