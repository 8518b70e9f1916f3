"""A study as the observers take it: each cell with every stimulus of its sequences."""

import numpy as np
import pandas as pd

from percept.paradigms.magnitude.study import Study
from percept_models.observers import Trials

SAMPLE = ["group", "condition"]
"""The columns that say which cells are averaged together."""


def cell_trials(study: Study) -> list[Trials]:
    """A cell's scored trials keep the order that they have in `study.trials`."""
    shown = study.shown
    if study.trials.stimulus.min() > 0:  # Then a zero on a dropped row marks a trial without a stimulus.
        shown = shown[shown.stimulus > 0]
    stimulus, response, cell, sequence = (
        shown[name].to_numpy() for name in ("stimulus", "response", "cell", "sequence")
    )
    begins = np.r_[True, sequence[1:] != sequence[:-1]]
    unbroken = np.cumsum(begins) - 1
    edges = np.r_[np.flatnonzero(begins), len(begins)]
    members, cells = shown.groupby("cell").indices, []
    for number in range(len(study.cells)):
        rows = members[number]
        first = np.arange(len(rows)) == 0
        if study.ordered:
            rows = np.concatenate([np.arange(edges[each], edges[each + 1]) for each in np.unique(unbroken[rows])])
            first = begins[rows]
        own = cell[rows] == number
        cells.append(Trials(stimulus[rows], np.where(own, response[rows], np.nan), first, own))
    return cells


def trial_rows(study: Study) -> list[np.ndarray]:
    """The rows of `study.trials` that each cell has."""
    members = study.trials.groupby("cell").indices
    return [members[number] for number in range(len(study.cells))]


def cell_groups(study: Study) -> np.ndarray:
    """Each cell's group, which is empty in a study without groups."""
    return np.full(len(study.cells), "") if study.group is None else study.cells.group.to_numpy()


def named_cells(cells: pd.DataFrame, most: int = 20) -> str:
    names = [f"subject {cell.subject!r} in condition {cell.condition!r}" for cell in cells.head(most).itertuples()]
    return "; ".join(names) + (f"; and {len(cells) - most:,} more" if len(cells) > most else "")
