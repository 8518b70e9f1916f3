"""Running some cells of a training run at many H."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.networks.placement import trial_arrays
from percept.networks.run import TrainingRun
from percept.networks.settings import SWEEP_DRAWS, Noise, SweepConfig
from percept_models.sctrnn.curves import KNOTS, choose_knots
from percept_models.sctrnn.evaluation import Readout, sweep
from percept_models.sctrnn.network import Constants, Network
from percept_models.sctrnn.regression import Floats, Trials


def placed_trials(run: TrainingRun) -> tuple[Trials, Floats]:
    """The run's trials as its networks saw them, and each cell's knots."""
    placement = run.ensemble.placement
    cell, stimulus, response = placement.placed(trial_arrays(run.study.trials))
    trials = Trials(cell, stimulus.astype(float), response.astype(float))
    return trials, choose_knots(trials, placement.range)


def by_mean_index(indices: pd.DataFrame, chosen: str | None, key: str) -> list[str]:
    """The columns that have anybody to compare, with the `chosen` one first and otherwise the lowest mean first."""
    names = list(indices.mean().dropna().sort_values(kind="stable").index)
    if not names:
        raise InputError("Every cell of the run is too small to compare.")
    if chosen is not None and chosen not in names:
        raise InputError(
            f"`{key}` is {chosen}, but those that the run can compare are: {', '.join(sorted(names)[:20])}."
        )
    return sorted(names, key=lambda name: name != chosen)


def resolved_noise(config: SweepConfig) -> Noise:
    if not config.evaluation.sample:
        return Noise(sample=False)
    return Noise(draws=config.evaluation.draws or SWEEP_DRAWS)


@dataclass(frozen=True)
class CellSweep:
    cells: np.ndarray
    knots: Floats
    """Of those cells."""
    constants: Constants
    readout: Readout
    seed: int
    draws: int
    sample: bool

    @classmethod
    def of(cls, run: TrainingRun, config: SweepConfig, cells: np.ndarray, knots: Floats) -> Self:
        ensemble, noise = run.ensemble, resolved_noise(config)
        return cls(cells, knots, ensemble.constants, ensemble.readout, config.seed, noise.draws or 1, noise.sample)

    @property
    def ramps(self) -> int:
        """For one network at one H."""
        return self.knots.size * self.draws

    def curves(self, number: int, network: Network, h_prior: Floats, h_sensor: Floats) -> Floats:
        """Placed reproductions, as pairs of H by cells by knots."""
        trials = Trials(np.repeat(self.cells, KNOTS), self.knots.ravel(), self.knots.ravel())
        how = self.draws, self.sample, self.readout
        reproductions = sweep(network, trials, self.seed, (number,), self.constants, h_prior, h_sensor, *how)
        return reproductions.reshape(-1, *self.knots.shape)
