"""One task simulates some cells from one model's fits, and fits every model to them."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.recover.config import MOST_TRIALS_IN_A_STUDY, Config
from percept.fitted.cells import cell_trials
from percept.fitted.entrants import Entrant, ShortTask, shared_out
from percept.fitted.lineup import FEWEST_RESPONSES
from percept.fitted.stored import FitRun
from percept.fitted.wording import lineup_notices
from percept.runner.contract import Arrays, Plan
from percept.runner.directory import shown
from percept_models.observers import Trials

CELLS_BY_DEFAULT, MOST_DEFAULT_STUDIES = 200, 20
MOST_CELLS = 200_000
COST_OF_A_RIVAL = 0.1
"""As a share of a thorough fit's."""
FOR_NETWORKS = ("true_h", "h_prior", "reference", "paired", "evaluation")


@dataclass(frozen=True)
class RefitTask(ShortTask):
    truth: Entrant
    rivals: Sequence[Entrant]
    """All models, the true one included."""
    values: np.ndarray
    cells: Sequence[Trials]
    keys: Sequence[Sequence[int]]
    """Of each cell's random numbers."""

    def finish(self, state: tuple[()]) -> Arrays:
        with self.truth.fitter() as fitter:
            simulated = fitter.simulate(self.values, self.cells, [np.random.default_rng(key) for key in self.keys])
            refit = fitter.fit(simulated)
        scores = []
        for rival in self.rivals:  # The true model gets no more starts than its rivals here.
            with rival.fitter() as fitter:
                scores.append(fitter.fit(simulated, thorough=False).log_likelihood - len(rival.entry.free))
        return refit._asdict() | {"aic_scores": np.column_stack(scores)}


@dataclass(frozen=True)
class Inputs:
    fit: FitRun
    tasks: Sequence[RefitTask]
    labels: Sequence[pd.DataFrame]
    """For each task: a row for each of its cells."""


def resized(trials: Trials, responses: int) -> Trials:
    """The cell's own sequences, repeated or cut short. Drawing stimuli anew would lose a random walk."""
    rows = np.tile(np.arange(len(trials.stimulus)), ceil(responses / trials.scored.sum()))
    rows = rows[: np.flatnonzero(trials.scored[rows])[responses - 1] + 1]
    return Trials(trials.stimulus[rows], trials.response[rows], trials.first[rows], trials.own[rows])


def _people(cells: pd.DataFrame, subjects: int, config: Config) -> Iterator[pd.DataFrame]:
    """Each study's cells. `person` numbers the simulated subjects, and `cell` is the one that each is made from."""
    members = list(cells.groupby("subject", sort=False).groups.values())
    for replicate in range(config.studies or 0):
        random = np.random.default_rng([config.seed, subjects, replicate])
        drawn = [members[each] for each in random.integers(len(members), size=subjects)] if subjects else members
        person = np.repeat(np.arange(len(drawn)), [len(own) for own in drawn])
        yield cells.loc[np.concatenate(drawn)].reset_index(names="cell").assign(replicate=replicate, person=person)


def _checked_size(config: Config, cells: pd.DataFrame, models: int) -> Config:
    """With the number of studies decided."""
    people = cells.subject.nunique()
    in_a_study = [ceil(subjects * len(cells) / people) for subjects in config.subjects or [people]]
    studies = config.studies or min(ceil(CELLS_BY_DEFAULT / min(in_a_study)), MOST_DEFAULT_STUDIES)
    if min(config.trials or [FEWEST_RESPONSES]) < FEWEST_RESPONSES:
        raise InputError(f"`trials` is too few: a fit needs {FEWEST_RESPONSES} responses in a cell.")
    if max(in_a_study) * max(config.trials or [0]) > MOST_TRIALS_IN_A_STUDY:
        raise InputError(f"A study's cells times `trials` is more than the limit of {MOST_TRIALS_IN_A_STUDY:,}.")
    if studies * sum(in_a_study) * len(config.trials or [0]) * models > MOST_CELLS:
        raise InputError(
            f"That would simulate more than the limit of {MOST_CELLS:,} cells. Lower `studies`, or name fewer `models`."
        )
    return config.model_copy(update={"studies": studies})


def plan(config: Config) -> Plan[Config, Inputs]:
    fit = FitRun.load(str(config.run), "fit")
    study, lineup = fit.study, fit.fit_summary.lineup
    names = config.models or lineup.names
    entrants, values = fit.entrants(names, config.own_models, "--model"), {name: fit.values(name) for name in names}
    if (own := [model.name for model in config.own_models]) and not set(own) & set(names):
        raise InputError(f"Your model {own[0]} is not among those to recover. Run `percept fit --model` with it first.")
    usable = study.cells.comparable & ~np.isnan(np.hstack(list(values.values()))).any(1)
    cells, designs = study.cells.loc[usable, ["subject", "condition", "trials"]], cell_trials(study)
    config = _checked_size(config, cells, len(names)).model_copy(update={"run": fit.path, "models": names})

    tasks, labels = [], []
    for subjects, trials in product(config.subjects or [0], config.trials or [0]):
        sized = {cell: resized(designs[cell], trials) if trials else designs[cell] for cell in cells.index}
        if any(np.ptp(each.stimulus[each.scored]) == 0 for each in sized.values()):
            raise InputError(f"`trials` is too few: the first {trials} trials of a cell all have the same stimulus.")
        rows = pd.concat(_people(cells, subjects, config), ignore_index=True)
        size = {"subjects": subjects or cells.subject.nunique(), "trials": trials or round(cells.trials.mean())}
        rows = rows.assign(responses=trials or rows.trials, **size)
        rivals, shown_cells = [each.sized_for(list(sized.values())) for each in entrants], [sized[c] for c in rows.cell]
        for truth in rivals:
            repeats = 1 + COST_OF_A_RIVAL * sum(each.cost(each.longest) for each in rivals) / truth.cost(truth.longest)
            key = [config.seed, zlib.crc32(truth.name.encode()), subjects, trials]
            for some in shared_out([truth], shown_cells, lambda _, places: places, repeats):
                part = rows.iloc[some]
                keys = [[*key, *each] for each in part[["replicate", "person", "cell"]].to_numpy().tolist()]
                tasks.append(
                    RefitTask(truth, rivals, values[truth.name][part.cell], [sized[c] for c in part.cell], keys)
                )
                labels.append(part.assign(true_model=truth.name))
    return Plan(
        config,
        tasks,
        Inputs(fit, tasks, labels),
        max(rival.task_bytes for task in tasks for rival in task.rivals),
        [*study.files, fit.file("tables/parameters.csv")],
        [f"Using the fit {shown(fit.path)}, of {study.provenance.name}.", *lineup_notices(lineup)],
        unused=dict.fromkeys(FOR_NETWORKS, "it is for a training run, and this is a fit"),
    )
