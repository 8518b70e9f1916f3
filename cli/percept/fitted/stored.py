"""A finished `fit` run, which predicts and simulates responses."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from percept.errors import InputError
from percept.fitted.lineup import Lineup
from percept.paradigms.magnitude.summary import DataSummary
from percept.runner.own_models import GivenModels, load_models, refuse_changed_models
from percept.runner.stored import Run

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    from numpy.typing import ArrayLike

    from percept.config.own_models import OwnModel
    from percept.fitted.asking import Question
    from percept.fitted.entrants import Entrant
    from percept.paradigms.magnitude.study import Study
    from percept_models.observers import Observer


@dataclass(frozen=True, kw_only=True)
class FitSummary:
    synthetic: bool
    data: DataSummary
    lineup: Lineup
    winner: str | None
    """The best model by AIC, if the evidence names one."""
    lead: tuple[str, str] | None
    """The model and the parameter that the finding is about. The order of `models` decides them, and no result does."""
    cautions: Sequence[str]
    """About cells that could not be fitted."""


class FitRun(Run):
    @cached_property
    def fit_summary(self) -> FitSummary:
        return self.summary_as(FitSummary)

    @cached_property
    def study(self) -> Study:
        from percept.paradigms.magnitude.source import stored_study

        return stored_study(self)

    def values(self, model: str) -> np.ndarray:
        """One row per cell of the study and one column per parameter. NaN where there is no fit."""
        rows = self.table("parameters")
        return rows.value[rows.model == model].to_numpy(float).reshape(len(self.study.cells), -1)

    def entrants(self, names: Sequence[str], own_models: Sequence[OwnModel], how_to_give: str) -> list[Entrant]:
        from percept.fitted.entrants import entrants_of

        lineup = self.fit_summary.lineup
        for name in names:
            if name not in lineup.names:
                raise InputError(f"This fit has no model {name!r}. It has {', '.join(lineup.names)}.")
            if lineup[name].origin and name not in [own.name for own in own_models]:
                raise InputError(
                    f"The model {name} came from {lineup[name].origin}, and a run never runs code by itself. "
                    f"Give it again with {how_to_give}."
                )
        return entrants_of(lineup, own_models, names)

    def predict(
        self,
        stimulus: ArrayLike | None = None,
        subject: object = None,
        condition: object = None,
        model: str | Observer | None = None,
        *,
        model_file: str | os.PathLike[str] | None = None,
    ) -> pd.DataFrame:
        """The `mean` and `sd` of a response that is no lapse, with a row for each model, cell and stimulus.

        The stimuli are shown to each cell as one new sequence; without any, the study's own trials are predicted.
        Leave out `subject`, `condition` or `model` to get all of them. Your own model needs its file or its object.
        """
        from percept.fitted.asking import predict

        return predict(self._question(stimulus, subject, condition, model, model_file))

    def simulate(
        self,
        stimulus: ArrayLike | None = None,
        subject: object = None,
        condition: object = None,
        model: str | Observer | None = None,
        *,
        model_file: str | os.PathLike[str] | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """A synthetic `response`, which may be a lapse, for each row that `predict` would give."""
        from percept.fitted.asking import simulate

        return simulate(self._question(stimulus, subject, condition, model, model_file), seed)

    def _question(
        self,
        stimulus: ArrayLike | None,
        subject: object,
        condition: object,
        model: str | Observer | None,
        model_file: str | os.PathLike[str] | None,
    ) -> Question:
        from percept.fitted.asking import about_new_stimuli, about_the_study

        own = load_models(
            self.experiment,
            GivenModels([Path(model_file)] if model_file else [], [] if isinstance(model, str | None) else [model]),
        )
        refuse_changed_models(own, self, "Cannot use this fit")
        given = [each.name for each in own]
        names = [entry.name for entry in self.fit_summary.lineup.entries if not entry.origin or entry.name in given]
        if model is not None:
            names = [model if isinstance(model, str) else model.name]
        entrants = self.entrants(names or self.fit_summary.lineup.names, own, "`model_file=`, or as `model=`")
        fits = [(each, self.values(each.name)) for each in entrants]
        if stimulus is None:
            return about_the_study(self.study, fits, subject, condition)
        return about_new_stimuli(self.study, fits, stimulus, subject, condition)
