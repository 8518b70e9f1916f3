"""One task fits one model to some cells."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.fit.config import Config
from percept.fitted.cells import cell_trials, named_cells
from percept.fitted.choosing import choose
from percept.fitted.entrants import Entrant, ShortTask, entrants_of, shared_out
from percept.fitted.lineup import FEWEST_RESPONSES, Lineup
from percept.fitted.wording import lineup_notices
from percept.paradigms.magnitude.source import study_for
from percept.paradigms.magnitude.study import Study, study_from_trials
from percept.paradigms.magnitude.summary import SYNTHETIC, SYNTHETIC_NAME, Provenance
from percept.runner.contract import Arrays, Plan
from percept_models.observers import Trials, synthetic


@dataclass(frozen=True)
class FitTask(ShortTask):
    entrant: Entrant
    numbers: Sequence[int]
    cells: Sequence[Trials]

    def finish(self, state: tuple[()]) -> Arrays:
        with self.entrant.fitter() as fitter:
            fits = fitter.fit(self.cells)
            _, mean, sd = map(np.concatenate, zip(*fitter.predict(fits.values, self.cells), strict=True))
        return fits._asdict() | {"mean": mean, "sd": sd}


@dataclass(frozen=True)
class Inputs:
    study: Study
    cells: Sequence[Trials]
    lineup: Lineup
    tasks: Sequence[FitTask]
    cautions: Sequence[str]


def _synthetic_study(seed: int) -> Study:
    trials = pd.DataFrame(synthetic.synthetic_study(seed))
    trials["sequence"] = trials.groupby(["subject", "condition"], sort=False).ngroup()
    provenance = Provenance(name=SYNTHETIC_NAME, synthetic=True, unit="s", ordered=True)
    participants = trials.groupby("subject")[["group"]].first()
    return replace(study_from_trials(trials, provenance, participants), remarks=[SYNTHETIC])


def _size_cautions(study: Study) -> list[str]:
    small = study.cells[study.cells.trials < FEWEST_RESPONSES]
    reason = f"a fit needs {FEWEST_RESPONSES} responses in a cell"
    if not study.cells.comparable.drop(small.index).any():
        raise InputError(
            f"Every cell has too few trials: {reason}, and the largest has {study.cells.trials.max()} "
            f"({named_cells(study.cells.nlargest(1, 'trials'))}). Check `data.columns.condition`."
        )
    return [f"Not fitted, with too few trials ({reason}): {named_cells(small)}."] if len(small) else []


def plan(config: Config) -> Plan[Config, Inputs]:
    study = study_for(config.data, config.repeats, partial(_synthetic_study, config.seed))
    cells, cautions = cell_trials(study), _size_cautions(study)
    fitted = np.flatnonzero(study.cells.trials >= FEWEST_RESPONSES)
    large = [cells[number] for number in fitted]
    names, lineup = choose(config, study, large)

    def task(entrant: Entrant, some: list[int]) -> FitTask:
        return FitTask(entrant, fitted[some].tolist(), [large[place] for place in some])

    tasks = shared_out(entrants_of(lineup, config.own_models), large, task)
    return Plan(
        config.model_copy(update={"models": names}),
        tasks,
        Inputs(study, cells, lineup, tasks, cautions),
        max(each.entrant.task_bytes for each in tasks),
        study.files,
        [*study.notices, *cautions, *lineup_notices(lineup)],
        unused={"seed": "fitting your own data draws no random numbers"} if config.data.path else {},
    )
