"""From a config to the model's trainer, for every experiment that trains networks."""

from typing import TypeVar

import pandas as pd

from percept.experiments.train.config import FitConfig
from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.network import STEPS, Constants
from percept_models.sctrnn.training import FAST, PAPER, Training, group_width

FitConfigT = TypeVar("FitConfigT", bound=FitConfig)


def scaled_trials(trials: pd.DataFrame, scale: float) -> Trials:
    """In single precision, so that the same study in other units gives the network the same numbers."""
    stimulus, response = ((trials[name] / scale).to_numpy("float32") for name in ("stimulus", "response"))
    return Trials(trials.cell.to_numpy("int32"), stimulus, response)


def trainings(config: FitConfig, trials: Trials, cells: int, prefix: tuple[int, ...] = ()) -> list[Training]:
    """The config's networks, in groups that fill the device. Network n has the identity (*prefix, n)."""
    chosen = getattr(config, config.recipe).model_dump(exclude_none=True)
    recipe = {"fast": FAST, "paper": PAPER}[config.recipe]._replace(**chosen)
    constants = Constants(config.model.tau, config.model.sensor_variance)
    identities, width = [(*prefix, number) for number in range(config.networks)], group_width()
    return [
        Training(
            trials,
            cells,
            config.seed,
            tuple(identities[first : first + width]),
            recipe,
            config.model.units,
            constants,
        )
        for first in range(0, config.networks, width)
    ]


def with_resolved_recipe(config: FitConfigT, training: Training) -> FitConfigT:
    """Spells out the recipe's own values, so that the config repeats the run even if they change."""
    section = getattr(config, config.recipe)
    used = training.recipe._replace(steps=training.steps)._asdict()
    resolved = section.model_copy(update={name: used[name] for name in type(section).model_fields})
    return config.model_copy(update={config.recipe: resolved})


def unused_recipe_notices(config: FitConfig) -> list[str]:
    other = "paper" if config.recipe == "fast" else "fast"
    is_set = bool(getattr(config, other).model_dump(exclude_none=True))
    return [f"The settings under `{other}` have no effect, because `recipe` is {config.recipe}."] * is_set


def training_bytes(training: Training) -> int:
    """The activations of a batch and their gradients, plus the trials and their evaluation."""
    trials = len(training.trials.cell)
    batch = min(training.recipe.batch or trials, 2048)
    return len(training.identities) * (4 * 4 * STEPS * training.units * batch + 100 * trials) + 50 * 2**20
