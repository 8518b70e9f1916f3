"""Where a study comes from: a file, a stored run or a simulation. Imports no JAX."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter

from percept.errors import InputError
from percept.paradigms.magnitude.reading import read_study
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.study import Study, study_from_trials
from percept.paradigms.magnitude.summary import SYNTHETIC, SYNTHETIC_NAME, DataSummary, Provenance
from percept.runner.directory import shown
from percept.runner.stored import Run, open_run
from percept_models.sctrnn.synthetic import synthetic_trials


def synthetic_study(trials: pd.DataFrame | None = None, unit: str = "cm") -> Study:
    """By default, one like that of Tsfasman et al. (2022). Trials that have a `sequence` are in order."""
    trials = pd.DataFrame(synthetic_trials()) if trials is None else trials
    provenance = Provenance(name=SYNTHETIC_NAME, synthetic=True, unit=unit, ordered="sequence" in trials)
    return replace(study_from_trials(trials, provenance), remarks=[SYNTHETIC])


def study_for(
    settings: TrialSettings, repeats: Path | None = None, synthetic: Callable[[], Study] = synthetic_study
) -> Study:
    """The study that the settings name. A repeated run uses the trials it kept, whatever has become of their file."""
    if settings.path is None:
        if settings != TrialSettings():
            raise InputError("The config says how to read data, but names none. Give --data or `data.path`.")
        return synthetic()
    run = open_run(repeats) if repeats else None
    if run is None or run.status != "complete" or run.is_grid or "trials" not in run.tables:
        return read_study(settings)
    remark = f"Repeating {shown(run.path)} with the trials that it kept. Give --data to read a file again."
    return replace(stored_study(run), remarks=[remark])


def stored_study(run: Run) -> Study:
    """The study of a run that stored `study.tables()`, and `study.describe()` as `data` in its summary."""
    stored = run.summary["data"]
    data = TypeAdapter(DataSummary).validate_python(stored) if "name" in stored else DataSummary.from_format1(stored)
    names = ["shown" if "shown" in run.tables else "trials"]
    participants = None
    if "participants" in run.tables:
        names.append("participants")
        participants = run.table("participants").set_index("subject")
    study = study_from_trials(run.table(names[0]), data, participants)
    return replace(study, files=[run.file(f"tables/{name}.csv") for name in names])
