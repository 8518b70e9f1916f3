"""One task scores an observer on some cells, or trains networks without one fold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from percept.errors import InputError
from percept.experiments.crossval.config import Config
from percept.experiments.crossval.summary import NETWORKS
from percept.fitted.cells import cell_trials, named_cells, trial_rows
from percept.fitted.choosing import choose
from percept.fitted.entrants import Entrant, ShortTask, entrants_of, shared_out
from percept.fitted.lineup import Lineup
from percept.fitted.wording import lineup_notices
from percept.networks.settings import NetworkConfig
from percept.paradigms.magnitude.source import study_for
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays, Plan
from percept_models.fitting.folds import NO_FOLD, deal_responses
from percept_models.observers import Trials

if TYPE_CHECKING:
    from percept.networks.held_out import HeldOutNetworks

FEWEST_TRAINING_TRIALS = 3
COST_OF_A_FOLD = 0.1
"""As a share of a thorough fit's."""


@dataclass(frozen=True)
class ScoreTask(ShortTask):
    entrant: Entrant
    rows: np.ndarray
    """Those of the study's trials that it predicts."""
    cells: Sequence[Trials]
    folds: Sequence[np.ndarray]

    def finish(self, state: tuple[()]) -> Arrays:
        with self.entrant.fitter() as fitter:
            log_likelihood, mean, _ = map(np.concatenate, zip(*fitter.held_out(self.cells, self.folds), strict=True))
        return {"log_likelihood": log_likelihood, "mean": mean}


@dataclass(frozen=True)
class Inputs:
    study: Study
    fold: np.ndarray
    """Each trial's."""
    lineup: Lineup
    networks: HeldOutNetworks[Config] | None
    """Their tasks come first."""
    observers: Sequence[ScoreTask]
    cautions: Sequence[str]


def _dealt(study: Study, folds: int) -> tuple[np.ndarray, list[str]]:
    """Each trial's fold, and a caution about any cell that has none because it is too small."""
    trials, cells = study.trials, study.cells
    fold, lacking = deal_responses(trials.cell, np.ones(len(trials)), folds), np.zeros(len(cells), bool)
    for number in np.unique(fold):
        kept = trials.stimulus.where(fold != number).groupby(trials.cell).agg(["count", "min", "max"])
        lacking |= ((kept["count"] < FEWEST_TRAINING_TRIALS) | (kept["min"] == kept["max"])).to_numpy()
    rule = f"with a fold held out, {FEWEST_TRAINING_TRIALS} trials and two different stimuli must remain"
    if len(needed := cells[lacking & cells.comparable]):
        first = needed.iloc[0]
        others = f" (as do {len(needed) - 1} more cells)" if len(needed) > 1 else ""
        raise InputError(
            f"Subject {first.subject} in condition {first.condition} has too few trials for cross-validation{others}: "
            f"it has {first.trials}, and {rule}. Raise `folds`, or leave the cell out with `data.keep`."
        )
    if not cells.comparable.any():
        raise InputError(f"Every cell has too few trials to compare models: the largest has {cells.trials.max()}.")
    cautions = [f"Not scored, with too few trials ({rule}): {named_cells(cells[lacking])}."] if lacking.any() else []
    return np.where(lacking[trials.cell], NO_FOLD, fold), cautions


def plan(config: Config) -> Plan[Config, Inputs]:
    study = study_for(config.data, config.repeats)
    fold, cautions = _dealt(study, config.folds)
    scored = [pair for pair in zip(cell_trials(study), trial_rows(study), strict=True) if fold[pair[1][0]] != NO_FOLD]
    cells, rows = zip(*scored, strict=True)
    names, lineup = choose(config, study, cells, others=[NETWORKS, "mean"])
    config = config.model_copy(update={"models": names})

    def task(entrant: Entrant, some: list[int]) -> ScoreTask:
        own = [rows[place] for place in some]
        return ScoreTask(entrant, np.concatenate(own), [cells[place] for place in some], [fold[each] for each in own])

    observers = shared_out(entrants_of(lineup, config.own_models), cells, task, COST_OF_A_FOLD * config.folds)
    networks, task_bytes = None, [each.entrant.task_bytes for each in observers]
    unused = dict.fromkeys(NetworkConfig.model_fields.keys() - {"data"}, "`models` leaves out sctrnn")
    if NETWORKS in names:
        from percept.networks.held_out import held_out_networks  # With Optax, which observers do not need.

        networks = held_out_networks(config, study, fold)
        config, unused = networks.config, config.unused_settings()
        task_bytes.append(networks.task_bytes)
    return Plan(
        config,
        [*(networks.tasks if networks else ()), *observers],
        Inputs(study, fold, lineup, networks, observers, cautions),
        max(task_bytes),
        study.files,
        [*study.notices, *cautions, *lineup_notices(lineup)],
        unused=unused,
    )
