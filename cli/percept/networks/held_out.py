"""Networks that are trained without one fold, and predict that fold's responses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic

import numpy as np

from percept.errors import RunError
from percept.networks.ensemble import stack
from percept.networks.fitting import NetworkConfigT, Trainer, training_bytes, trainings, with_resolved_recipe
from percept.networks.placement import placement_for, study_ranges, trial_arrays
from percept.networks.settings import Evaluation
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays
from percept_models.sctrnn.evaluation import evaluate, pooled_prediction
from percept_models.sctrnn.network import Network
from percept_models.sctrnn.ranges import Placement
from percept_models.sctrnn.regression import Floats, Trials
from percept_models.sctrnn.training import State


@dataclass(frozen=True)
class FoldTask(Trainer):
    held_out: Trials
    """Its responses are its stimuli, so that nothing in a task can depend on the real ones."""
    evaluation: Evaluation

    def finish(self, state: State) -> Arrays:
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


def _sound(results: Sequence[Arrays], name: str) -> np.ndarray:
    return np.concatenate([result[name][~result["diverged"]] for result in results])


@dataclass(frozen=True)
class HeldOutNetworks(Generic[NetworkConfigT]):
    """The methods take the results of `tasks`, in order."""

    config: NetworkConfigT
    """With the recipe's own values spelled out."""
    tasks: list[FoldTask]
    study: Study
    fold: np.ndarray
    placements: dict[int, Placement]
    """By fold."""

    @property
    def task_bytes(self) -> int:
        return training_bytes(self.tasks[0].training)

    def predictions(self, results: Sequence[Arrays]) -> tuple[Floats, Floats]:
        """The mean and variance of each trial's Gaussian, in the data's units. NaN for a trial in no fold."""
        mean, variance = np.full((2, len(self.fold)), np.nan)
        for number, placement in self.placements.items():
            own, rows = [result for result in results if result["fold"][0] == number], self.fold == number
            if not len(_sound(own, "network")):
                raise RunError(f"Every network of fold {number} diverged. Try a lower `{self.config.recipe}.rate`.")
            placed_mean, placed_variance = pooled_prediction(_sound(own, "end_mean"), _sound(own, "end_variance"))
            cell = self.study.trials.cell.to_numpy()[rows]
            mean[rows] = placement.outward(cell, placed_mean)
            variance[rows] = placement.scale[cell] ** 2 * placed_variance
        return mean, variance

    def diverged(self, results: Sequence[Arrays]) -> int:
        return sum(int(result["diverged"].sum()) for result in results)

    def arrays(self, results: Sequence[Arrays]) -> Arrays:
        """For networks.npz. Each network has its own placement of each cell."""
        networks = {name: _sound(results, name) for name in ("fold", "network", *Network._fields)}
        placements = zip(*(self.placements[fold] for fold in networks["fold"]), strict=True)
        labels = {name: self.study.cells[name].to_numpy(str) for name in ("subject", "condition")}
        return networks | dict(zip(Placement._fields, map(np.stack, placements), strict=True)) | labels


def held_out_networks(config: NetworkConfigT, study: Study, fold: np.ndarray) -> HeldOutNetworks[NetworkConfigT]:
    """`fold` numbers each of `study.trials` from 0. A trial with -1 is always trained on."""
    trials, ranges = trial_arrays(study.trials), study_ranges(study, config)
    blind = trials._replace(response=trials.stimulus)
    # All folds train for as long, and no response has a say in how long.
    config = with_resolved_recipe(config, trainings(config, blind, placement_for(blind, ranges, config))[0])
    tasks, placements = [], {}
    for number in np.unique(fold[fold >= 0]).tolist():
        kept = fold != number
        masked = trials._replace(response=np.where(kept, trials.response, np.nan))
        placements[number] = placement = placement_for(masked, ranges, config)
        groups = trainings(config, trials.take(kept), placement, prefix=(number,))
        tasks += [FoldTask(group, placement.placed(blind.take(~kept)), config.evaluation) for group in groups]
    return HeldOutNetworks(config, tasks, study, fold, placements)
