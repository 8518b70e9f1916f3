"""A training run's networks on stimuli of the user's choosing."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from percept.errors import InputError
from percept.networks.ensemble import Ensemble
from percept.runner.runtime import jax_settings
from percept_models.sctrnn.dynamics import state_blocks
from percept_models.sctrnn.evaluation import evaluate, pooled_prediction
from percept_models.sctrnn.network import STEPS, Constants
from percept_models.sctrnn.regression import Trials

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
    if trials.empty or not np.isfinite(trials.stimulus).all():
        raise InputError("`stimulus` should hold one or more finite magnitudes.")
    trials = trials.merge(cells[["subject", "condition"]].reset_index(names="cell"), how="left")
    if len(unknown := trials[trials.cell.isna()]):
        raise InputError(
            f"The run has no subject {unknown.subject.iloc[0]} in condition {unknown.condition.iloc[0]}. "
            "Its cells are in `run.study.cells`."
        )
    return trials


@dataclass(frozen=True)
class Probe:
    ensemble: Ensemble
    numbers: list[int]
    """Of the networks to run."""
    trials: pd.DataFrame
    constants: Constants

    @classmethod
    def of(
        cls,
        ensemble: Ensemble,
        numbers: list[int],
        stimulus: ArrayLike,
        subject: ArrayLike,
        condition: ArrayLike | None,
        h_prior: float,
        h_sensor: float,
    ) -> Probe:
        legal = all(1e-12 <= h <= 1e12 or h == math.inf for h in (h_prior, h_sensor))
        if not legal or h_prior == h_sensor == math.inf:
            raise InputError("`h_prior` and `h_sensor` should lie between 1e-12 and 1e12; one of them may be inf.")
        trials = _trials(pd.DataFrame(ensemble.cells, columns=["subject", "condition"]), stimulus, subject, condition)
        return cls(ensemble, numbers, trials, ensemble.constants._replace(h_prior=h_prior, h_sensor=h_sensor))

    @property
    def placed(self) -> Trials:
        stimulus = self.trials.stimulus.to_numpy()
        return self.ensemble.placement.placed(Trials(self.trials.cell.to_numpy(), stimulus, stimulus))

    @jax_settings()
    def predict(self, draws: int, sample: bool, seed: int) -> pd.DataFrame:
        if not 1 <= draws <= 1000:
            raise InputError("`draws` should be from 1 to 1,000.")
        ensemble, trials = self.ensemble, self.placed
        scores = [
            evaluate(
                ensemble.networks[number], trials, seed, (number,), self.constants, draws, sample, ensemble.readout
            )
            for number in self.numbers
        ]
        reproduction, _, end_mean, end_variance = np.stack(scores, 1)
        mean, variance = pooled_prediction(end_mean, end_variance)
        return self.trials.drop(columns="cell").assign(
            reproduction=ensemble.placement.outward(trials.cell, reproduction.mean(0)),
            mean=ensemble.placement.outward(trials.cell, mean),
            sd=ensemble.placement.scale[trials.cell] * np.sqrt(variance),
        )

    @jax_settings()
    def states(self, sample: bool, seed: int) -> np.ndarray:
        shape = len(self.numbers), len(self.trials), STEPS, self.ensemble.model.units
        if 4 * math.prod(shape) > MOST_STATE_BYTES:
            raise InputError("The states would take more than 4 GB. Ask for one `network`, or for fewer stimuli.")
        states, (cell, stimulus, _) = np.empty(shape, np.float32), self.placed
        for own, number in zip(states, self.numbers, strict=True):
            random = np.random.default_rng([seed, number]) if sample else None
            for rows, block in state_blocks(self.ensemble.networks[number], cell, stimulus, self.constants, random):
                own[rows] = block
        return states
