"""One task runs one network's reference cells at every H."""

import math
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.sweep_h.config import Config, Noise, SweepConfig
from percept.experiments.train.config import Evaluation
from percept.experiments.train.stored import StoredRun
from percept.networks.fitting import scaled_trials
from percept.runner.contract import Arrays, Plan
from percept.runner.stored import load_run
from percept_models.sctrnn.evaluation import Trials, sweep
from percept_models.sctrnn.network import Constants, Network
from percept_models.sctrnn.regression import regression_index

SweepConfigT = TypeVar("SweepConfigT", bound=SweepConfig)

RAMPS_PER_CHUNK = 1_000_000
RAMPS_PER_CELL = 600
"""About what ten draws give a cell of the paper's study."""


@dataclass(frozen=True)
class Inputs:
    training: StoredRun
    reference: str
    points: pd.DataFrame
    """The `parameter` and `h` of each step of the sweeps."""


@dataclass(frozen=True)
class SweepTask:
    number: int
    network: Network
    trials: Trials
    constants: Constants
    h_prior: np.ndarray
    h_sensor: np.ndarray
    seed: int
    evaluation: Evaluation

    @property
    def chunks(self) -> int:
        ramps = len(self.h_prior) * len(self.trials.cell) * self.evaluation.draws
        return min(len(self.h_prior), math.ceil(ramps / RAMPS_PER_CHUNK))

    def reproductions(self, chunk: int) -> tuple[np.ndarray, np.ndarray]:
        """This chunk's positions among the H values, and the scaled reproduction of each trial at each."""
        points = np.array_split(np.arange(len(self.h_prior)), self.chunks)[chunk]
        h = self.h_prior[points], self.h_sensor[points]
        noise = self.evaluation.draws, self.evaluation.sample
        return points, sweep(self.network, self.trials, self.seed, (self.number,), self.constants, *h, *noise)

    def start(self) -> np.ndarray:
        return np.zeros((len(self.h_prior), len(np.unique(self.trials.cell))))

    def advance(self, state: np.ndarray, chunk: int) -> np.ndarray:
        points, reproductions = self.reproductions(chunk)
        cell, stimulus = (
            np.unique(self.trials.cell, return_inverse=True)[1],
            self.trials.stimulus.astype(float),
        )
        indices = state.copy()
        indices[points] = [regression_index(cell, stimulus, each) for each in reproductions]
        return indices

    def finish(self, state: np.ndarray) -> Arrays:
        return {"regression_index": state}


def sweep_bytes(trials: Trials) -> int:
    return 50 * 2**20 + 8 * max(RAMPS_PER_CHUNK, len(trials.cell))


def reference_condition(config: SweepConfig, training: StoredRun) -> str:
    means = training.study.cells.groupby("condition", sort=False).regression_index.mean()
    if config.reference is not None and config.reference not in means:
        raise InputError(
            f"`reference` is {config.reference}, but the run's conditions are: {', '.join(means.index[:20])}."
        )
    return str(means.idxmin()) if config.reference is None else config.reference


def evaluation_for(config: SweepConfig, trials: Trials) -> Evaluation:
    """A cell's index averages the noise over its trials too, so a large cell needs fewer draws."""
    cell_size = np.median(np.unique_counts(trials.cell).counts)
    draws = config.evaluation.draws or min(10, math.ceil(RAMPS_PER_CELL / cell_size))
    return Evaluation(draws=draws, sample=config.evaluation.sample)


def resolved(config: SweepConfigT, training: StoredRun, evaluation: Evaluation) -> SweepConfigT:
    return config.model_copy(update={"run": training.path, "evaluation": Noise(**dict(evaluation))})


def _points(config: Config) -> pd.DataFrame:
    sensor = config.h_sensor or [1 / h for h in config.h_prior if math.isfinite(h)]
    sweeps = {"prior": config.h_prior, "sensor": sensor}
    rows = [(parameter, h) for parameter, values in sweeps.items() for h in sorted({1.0, *values})]
    return pd.DataFrame(rows, columns=["parameter", "h"])


def plan(config: Config) -> Plan[Config, Inputs]:
    training = load_run(str(config.run), "train")
    reference, points, ensemble = reference_condition(config, training), _points(config), training.ensemble
    rows = training.study.trials
    trials = scaled_trials(rows[rows.condition == reference], ensemble.scale)
    h_prior, h_sensor = (points.h.where(points.parameter == name, 1.0).to_numpy() for name in ("prior", "sensor"))
    evaluation = evaluation_for(config, trials)
    return Plan(
        resolved(config, training, evaluation),
        [
            SweepTask(number, network, trials, ensemble.constants, h_prior, h_sensor, config.seed, evaluation)
            for number, network in ensemble.networks.items()
        ],
        Inputs(training, reference, points),
        task_bytes=sweep_bytes(trials),
        files=training.analysed_files,
        notices=[training.notice],
    )
