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


class Question(NamedTuple):
    fits: Sequence[tuple[Entrant, np.ndarray]]
    """Each model, with a row of values for every cell of the study."""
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


def question(
    study: Study,
    fits: Sequence[tuple[Entrant, np.ndarray]],
    stimulus: ArrayLike | None,
    subject: object,
    condition: object,
) -> Question:
    """A subject or a condition may also be a list, with one entry for each stimulus."""
    cells, labels = cell_trials(study), study.cells[[*CELL, "group"] if study.group is not None else CELL]
    if stimulus is None:
        numbers, members = _matching(labels, subject, condition), trial_rows(study)
        rows = study.trials.iloc[np.concatenate([members[number] for number in numbers])]
        rows = rows[["stimulus"]].join(labels.iloc[rows.cell].set_axis(rows.index))
        if study.ordered:
            rows["sequence"] = study.shown.sequence[study.shown.response.notna()].to_numpy()[rows.index]
        return Question(
            fits,
            numbers,
            [cells[number] for number in numbers],
            rows[[*labels, *rows.columns.difference(labels.columns)]],
        )
    shown = _stimuli(stimulus, signed=fits[0][0].stage.signed_range is not None)
    try:
        shown, *asked = np.broadcast_arrays(shown, np.array(subject, object), np.array(condition, object))
    except ValueError:
        raise InputError(
            "`stimulus`, `subject` and `condition` should be single values or lists of one length."
        ) from None
    matches = {pair: _matching(labels, *pair) for pair in set(zip(*asked, strict=True))}
    pairs = [(number, at) for at, pair in enumerate(zip(*asked, strict=True)) for number in matches[pair]]
    wanted = pd.DataFrame(pairs, columns=["cell", "at"]).sort_values("cell", kind="stable")
    rows = labels.iloc[wanted.cell].assign(stimulus=shown[wanted["at"]])
    numbers = wanted.cell.unique().tolist()
    followed = [_followed_by(cells[number], shown[own]) for number, own in wanted.groupby("cell")["at"]]
    # Lists of labels are answered in their own order, and anything else cell by cell.
    return Question(
        fits, numbers, followed, rows.set_axis(wanted["at"] if len(wanted) == len(shown) else range(len(rows)))
    )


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
