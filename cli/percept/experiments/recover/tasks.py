"""One task simulates and analyses some studies of one true H and size."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from percept.errors import InputError
from percept.experiments.recover.config import MOST_TRIALS_IN_A_STUDY, STUDIES, Config
from percept.experiments.recover.of_fit import tasks as of_fit
from percept.networks.run import TrainingRun
from percept.networks.sweeping import CellSweep, by_mean_index, placed_trials, resolved_noise
from percept.runner.contract import Arrays, Plan
from percept.runner.stored import load_run
from percept_models.sctrnn.curves import KNOTS
from percept_models.sctrnn.network import Network
from percept_models.sctrnn.recovery import Population, StudySize, simulate_studies
from percept_models.sctrnn.regression import Floats

VALUES_PER_BLOCK = 2_000_000
BLOCKS_PER_TASK = 16


@dataclass(frozen=True)
class Subjects:
    """The reference cells. All tasks in a process share one of these, so its networks are run once."""

    population: Population
    networks: dict[int, Network]
    sweep: CellSweep
    h: list[float]
    """The swept values, then any true H that is not among them."""

    @cached_property
    def curves(self) -> Floats:
        """The networks' mean, as people by `h` by knots."""
        h = np.array(self.h)
        each = (self.sweep.curves(number, network, h, np.ones_like(h)) for number, network in self.networks.items())
        return np.swapaxes(sum(each) / len(self.networks), 0, 1)


@dataclass(frozen=True)
class StudiesTask:
    subjects: Subjects
    swept: list[float]
    true_h: float
    size: StudySize
    seed: int
    replicates: range
    block: int
    """Studies that are drawn at once. A block is always drawn whole, so more studies leave the first unchanged."""
    chunks: int = 1

    def start(self) -> None:
        return None

    def advance(self, state: None, chunk: int) -> Arrays:
        columns = [self.subjects.h.index(h) for h in (*self.swept, min(self.true_h, 1 / self.true_h))]
        given = self.subjects.population, np.array(self.swept), self.subjects.curves[:, columns], self.true_h > 1
        identity, blocks = (
            [self.seed, *self.true_h.as_integer_ratio(), self.size.subjects or 0, self.size.trials or 0],
            [],
        )
        for first in self.replicates[:: self.block]:
            found = simulate_studies(*given, self.size, self.block, np.random.default_rng([*identity, first]))
            blocks.append([found.h, found.low, found.high, found.difference.p < 0.05])
        return dict(zip(("h", "low", "high", "differs"), np.hstack(blocks)[:, : len(self.replicates)], strict=True))

    def finish(self, state: Arrays) -> Arrays:
        return state


@dataclass(frozen=True)
class Inputs:
    training: TrainingRun
    reference: str
    population: Population
    tasks: list[StudiesTask]


def _check_size(config: Config, reference: str, population: Population) -> None:
    subjects = max(config.subjects or [len(population.counts)])
    if subjects < 2:
        raise InputError(
            f"The {reference} condition has one subject, which gives no interval. Set `subjects` to the size of "
            "the study that you plan."
        )
    if subjects * max(config.trials or [population.counts.mean()]) > MOST_TRIALS_IN_A_STUDY:
        raise InputError(f"`subjects` times `trials` is more than the limit of {MOST_TRIALS_IN_A_STUDY:,}.")


def _subjects(config: Config, training: TrainingRun, reference: str, paired: bool) -> Subjects:
    cells, (trials, knots) = training.study.cells, placed_trials(training)
    source = cells[(cells.condition == reference) & cells.comparable]
    if "group" in cells and not paired:  # Each simulated group is then as large and as varied as one real group.
        source = source[source.group == source.groupby("group").regression_index.mean().idxmin()]
    chosen = source.index.to_numpy()
    own = trials.take(np.isin(trials.cell, chosen))
    own = own._replace(cell=np.searchsorted(chosen, own.cell)).take(np.argsort(own.cell, kind="stable"))
    h = list(dict.fromkeys([*config.swept, *(min(each, 1 / each) for each in config.true_h)]))
    sweep = CellSweep.of(training, config, chosen, knots[chosen])
    return Subjects(Population.of(own, knots[chosen]), training.ensemble.networks, sweep, h)


def plan(config: Config) -> Plan[Config, Inputs | of_fit.Inputs]:
    if load_run(str(config.run), "train", "fit").kind == "fit":
        return of_fit.plan(config)
    if config.own_models:
        raise InputError("--model cannot affect this run: it is for the recovery of a fit, not of a training run.")
    studies = config.studies or STUDIES
    training = TrainingRun.load(str(config.run), "train")
    reference, cells = by_mean_index(training.indices, config.reference, "reference")[0], training.study.cells
    is_between_subjects = training.study.group is not None or (
        cells.condition.nunique() > 1 and cells.subject.is_unique
    )
    paired = not is_between_subjects if config.paired is None else config.paired
    subjects = _subjects(config, training, reference, paired)
    _check_size(config, reference, subjects.population)

    tasks = []
    for true_h, people, trials in product(config.true_h, config.subjects or [0], config.trials or [0]):
        drawn_cells = (people or len(subjects.population.counts)) * (1 if paired else 2)
        block = int(np.clip(VALUES_PER_BLOCK // (drawn_cells * (KNOTS * len(config.swept) + trials)), 1, 250))
        size, count = StudySize(people or None, trials or None, paired), block * BLOCKS_PER_TASK
        for first in range(0, studies, count):
            replicates = range(studies)[first : first + count]
            tasks.append(StudiesTask(subjects, config.swept, true_h, size, config.seed, replicates, block))
    resolved = {"run": training.path, "evaluation": resolved_noise(config), "paired": paired, "studies": studies}
    return Plan(
        config.model_copy(update=resolved),
        tasks,
        Inputs(training, reference, subjects.population, tasks),
        task_bytes=100 * 2**20,
        files=training.analysed_files,
        notices=[training.notice],
        unused=config.unused_settings() | {"models": "it is for a fit, and this is a training run"},
    )
