"""Predictions and simulations from stored fits."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from percept.data.wording import listed
from percept.errors import InputError
from percept.fitted.cells import cell_trials, trial_rows
from percept.fitted.entrants import Entrant
from percept.paradigms.magnitude.study import CELL, Study
from percept.runner.runtime import jax_settings
from percept_models.observers import Fitter, Trials

Fits = Sequence[tuple[Entrant, np.ndarray]]
"""Each model, with a row of values for every cell of the study."""


class Question(NamedTuple):
    fits: Fits
    numbers: list[int]
    """Of the cells that are asked about."""
    cells: list[Trials]
    rows: pd.DataFrame
    """One for each scored trial of `cells`. Its index gives the order in which to return them."""


def _matching(cells: pd.DataFrame, subject: object, condition: object) -> list[int]:
    for role, label in zip(CELL, (subject, condition), strict=True):
        if label is not None:
            if not (cells[role] == str(label)).any():
                raise InputError(f"The fit has no {role} {str(label)!r} here. It has {listed(cells[role].unique())}.")
            cells = cells[cells[role] == str(label)]
    return cells.index.tolist()


def _followed_by(trials: Trials, stimulus: np.ndarray) -> Trials:
    """The cell's own stimuli still give its mean and its range."""
    new = Trials.of(stimulus, stimulus)
    return Trials(
        np.r_[trials.stimulus, stimulus],
        np.r_[np.full(len(trials.stimulus), np.nan), new.response],
        np.r_[trials.first, new.first],
        np.r_[trials.own, ~new.own],
    )


def _stimuli(given: ArrayLike, signed: bool) -> np.ndarray:
    try:
        stimulus = Trials.of(np.atleast_1d(given)).stimulus
    except (TypeError, ValueError):
        raise InputError("`stimulus` should be a finite number, or a list of them.") from None
    if not signed and stimulus.min() <= 0:
        raise InputError("These models were fitted to positive stimuli, and cannot be asked about any others.")
    return stimulus


def _labels(study: Study) -> pd.DataFrame:
    return study.cells.filter([*CELL, "group"])


def about_the_study(study: Study, fits: Fits, subject: object, condition: object) -> Question:
    numbers, cells, members = _matching(study.cells, subject, condition), cell_trials(study), trial_rows(study)
    chosen = np.concatenate([members[number] for number in numbers])
    trials = study.shown.dropna(subset="response").iloc[chosen].set_axis(chosen)
    columns = ["sequence", "stimulus"] if study.ordered else ["stimulus"]
    rows = _labels(study).iloc[trials.cell].set_axis(chosen).join(trials[columns])
    return Question(fits, numbers, [cells[number] for number in numbers], rows)


def about_new_stimuli(study: Study, fits: Fits, stimulus: ArrayLike, subject: object, condition: object) -> Question:
    """A subject or a condition may also be a list, with one entry for each stimulus."""
    shown, cells = _stimuli(stimulus, signed=study.trials.stimulus.min() <= 0), cell_trials(study)
    try:
        shown, subjects, conditions = np.broadcast_arrays(shown, np.array(subject, object), np.array(condition, object))
    except ValueError:
        raise InputError("Give `stimulus`, `subject` and `condition` as single values or equally long lists.") from None
    labels = list(zip(subjects, conditions, strict=True))
    matches = {pair: _matching(study.cells, *pair) for pair in dict.fromkeys(labels)}
    pairs = sorted((number, place) for place, pair in enumerate(labels) for number in matches[pair])
    wanted = pd.DataFrame(pairs, columns=["cell", "place"])
    followed = [_followed_by(cells[number], shown[places]) for number, places in wanted.groupby("cell").place]
    # If each stimulus is for one cell, they are answered in their own order, and otherwise cell by cell.
    order = wanted.place if len(wanted) == len(shown) else wanted.index
    rows = _labels(study).iloc[wanted.cell].assign(stimulus=shown[wanted.place]).set_axis(order)
    return Question(fits, wanted.cell.unique().tolist(), followed, rows)


def _answer(asked: Question, columns: Callable[[Fitter, np.ndarray], dict[str, list[np.ndarray]]]) -> pd.DataFrame:
    tables = []
    for entrant, values in asked.fits:
        with jax_settings(), entrant.fitter() as fitter:
            found = {name: np.concatenate(parts) for name, parts in columns(fitter, values[asked.numbers]).items()}
        table = asked.rows.assign(**found).sort_index()
        table.insert(0, "model", entrant.name)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def predict(asked: Question) -> pd.DataFrame:
    def columns(fitter: Fitter, values: np.ndarray) -> dict[str, list[np.ndarray]]:
        predicted = fitter.predict(values, asked.cells)
        return {"mean": [each.mean for each in predicted], "sd": [each.sd for each in predicted]}

    return _answer(asked, columns)


def simulate(asked: Question, seed: int) -> pd.DataFrame:
    def columns(fitter: Fitter, values: np.ndarray) -> dict[str, list[np.ndarray]]:
        simulated = fitter.simulate(values, asked.cells, [np.random.default_rng([seed, n]) for n in asked.numbers])
        return {"response": [new.response[old.scored] for new, old in zip(simulated, asked.cells, strict=True)]}

    return _answer(asked, columns)
