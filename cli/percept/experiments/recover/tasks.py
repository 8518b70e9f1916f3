"""One task gives one network's reproductions at every H. All studies are simulated from their mean."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.recover.config import MOST_TRIALS_IN_A_STUDY, Config
from percept.experiments.sweep_h.tasks import SweepTask, evaluation_for, reference_condition, resolved, sweep_bytes
from percept.experiments.train.stored import StoredRun
from percept.networks.fitting import scaled_trials
from percept.runner.contract import Arrays, Plan
from percept.runner.stored import load_run


@dataclass(frozen=True)
class Inputs:
    training: StoredRun
    reference: str
    trials: pd.DataFrame
    """Those of the reference condition, sorted by cell."""
    h: list[float]
    """The swept values, then any true H that is not among them."""


@dataclass(frozen=True)
class ReproductionTask(SweepTask):
    def start(self) -> np.ndarray:
        return np.zeros((len(self.h_prior), len(self.trials.cell)), np.float32)

    def advance(self, state: np.ndarray, chunk: int) -> np.ndarray:
        points, reproductions = self.reproductions(chunk)
        filled = state.copy()
        filled[points] = reproductions
        return filled

    def finish(self, state: np.ndarray) -> Arrays:
        return {"reproduction": state}


def _check_size(config: Config, reference: str, trials: pd.DataFrame) -> None:
    own = trials.cell.nunique()
    if trials.cell.value_counts().min() < 3:
        raise InputError(f"A cell of {reference} has only two trials, which say nothing about its response noise.")
    subjects = max(config.subjects or [own])
    if subjects < 2:
        raise InputError(
            f"The {reference} condition has one subject, which gives no interval. Set `subjects` to the size of "
            "the study that you plan."
        )
    if subjects * max(config.trials or [len(trials) // own]) > MOST_TRIALS_IN_A_STUDY:
        raise InputError(f"`subjects` times `trials` is more than the limit of {MOST_TRIALS_IN_A_STUDY:,}.")


def plan(config: Config) -> Plan[Config, Inputs]:
    training = load_run(str(config.run), "train")
    reference, ensemble, rows = reference_condition(config, training), training.ensemble, training.study.trials
    rows = rows[rows.condition == reference].sort_values("cell", kind="stable")
    _check_size(config, reference, rows)
    h, trials = list(dict.fromkeys(config.swept + config.true_h)), scaled_trials(rows, ensemble.scale)
    evaluation = evaluation_for(config, trials)
    cells = training.study.cells
    is_between_subjects = cells.condition.nunique() > 1 and cells.subject.is_unique
    paired = not is_between_subjects if config.paired is None else config.paired
    shared = trials, ensemble.constants, np.array(h), np.ones(len(h)), config.seed, evaluation
    return Plan(
        resolved(config, training, evaluation).model_copy(update={"paired": paired}),
        [ReproductionTask(number, network, *shared) for number, network in ensemble.networks.items()],
        Inputs(training, reference, rows, h),
        task_bytes=sweep_bytes(trials) + 8 * len(h) * len(rows),
        files=training.analysed_files,
        notices=[training.notice],
    )
