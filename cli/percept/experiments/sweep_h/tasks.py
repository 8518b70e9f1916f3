"""One task runs one network's cells at every H."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.config import Config
from percept.experiments.sweep_h.pairs import Pair, condition_pairs, group_pairs
from percept.networks.run import TrainingRun
from percept.networks.settings import NOTHING_IS_DRAWN
from percept.networks.sweeping import CellSweep, placed_trials, resolved_noise
from percept.runner.contract import Arrays, Plan
from percept_models.sctrnn.network import Network
from percept_models.sctrnn.regression import Floats, Trials

RAMPS_PER_CHUNK = 1_000_000


@dataclass(frozen=True)
class Inputs:
    training: TrainingRun
    references: list[str]
    pairs: list[Pair]
    points: pd.DataFrame
    """The `parameter` and `h` of each step of the sweeps."""
    trials: Trials
    knots: Floats
    swept: np.ndarray
    """The cells that are run."""


@dataclass(frozen=True)
class SweepTask:
    number: int
    network: Network
    sweep: CellSweep
    h_prior: Floats
    h_sensor: Floats

    @property
    def chunks(self) -> int:
        return min(len(self.h_prior), math.ceil(len(self.h_prior) * self.sweep.ramps / RAMPS_PER_CHUNK))

    def start(self) -> np.ndarray:
        return np.zeros((len(self.h_prior), *self.sweep.knots.shape), np.float32)

    def advance(self, state: np.ndarray, chunk: int) -> np.ndarray:
        points, curves = np.array_split(np.arange(len(state)), self.chunks)[chunk], state.copy()
        curves[points] = self.sweep.curves(self.number, self.network, self.h_prior[points], self.h_sensor[points])
        return curves

    def finish(self, state: np.ndarray) -> Arrays:
        return {"curves": state}


def _points(config: Config) -> pd.DataFrame:
    sensor = config.h_sensor or [1 / h for h in config.h_prior if math.isfinite(h)]
    sweeps = {"prior": config.h_prior, "sensor": sensor}
    rows = [(parameter, h) for parameter, values in sweeps.items() for h in sorted({1.0, *values})]
    return pd.DataFrame(rows, columns=["parameter", "h"])


def _cells_to_sweep(training: TrainingRun, references: list[str], pairs: list[Pair]) -> np.ndarray:
    """The references' cells, and those of any other side that may have the weaker prior."""
    cells = training.study.cells
    index, is_swept = (
        cells.regression_index.to_numpy(),
        (cells.condition.isin(references) & cells.comparable).to_numpy(copy=True),
    )
    for pair in pairs:
        if pair.design:
            other, reference = pair.counted_cells()
            difference = pair.design.difference(index[pair.other_cells], index[pair.reference_cells])
            is_swept[reference] = True
            is_swept[other] |= np.fmin(difference.value, difference.interval(pair.level)[0]) < 0
    return np.flatnonzero(is_swept)


def plan(config: Config) -> Plan[Config, Inputs]:
    training, points = TrainingRun.load(str(config.run), "train"), _points(config)
    references, pairs = condition_pairs(config, training)
    pairs += group_pairs(config, training)
    (trials, knots), swept = placed_trials(training), _cells_to_sweep(training, references, pairs)
    sweep = CellSweep.of(training, config, swept, knots[swept])
    h_prior, h_sensor = (points.h.where(points.parameter == name, 1.0).to_numpy() for name in ("prior", "sensor"))
    unused = config.unused_settings()
    if training.study.group is None:
        unused["reference_group"] = "the training run has no groups"
    if not config.evaluation.sample:
        unused["seed"] = NOTHING_IS_DRAWN
    return Plan(
        config.model_copy(update={"run": training.path, "evaluation": resolved_noise(config)}),
        [
            SweepTask(number, network, sweep, h_prior, h_sensor)
            for number, network in training.ensemble.networks.items()
        ],
        Inputs(training, references, pairs, points, trials, knots, swept),
        task_bytes=50 * 2**20 + 16 * max(RAMPS_PER_CHUNK, len(points) * sweep.knots.size),
        files=training.analysed_files,
        notices=[training.notice],
        unused=unused,
    )
