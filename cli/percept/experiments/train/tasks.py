"""One task trains and evaluates a network; on a GPU, a group of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from percept.errors import InputError
from percept.experiments.train.config import Config, Evaluation, Model
from percept.networks.ensemble import Ensemble, cell_labels, stack
from percept.networks.fitting import (
    scaled_trials,
    training_bytes,
    trainings,
    unused_recipe_notices,
    with_resolved_recipe,
)
from percept.paradigms.magnitude.source import scale_for, study_for
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays, Plan
from percept_models.sctrnn.evaluation import Trials, evaluate
from percept_models.sctrnn.network import Constants, Network
from percept_models.sctrnn.training import Training


@dataclass(frozen=True)
class Inputs:
    study: Study
    scale: float
    constants: Constants
    recipe: str


@dataclass(frozen=True)
class Scoring:
    trials: Trials
    seed: int
    constants: Constants
    settings: Evaluation

    def __call__(self, numbers: Sequence[int], networks: Sequence[Network]) -> dict[str, np.ndarray]:
        draws, sample = self.settings.draws, self.settings.sample
        scores = [
            evaluate(network, self.trials, self.seed, (number,), self.constants, draws, sample)
            for number, network in zip(numbers, networks, strict=True)
        ]
        return stack(networks) | {
            "network": np.array(numbers),
            "reproduction": np.array([score.reproduction for score in scores], np.float32),
            "nll": np.array([score.nll.mean() for score in scores]),
        }


@dataclass(frozen=True)
class Trainer:
    """A task but for its `finish`, which says what becomes of the trained networks."""

    training: Training

    @property
    def chunks(self) -> int:
        return self.training.chunks

    def start(self) -> Any:
        return self.training.start()

    def advance(self, state: Any, chunk: int) -> Any:
        return self.training.advance(state, chunk)


@dataclass(frozen=True)
class TrainTask(Trainer):
    score: Scoring

    def finish(self, state: Any) -> Arrays:
        networks, step, loss, diverged = zip(*self.training.finish(state), strict=True)
        scored = self.score([number for (number,) in self.training.identities], networks)
        return scored | {"step": np.array(step), "loss": np.array(loss), "diverged": np.array(diverged)}


@dataclass(frozen=True)
class PretrainedTask:
    number: int
    network: Network
    score: Scoring
    chunks: int = 1

    def start(self) -> None:
        return None

    def advance(self, state: None, chunk: int) -> Arrays:
        return self.score([self.number], [self.network])

    def finish(self, state: Arrays) -> Arrays:
        return {
            **state,
            "step": np.empty((1, 0), int),
            "loss": np.empty((1, 0)),
            "diverged": np.array([False]),
        }


def plan(config: Config) -> Plan[Config, Inputs]:
    study = study_for(config)
    if config.pretrained:
        return _plan_pretrained(config, study, config.pretrained)
    scale = scale_for(study.trials, config.scale)
    groups = trainings(config, scaled_trials(study.trials, scale), len(study.cells))
    score = Scoring(groups[0].trials, config.seed, groups[0].constants, config.evaluation)
    return Plan(
        with_resolved_recipe(config, groups[0]),
        [TrainTask(group, score) for group in groups],
        Inputs(study, scale, score.constants, config.recipe),
        training_bytes(groups[0]),
        study.files,
        [*study.notices, *unused_recipe_notices(config)],
    )


def _plan_pretrained(config: Config, study: Study, path: Path) -> Plan[Config, Inputs]:
    if config.repeats and not path.exists():
        path = config.repeats / "networks.npz"
    ensemble = Ensemble.read(path)
    if ensemble.cells != cell_labels(study.cells):
        raise InputError(f"The networks in {path} were trained on other subjects or conditions than the data's.")
    constants = ensemble.constants
    model = Model(units=ensemble.units, tau=constants.tau, sensor_variance=constants.sensor_variance)
    score = Scoring(scaled_trials(study.trials, ensemble.scale), config.seed, constants, config.evaluation)
    resolved = {"networks": len(ensemble.networks), "scale": ensemble.scale, "model": model}
    return Plan(
        config.model_copy(update=resolved | {"recipe": "fast" if ensemble.recipe == "fast" else "paper"}),
        [PretrainedTask(number, network, score) for number, network in ensemble.networks.items()],
        Inputs(study, ensemble.scale, constants, ensemble.recipe),
        100 * len(study.trials),
        [*study.files, path],
        [
            *study.notices,
            f"Nothing is trained: `pretrained` names the networks in {path.name}, and fixes their settings.",
        ],
    )
