"""Folds for cross-validation. Things are dealt out in turn, so no seed is involved."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_FOLD = -1


def deal_units(labels: ArrayLike, folds: int) -> NDArray[np.int64]:
    """Each row's fold, when whole units such as listeners are held out. The sorted labels are dealt in turn."""
    return np.unique(np.asarray(labels), return_inverse=True)[1] % folds


def deal_responses(cell: ArrayLike, counts: ArrayLike, folds: int) -> NDArray[np.int64]:
    """Each trial's fold: a cell's i-th response is in fold i mod `folds`. One that does not count has `NO_FOLD`."""
    counted = np.flatnonzero(counts)
    cells = np.asarray(cell)[counted]
    order = np.argsort(cells, kind="stable")
    fold = np.full(np.shape(cell), NO_FOLD)
    fold[counted[order]] = (np.arange(len(order)) - np.searchsorted(cells[order], cells[order])) % folds
    return fold
