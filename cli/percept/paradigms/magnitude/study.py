"""The trials of a reproduction experiment, grouped into cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.labels import natural_order
from percept.data.settings import TrialSettings
from percept.data.table import read_table
from percept.paradigms.magnitude.guards import Screening
from percept.report.content import counted
from percept_models.groups import Groups, run_starts, spread
from percept_models.sctrnn.regression import regression_index

_FEW_TRIALS = 10


@dataclass(frozen=True)
class Study:
    trials: pd.DataFrame
    """subject, condition, stimulus, response and cell, in the order of the files."""
    cells: pd.DataFrame
    """subject, condition, trials and regression_index, sorted by subject and then condition."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason."""
    files: Sequence[Path] = ()
    notices: Sequence[str] = ()


def read_study(settings: TrialSettings) -> Study:
    """Read trials, or raise `InputError` at anything that would make their indices wrong."""
    columns = settings.columns
    table = read_table(
        settings,
        labels={"subject": columns.subject, "condition": columns.condition},
        numbers={"stimulus": columns.stimulus, "response": columns.response},
    )
    cell, pairs = _pair(table.coded["subject"].array, table.coded["condition"].array)
    limits.check("cells (subjects in conditions)", len(pairs), limits.CELLS, "Check data.columns.")
    left = Screening(table, cell, settings)
    study = _study(left.cells, pairs, left.stimulus, left.response)
    if len(small := study.cells[study.cells["trials"] < _FEW_TRIALS]):
        left.notices.append(
            f"The index is unreliable in {counted(len(small), 'cell')} with fewer than {_FEW_TRIALS} trials, "
            f"such as subject {small['subject'].iloc[0]!r} in condition {small['condition'].iloc[0]!r}."
        )
    return replace(study, dropped=left.dropped, files=table.files, notices=left.notices)


def study_from_trials(frame: pd.DataFrame) -> Study:
    """Group trials that are known to be sound. The order of cells does not depend on that of the rows."""
    cell, pairs = _pair(*(pd.Categorical(frame[role].astype(str)) for role in ("subject", "condition")))
    return _study(Groups(cell), pairs, frame["stimulus"].to_numpy(float), frame["response"].to_numpy(float))


def _pair(subject: pd.Categorical, condition: pd.Categorical) -> tuple[np.ndarray, pd.DataFrame]:
    """Number each pair of labels as it first appears."""
    width = len(condition.categories)
    starts = run_starts(subject.codes, condition.codes)
    cell, pairs = pd.factorize(subject.codes[starts].astype(np.int64) * width + condition.codes[starts])
    labels = {"subject": subject.categories[pairs // width], "condition": condition.categories[pairs % width]}
    return spread(cell, starts, len(subject)), pd.DataFrame(labels, dtype=str)


def _study(groups: Groups, pairs: pd.DataFrame, stimulus: np.ndarray, response: np.ndarray) -> Study:
    counts = groups.sizes.astype(np.int64)
    keys = [tuple(map(natural_order, pair)) for pair in pairs.to_numpy()]
    order = sorted(np.flatnonzero(counts), key=keys.__getitem__)
    rank = np.zeros(len(pairs), np.int64)
    rank[order] = np.arange(len(order))
    cell, cells = rank[groups.codes], pairs.iloc[order].reset_index(drop=True)
    labels = {role: cells[role].array.take(cell) for role in cells}
    trials = pd.DataFrame({**labels, "stimulus": stimulus, "response": response, "cell": cell}, copy=False)
    indices = regression_index(cell, stimulus, response)
    return Study(trials, cells.assign(trials=counts[order], regression_index=indices))
