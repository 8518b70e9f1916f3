"""Sums by group that are quick where, as in most files, a group's rows lie together."""

import numpy as np


class Groups:
    """Rows in groups that are numbered from 0. A number may have no rows."""

    def __init__(self, codes: np.ndarray) -> None:
        self.codes = codes
        self._starts = run_starts(codes)
        self._owners = codes[self._starts]
        self.sizes = np.bincount(self._owners, np.diff(self._starts, append=len(codes)))

    def reduce(self, operation: np.ufunc, values: np.ndarray, start: float = 0) -> np.ndarray:
        totals = np.full(len(self.sizes), start, values.dtype)
        if len(self._starts) > len(values) / 8:
            operation.at(totals, self.codes, values)
        else:
            operation.at(totals, self._owners, operation.reduceat(values, self._starts))
        return totals

    def means(self, values: np.ndarray) -> np.ndarray:
        return self.reduce(np.add, values.astype(float, copy=False)) / np.maximum(self.sizes, 1)

    def first_row(self, group: int | np.integer) -> int:
        return int((self.codes == group).argmax())


def run_starts(*columns: np.ndarray) -> np.ndarray:
    """The rows at which any column changes, and the first."""
    changes = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return np.flatnonzero(np.concatenate([[True], changes]))


def spread(values: np.ndarray, starts: np.ndarray, rows: int) -> np.ndarray:
    """From one value per run to one per row."""
    return values if len(values) == rows else np.repeat(values, np.diff(starts, append=rows))
