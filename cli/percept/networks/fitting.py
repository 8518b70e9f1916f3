"""From a config to the model's trainer, for every experiment that trains networks."""

from dataclasses import dataclass
from typing import TypeVar

from percept.networks.settings import NetworkConfig
from percept_models.sctrnn.network import STEPS, Constants
from percept_models.sctrnn.ranges import Placement
from percept_models.sctrnn.regression import Trials
from percept_models.sctrnn.training import FAST, PAPER, State, Training, group_width

NetworkConfigT = TypeVar("NetworkConfigT", bound=NetworkConfig)


@dataclass(frozen=True)
class Trainer:
    """A task but for its `finish`, which says what becomes of the trained networks."""

    training: Training

    @property
    def chunks(self) -> int:
        return self.training.chunks

    def start(self) -> State:
        return self.training.start()

    def advance(self, state: State, chunk: int) -> State:
        return self.training.advance(state, chunk)


def trainings(
    config: NetworkConfig, trials: Trials, placement: Placement, prefix: tuple[int, ...] = ()
) -> list[Training]:
    """The config's networks, in groups that fill the device. Network n has the identity (*prefix, n)."""
    chosen = getattr(config, config.recipe).model_dump(exclude_none=True)
    recipe = {"fast": FAST, "paper": PAPER}[config.recipe]._replace(**chosen)
    placed, cells = placement.placed(trials), len(placement.range)
    constants = Constants(config.model.tau, placement.sensor_variance)
    identities, width = [(*prefix, number) for number in range(config.networks)], group_width()
    groups = (tuple(identities[first : first + width]) for first in range(0, config.networks, width))
    return [Training(placed, cells, config.seed, group, recipe, config.model.units, constants) for group in groups]


def with_resolved_recipe(config: NetworkConfigT, training: Training) -> NetworkConfigT:
    """Spells out the recipe's own values, so that the config repeats the run even if they change."""
    section = getattr(config, config.recipe)
    used = training.recipe._replace(steps=training.steps)._asdict()
    resolved = section.model_copy(update={name: used[name] for name in type(section).model_fields})
    return config.model_copy(update={config.recipe: resolved})


def training_bytes(training: Training) -> int:
    """The activations of a batch and their gradients, plus the trials and their evaluation."""
    trials = len(training.trials.cell)
    batch = min(training.recipe.batch or trials, 2048)
    return len(training.identities) * (4 * 4 * STEPS * training.units * batch + 100 * trials) + 50 * 2**20
