"""One cell's data, as the caller holds it."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from percept_models.fitting.parameters import Floats
from percept_models.observers.model import Cell

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Trials:
    """Every trial that the subject saw in the sequences of one cell, in order."""

    stimulus: Floats
    response: Floats
    """NaN where it is missing, held out or another cell's."""
    first: Mask
    """Marks the trials that begin a sequence."""
    own: Mask
    """Marks the cell's own trials, whose stimuli give its mean and range."""

    @staticmethod
    def of(stimulus: ArrayLike, response: ArrayLike | None = None, first: ArrayLike | None = None) -> "Trials":
        """Trials that all belong to the cell. Without `first` they are one sequence."""
        seen = np.asarray(stimulus, float)
        given = np.full(seen.shape, np.nan) if response is None else np.asarray(response, float)
        starts = np.zeros(seen.shape, bool) if first is None else np.array(first, bool)
        if seen.ndim != 1 or not seen.size or not seen.shape == given.shape == starts.shape:
            raise ValueError("Give one stimulus and one response for each trial.")
        if not np.isfinite(seen).all() or np.isinf(given).any():
            raise ValueError("Every stimulus must be finite, and every response finite or NaN.")
        starts[0] = True
        return Trials(seen, given, starts, np.ones(len(seen), bool))

    @property
    def scored(self) -> Mask:
        return ~np.isnan(self.response)

    def scoring(self, rows: Mask) -> "Trials":
        """With every other response hidden. The stimuli stay."""
        return replace(self, response=np.where(rows, self.response, np.nan))

    def cell(self, d0: float | None = None) -> Cell:
        return Cell.of(self.stimulus, self.first, self.stimulus[self.own], d0)
