"""From a table to a study."""

from dataclasses import replace

import numpy as np

from percept.data import limits
from percept.data.table import read_table
from percept.data.wording import data_name
from percept.paradigms.magnitude.guards import Screening
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.study import Study, study_from_trials
from percept.paradigms.magnitude.summary import Provenance


def read_study(settings: TrialSettings) -> Study:
    """Read trials, or raise `InputError` at anything that would make their indices wrong."""
    columns = settings.columns
    labels = {"subject": columns.subject, "condition": columns.condition}
    labels |= {"group": columns.group} if columns.group else {}
    table = read_table(settings, labels, {"stimulus": columns.stimulus, "response": columns.response})
    cell = table.coded.groupby(["subject", "condition"], sort=False).ngroup().to_numpy()
    limits.check("cells (subjects in conditions)", cell.max() + 1, limits.CELLS, "Check data.columns.")
    left = Screening(table, cell, settings)
    shown = table.rows.assign(file=table.source).iloc[np.asarray(left.rows)]
    shown = shown.assign(stimulus=left.stimulus, response=left.response)
    restarts = ["subject", "file", *(["condition"] if columns.condition == settings.sequence else [])]
    shown["sequence"] = shown.groupby(restarts, sort=False).ngroup()
    provenance = Provenance(
        name=data_name(settings.path or table.files[0], table.files),
        unit=settings.unit,
        ordered=settings.order is not None,
        dropped=left.dropped,
        cautions=left.notices,
    )
    participants = shown.groupby("subject")[["group"]].first() if columns.group else None
    return replace(study_from_trials(shown, provenance, participants), files=table.files)
