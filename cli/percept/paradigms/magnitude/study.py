"""The trials of a reproduction experiment, with their order, their cells and their subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.labels import natural_order
from percept.paradigms.magnitude.summary import DataSummary, Provenance
from percept.report.content import counted
from percept_models.sctrnn.regression import fit_lines
from percept_models.statistics.slopes import slope_estimates

CELL = ["subject", "condition"]
_FEWEST_TRIALS = 5
_FEW_TRIALS = 10


@dataclass(frozen=True, kw_only=True)
class Study:
    shown: pd.DataFrame
    """Every trial whose stimulus was seen: subject, condition, stimulus, response, cell and sequence.

    The response is NaN where it does not count, and the cell is -1 where no response of that subject and condition
    does. If the study is `ordered`, each sequence's rows lie together, in the order of presentation.
    """
    cells: pd.DataFrame
    """subject, condition, trials, regression_index, its interval from low to high, comparable, and any group.

    Sorted by subject and then condition. A cell that is not `comparable` is too small for means, tests and matches.
    """
    provenance: Provenance
    group: pd.Series | None = None
    """By subject."""
    covariates: pd.DataFrame | None = None
    """By subject, and NaN where unknown."""
    files: Sequence[Path] = ()
    remarks: Sequence[str] = ()
    """What to say on the terminal, but not in a report."""

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The rows of `shown` whose response counts: subject, condition, stimulus, response and cell."""
        return self.shown[self.shown.response.notna()].drop(columns="sequence").reset_index(drop=True)

    @property
    def ordered(self) -> bool:
        return self.provenance.ordered

    @property
    def dropped(self) -> Mapping[str, int]:
        return self.provenance.dropped

    @property
    def cautions(self) -> list[str]:
        return list(dict.fromkeys([*self.provenance.cautions, *_size_cautions(self.cells)]))

    @property
    def notices(self) -> list[str]:
        return [*self.remarks, *self.cautions]

    def by_subject(self, values: Sequence[float] | np.ndarray | pd.Series) -> pd.DataFrame:
        """One value per cell as subjects by conditions, with NaN for cells that are too small to compare."""
        cells = self.cells.assign(value=np.where(self.cells.comparable, values, np.nan))
        table = cells.pivot(index="subject", columns="condition", values="value")
        return table.loc[cells.subject.unique(), sorted(table.columns, key=natural_order)]

    def describe(self) -> DataSummary:
        cells, stimulus = self.cells, self.trials.stimulus
        known = {each.name: getattr(self.provenance, each.name) for each in fields(Provenance)}
        known["cautions"] = self.cautions
        return DataSummary(
            **known,
            trials=len(stimulus),
            subjects=cells.subject.nunique(),
            conditions=cells.condition.nunique(),
            cells=len(cells),
            stimulus_range=(float(stimulus.min()), float(stimulus.max())),
            small_cells=int((~cells.comparable).sum()),
            groups={} if self.group is None else self.group.value_counts(sort=False).to_dict(),
            covariates=[] if self.covariates is None else list(self.covariates),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """What a run stores, with `describe()`, to get this study back. A caller may add columns to `trials`."""
        tables = {"trials": self.trials.drop(columns="cell").reset_index(names="trial"), "cells": self.cells}
        if self.ordered or len(self.shown) > len(self.trials):
            tables["shown"] = self.shown.drop(columns="cell")
        if facts := [each for each in (self.group, self.covariates) if each is not None]:
            tables["participants"] = pd.concat(facts, axis=1).reset_index(names="subject")
        return tables


def study_from_trials(
    shown: pd.DataFrame, provenance: Provenance | None = None, participants: pd.DataFrame | None = None
) -> Study:
    """A study of trials that are known to be sound. The order of its cells does not depend on that of the rows.

    `shown` has subject, condition, stimulus and response, and a sequence if the order is known. `participants` is
    indexed by subject, and has any `group` and covariates.
    """
    provenance = provenance or Provenance(name="a table of trials", ordered="sequence" in shown)
    stimulus, response = (shown[role].to_numpy(float) for role in ("stimulus", "response"))
    scored = ~np.isnan(response)
    labels = {role: pd.Categorical(shown[role]).rename_categories(str) for role in CELL}
    cell, cells = _number_cells(labels["subject"], labels["condition"], scored)
    cells = cells.join(_measures(cell[scored], stimulus[scored], response[scored], cells.condition))
    group = covariates = None
    if participants is not None:
        participants = participants.set_axis(participants.index.astype(str))
        participants = participants.loc[cells.subject.unique()].rename_axis("subject")
        if "group" in participants:
            group = participants.pop("group").astype(str)
            cells["group"] = cells.subject.map(group)
        covariates = participants.astype(float) if len(participants.columns) else None
    numbers = {"stimulus": stimulus, "response": response, "cell": cell}
    numbers["sequence"] = shown.sequence.to_numpy(np.int64) if provenance.ordered else cell
    text = {role: each.categories.array.take(each.codes, allow_fill=True) for role, each in labels.items()}
    shown = pd.DataFrame(text | numbers, copy=False)
    return Study(shown=shown, cells=cells, provenance=provenance, group=group, covariates=covariates)


def _number_cells(
    subject: pd.Categorical, condition: pd.Categorical, scored: np.ndarray
) -> tuple[np.ndarray, pd.DataFrame]:
    width = len(condition.categories) + 1  # An unscored trial may have no condition.
    pair, codes = pd.factorize(subject.codes.astype(np.int64) * width + condition.codes + 1)
    names = {
        at: (subject.categories[codes[at] // width], condition.categories[codes[at] % width - 1])
        for at in np.flatnonzero(np.bincount(pair, scored))
    }
    order = sorted(names, key=lambda at: tuple(map(natural_order, names[at])))
    rank = np.full(len(codes), -1)
    rank[order] = np.arange(len(order))
    return rank[pair], pd.DataFrame([names[at] for at in order], columns=CELL)


def _measures(cell: np.ndarray, stimulus: np.ndarray, response: np.ndarray, condition: pd.Series) -> pd.DataFrame:
    trials = np.bincount(cell)
    centred = stimulus - (np.bincount(cell, stimulus) / trials)[cell]
    slope, intercept = fit_lines(cell, stimulus, response)
    residual = response - intercept[cell] - slope[cell] * stimulus
    low, high = slope_estimates(cell, centred, residual, slope).interval()
    sizes = pd.DataFrame({"trials": trials, "squares": np.bincount(cell, centred**2)})
    dwarfed = (sizes < sizes.groupby(condition).transform("median") / 5).all(axis=1)
    index = {"regression_index": 1 - slope, "low": 1 - high, "high": 1 - low}
    return pd.DataFrame({"trials": trials, **index, "comparable": (trials >= _FEWEST_TRIALS) & ~dwarfed})


def _size_cautions(cells: pd.DataFrame) -> list[str]:
    def named(some: pd.DataFrame, most: int) -> str:
        names = [
            f"subject {cell.subject!r} in condition {cell.condition!r} ({counted(cell.trials, 'trial')})"
            for cell in some.head(most).itertuples()
        ]
        return "; ".join(names) + (f"; and {len(some) - most:,} more" if len(some) > most else "")

    cautions = []
    if len(small := cells[~cells.comparable]):
        cautions.append(f"Too small to compare, and left out of every mean, test and match: {named(small, 50)}.")
    if len(few := cells[cells.comparable & (cells.trials < _FEW_TRIALS)]):
        cautions.append(
            f"The index is unreliable in {counted(len(few), 'cell')} with fewer than {_FEW_TRIALS} trials: "
            f"{named(few, 3)}."
        )
    return cautions
