"""One task trains a network without one fold, and predicts that fold's trials."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from percept.errors import InputError
from percept.experiments.crossval.config import Config
from percept.experiments.train.config import Evaluation
from percept.experiments.train.tasks import Trainer
from percept.networks.ensemble import stack
from percept.networks.fitting import (
    scaled_trials,
    training_bytes,
    trainings,
    unused_recipe_notices,
    with_resolved_recipe,
)
from percept.paradigms.magnitude.source import SCALE_CAP, scale_for, study_for
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays, Plan
from percept_models.sctrnn.baselines import assign_folds
from percept_models.sctrnn.evaluation import Trials, evaluate

FEWEST_TRAINING_TRIALS = 3


@dataclass(frozen=True)
class Inputs:
    study: Study
    fold: np.ndarray
    """Each trial's."""
    scales: dict[int, float]
    """By fold."""


@dataclass(frozen=True)
class FoldTask(Trainer):
    held_out: Trials
    """Its responses are blank, so that nothing in a task can depend on them."""
    evaluation: Evaluation

    def finish(self, state: Any) -> Arrays:
        training, noise = self.training, (self.evaluation.draws, self.evaluation.sample)
        fits = training.finish(state)
        scores = [
            evaluate(fit.network, self.held_out, training.seed, identity, training.constants, *noise)
            for fit, identity in zip(fits, training.identities, strict=True)
        ]
        fold, number = np.array(training.identities).T
        _, _, end_mean, end_variance = np.stack(scores, 1)
        return stack([fit.network for fit in fits]) | {
            "fold": fold,
            "network": number,
            "diverged": np.array([fit.diverged for fit in fits]) | ~np.isfinite(end_mean + end_variance).all(1),
            "end_mean": end_mean,
            "end_variance": end_variance,
        }


def _check_cells(study: Study, kept: np.ndarray) -> None:
    stimuli = study.trials.stimulus.where(kept).groupby(study.trials.cell).agg(["count", "min", "max"])
    lacking = study.cells[((stimuli["count"] < FEWEST_TRAINING_TRIALS) | (stimuli["min"] == stimuli["max"])).to_numpy()]
    if len(lacking):
        first = lacking.iloc[0]
        others = f" (as do {len(lacking) - 1} more cells)" * (len(lacking) > 1)
        remedy = "Raise `folds`, or leave" if first.trials > FEWEST_TRAINING_TRIALS else "Leave"
        raise InputError(
            f"Subject {first.subject} in condition {first.condition} has too few trials for cross-validation{others}: "
            f"with a fold of its {first.trials} held out, {FEWEST_TRAINING_TRIALS} trials and two different stimuli "
            f"must remain. {remedy} the cell out with `data.keep`."
        )


def plan(config: Config) -> Plan[Config, Inputs]:
    study = study_for(config)
    trials, random = study.trials, np.random.default_rng(config.seed)
    fold = assign_folds(trials.cell.to_numpy(), trials.stimulus.to_numpy(), config.folds, random)
    # All folds train for as long. A fold's own scale would let other folds' held-out responses decide how long.
    widest_scale = config.scale or SCALE_CAP * trials.stimulus.max()
    config = with_resolved_recipe(config, trainings(config, scaled_trials(trials, widest_scale), len(study.cells))[0])
    tasks, scales = [], {}
    for number in np.unique(fold).tolist():
        kept = fold != number
        _check_cells(study, kept)
        scales[number] = scale = scale_for(trials[kept], config.scale)
        groups = trainings(config, scaled_trials(trials[kept], scale), len(study.cells), prefix=(number,))
        held_out = scaled_trials(trials[~kept].assign(response=0.0), scale)
        tasks += [FoldTask(group, held_out, config.evaluation) for group in groups]
    inputs = Inputs(study, fold, scales)
    return Plan(
        config,
        tasks,
        inputs,
        training_bytes(tasks[0].training),
        study.files,
        [*study.notices, *unused_recipe_notices(config)],
    )
