"""The trials of a reproduction experiment, grouped into cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.settings import TrialSettings
from percept.data.table import read_table
from percept_models.sctrnn.regression import regression_index


@dataclass(frozen=True)
class Study:
    trials: pd.DataFrame
    cells: pd.DataFrame
    dropped: Mapping[str, int] = field(default_factory=dict)
    files: Sequence[Path] = ()
    notices: Sequence[str] = ()


def read_study(settings: TrialSettings) -> Study:
    c = settings.columns
    table = read_table(
        settings,
        {"subject": c.subject, "condition": c.condition},
        {"stimulus": c.stimulus, "response": c.response},
    )
    study = study_from_trials(table.rows)
    return Study(study.trials, study.cells, table.dropped, table.files, table.notices)


def _natural(label: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), label.casefold()), label


def study_from_trials(frame: pd.DataFrame) -> Study:
    trials = frame[["subject", "condition", "stimulus", "response"]].reset_index(drop=True)
    trials = trials.astype({"subject": str, "condition": str, "stimulus": float, "response": float})
    pairs = list(zip(trials.subject, trials.condition, strict=True))
    order = sorted(set(pairs), key=lambda pair: (_natural(pair[0]), _natural(pair[1])))
    number = {pair: n for n, pair in enumerate(order)}
    trials["cell"] = cell = np.array([number[pair] for pair in pairs])
    cells = pd.DataFrame(order, columns=["subject", "condition"])
    cells["trials"] = np.bincount(cell)
    cells["regression_index"] = regression_index(cell, trials.stimulus.to_numpy(), trials.response.to_numpy())
    return Study(trials, cells)
