"""Where the trials of a fit come from. Imports no JAX."""

from dataclasses import replace

import pandas as pd

from percept.errors import InputError
from percept.experiments.train.config import FitConfig
from percept.paradigms.magnitude.study import Study, read_study, study_from_trials
from percept.runner.directory import shown
from percept.runner.stored import open_run
from percept_models.sctrnn.synthetic import synthetic_trials

SYNTHETIC = "The data is a built-in synthetic study, not people's. Give your own with --data."
SCALE_CAP = 1.5


def study_for(config: FitConfig) -> Study:
    if config.data.path is None:
        if config.data != type(config.data)():
            raise InputError("The config says how to read data, but names none. Give --data or `data.path`.")
        return replace(study_from_trials(pd.DataFrame(synthetic_trials())), notices=[SYNTHETIC])
    return _kept_study(config) or read_study(config.data)


def _kept_study(config: FitConfig) -> Study | None:
    """The trials that a repeated training run used, whatever has become of their file since."""
    if not config.repeats:
        return None
    run = open_run(config.repeats)
    if run.experiment.name != "train" or run.status != "complete" or run.is_grid:
        return None
    return replace(
        study_from_trials(run.table("trials")),
        dropped=run.summary["data"]["dropped"],
        files=[run.file("tables/trials.csv")],
        notices=[f"Repeating {shown(run.path)} with the trials that it kept. Give --data to read a file again."],
    )


def scale_for(trials: pd.DataFrame, configured: float | None) -> float:
    """The cap keeps one wild response from squeezing all other trials together."""
    largest_stimulus = float(trials.stimulus.max())
    if configured is not None and configured < largest_stimulus:
        raise InputError(f"`scale` is {configured:g}, below the largest stimulus, {largest_stimulus:g}.")
    return configured or min(max(largest_stimulus, float(trials.response.max())), SCALE_CAP * largest_stimulus)
