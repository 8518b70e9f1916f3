"""One task trains and evaluates a network; on a GPU, a group of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from percept.errors import InputError
from percept.experiments.train.config import Config
from percept.networks import format1
from percept.networks.ensemble import Ensemble, cell_labels, stack
from percept.networks.fitting import Trainer, training_bytes, trainings, with_resolved_recipe
from percept.networks.placement import placement_for, study_ranges, trial_arrays
from percept.networks.run import TrainingRun
from percept.networks.settings import Evaluation
from percept.paradigms.magnitude.source import study_for
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays, Plan
from percept.runner.stored import open_run
from percept_models.sctrnn.evaluation import Readout, evaluate
from percept_models.sctrnn.network import Constants, Network
from percept_models.sctrnn.regression import Trials
from percept_models.sctrnn.training import State

FIXED_BY_PRETRAINED = ("networks", "recipe", "scale", "model", "fast", "paper")


@dataclass(frozen=True)
class Inputs:
    study: Study
    ensemble: Ensemble
    """All but its networks."""


@dataclass(frozen=True)
class Scoring:
    trials: Trials
    seed: int
    constants: Constants
    settings: Evaluation
    readout: Readout

    @classmethod
    def of(cls, config: Config, inputs: Inputs) -> "Scoring":
        ensemble = inputs.ensemble
        placed = ensemble.placement.placed(trial_arrays(inputs.study.trials))
        return cls(placed, config.seed, ensemble.constants, config.evaluation, ensemble.readout)

    def __call__(self, numbers: Sequence[int], networks: Sequence[Network]) -> dict[str, np.ndarray]:
        how = self.settings.draws, self.settings.sample, self.readout
        scores = [
            evaluate(network, self.trials, self.seed, (number,), self.constants, *how)
            for number, network in zip(numbers, networks, strict=True)
        ]
        return stack(networks) | {
            "network": np.array(numbers),
            "reproduction": np.array([score.reproduction for score in scores], np.float32),
            "nll": np.array([score.nll.mean() for score in scores]),
        }


@dataclass(frozen=True)
class TrainTask(Trainer):
    score: Scoring

    def finish(self, state: State) -> Arrays:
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
        return {**state, "step": np.empty((1, 0), int), "loss": np.empty((1, 0)), "diverged": np.array([False])}


def plan(config: Config) -> Plan[Config, Inputs]:
    repeated = open_run(config.repeats) if config.repeats else None
    repeats_format1 = repeated is not None and repeated.format == 1
    if repeats_format1 and isinstance(repeated, TrainingRun) and repeated.status == "complete":
        format1.checked_study(repeated, repeated.ensemble.cells)
    study = study_for(config.data, config.repeats)
    if config.pretrained:
        return _plan_pretrained(config, study, config.pretrained)
    if repeats_format1 and config.scale is None:
        config = config.model_copy(update={"scale": format1.scale_of(study.trials)})
    trials = trial_arrays(study.trials)
    placement = placement_for(trials, study_ranges(study, config), config)
    readout = config.readout or ("trained" if config.recipe == "fast" else "paper")
    inputs = Inputs(study, Ensemble({}, cell_labels(study.cells), placement, config.model, config.recipe, readout))
    groups, score = trainings(config, trials, placement), Scoring.of(config, inputs)
    return Plan(
        with_resolved_recipe(config, groups[0]).model_copy(update={"readout": readout}),
        [TrainTask(group, score) for group in groups],
        inputs,
        training_bytes(groups[0]),
        study.files,
        study.notices,
        unused=config.unused_settings(),
    )


def _plan_pretrained(config: Config, study: Study, path: Path) -> Plan[Config, Inputs]:
    if config.repeats and not path.exists():
        path = config.repeats / "networks.npz"
    stored = Ensemble.read(path)
    if stored.cells != cell_labels(study.cells):
        raise InputError(f"The networks in {path} were trained on other subjects or conditions than the data's.")
    inputs = Inputs(study, replace(stored, networks={}, readout=config.readout or stored.readout))
    score, defaults = Scoring.of(config, inputs), Config()
    resolved = config.model_copy(
        update={
            "networks": len(stored.networks),
            "recipe": "fast" if stored.recipe == "fast" else "paper",
            "scale": None if stored.placement.origin.any() else float(stored.placement.scale[0]),
            "model": stored.model,
            "fast": defaults.fast,
            "paper": defaults.paper,
            "readout": inputs.ensemble.readout,
        }
    )
    overruled = [key for key in FIXED_BY_PRETRAINED if getattr(config, key) != getattr(resolved, key)]
    return Plan(
        resolved,
        [PretrainedTask(number, network, score) for number, network in stored.networks.items()],
        inputs,
        100 * len(study.trials),
        [*study.files, path],
        [*study.notices, f"Nothing is trained: `pretrained` names the networks in {path.name}."],
        unused=resolved.unused_settings() | dict.fromkeys(overruled, "`pretrained` networks are not trained again"),
    )
