"""A training run's networks on stimuli of the user's choosing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from percept.errors import InputError
from percept.networks.fitting import scaled_trials
from percept.runner.runtime import configure_jax
from percept_models.sctrnn.dynamics import state_blocks
from percept_models.sctrnn.evaluation import evaluate
from percept_models.sctrnn.network import STEPS, Constants, Network
from percept_models.sctrnn.prediction import pooled_prediction

if TYPE_CHECKING:
    from percept.experiments.train.stored import StoredRun

MOST_STATE_BYTES = 4 * 2**30


def _trials(cells: pd.DataFrame, stimulus: ArrayLike, subject: ArrayLike, condition: ArrayLike | None) -> pd.DataFrame:
    conditions = list(cells.condition.unique())
    if condition is None and len(conditions) > 1:
        raise InputError(f"Name a `condition`: the run has {', '.join(conditions[:20])}.")
    try:
        labels = np.asarray(subject, str), np.asarray(conditions[0] if condition is None else condition, str)
        columns = np.broadcast_arrays(*labels, np.atleast_1d(np.asarray(stimulus, float)))
        trials = pd.DataFrame(dict(zip(("subject", "condition", "stimulus"), columns, strict=True)))
    except (TypeError, ValueError):
        raise InputError(
            "`stimulus` should be numbers, and it, `subject` and `condition` single values or lists of one length."
        ) from None
    if trials.empty or not (np.isfinite(trials.stimulus) & (trials.stimulus >= 0)).all():
        raise InputError("`stimulus` should hold one or more finite magnitudes, none of them negative.")
    trials = trials.merge(cells[["subject", "condition"]].reset_index(names="cell"), how="left")
    if len(unknown := trials[trials.cell.isna()]):
        raise InputError(
            f"The run has no subject {unknown.subject.iloc[0]} in condition {unknown.condition.iloc[0]}. "
            "Its cells are in `run.study.cells`."
        )
    return trials


@dataclass(frozen=True)
class Probe:
    trials: pd.DataFrame
    networks: dict[int, Network]
    constants: Constants
    scale: float

    @classmethod
    def of(
        cls,
        run: StoredRun,
        stimulus: ArrayLike,
        subject: ArrayLike,
        condition: ArrayLike | None,
        h_prior: float,
        h_sensor: float,
        network: int | None,
    ) -> Probe:
        legal = all(1e-12 <= h <= 1e12 or h == math.inf for h in (h_prior, h_sensor))
        if not legal or h_prior == h_sensor == math.inf:
            raise InputError("`h_prior` and `h_sensor` should lie between 1e-12 and 1e12; one of them may be inf.")
        configure_jax()
        ensemble = run.ensemble
        return cls(
            _trials(pd.DataFrame(ensemble.cells, columns=["subject", "condition"]), stimulus, subject, condition),
            {number: ensemble.networks[number] for number in run.network_numbers(network)},
            ensemble.constants._replace(h_prior=float(h_prior), h_sensor=float(h_sensor)),
            ensemble.scale,
        )

    def predict(self, draws: int, sample: bool, seed: int) -> pd.DataFrame:
        if not 1 <= draws <= 1000:
            raise InputError("`draws` should be from 1 to 1,000.")
        trials = scaled_trials(self.trials.assign(response=0.0), self.scale)
        scores = [
            evaluate(network, trials, seed, (number,), self.constants, draws, sample)
            for number, network in self.networks.items()
        ]
        reproduction, _, end_mean, end_variance = np.stack(scores, 1)
        mean, variance = pooled_prediction(end_mean, end_variance, self.scale)
        predicted = {"reproduction": self.scale * reproduction.mean(0), "mean": mean, "sd": np.sqrt(variance)}
        return self.trials.drop(columns="cell").assign(**predicted)

    def states(self, sample: bool, seed: int) -> np.ndarray:
        shape = len(self.networks), len(self.trials), STEPS, len(next(iter(self.networks.values())).bias)
        if 4 * math.prod(shape) > MOST_STATE_BYTES:
            raise InputError("The states would take more than 4 GB. Ask for one `network`, or for fewer stimuli.")
        states = np.empty(shape, np.float32)
        cell, stimulus = self.trials.cell.to_numpy(), self.trials.stimulus.to_numpy() / self.scale
        for own, (number, network) in zip(states, self.networks.items(), strict=True):
            random = np.random.default_rng([seed, number]) if sample else None
            for rows, block in state_blocks(network, cell, stimulus, self.constants, random):
                own[rows] = block
        return states
