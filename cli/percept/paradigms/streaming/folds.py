"""Which listeners a fit sees, and which it is scored on."""

from typing import NamedTuple

import numpy as np

from percept.paradigms.streaming.reports import Reports, in_natural_order
from percept_models.fitting.folds import deal_units
from percept_models.streaming.phases import Phases


class Split(NamedTuple):
    condition: str
    held_out: tuple[str, ...]
    """Nobody, for the fit to everyone."""

    def training(self, reports: Reports) -> Phases:
        is_held_out = reports.trials.listener.isin(self.held_out)
        return reports.phases_of((reports.trials.condition == self.condition) & ~is_held_out)


def held_out_groups(listeners: np.ndarray, folds: int) -> list[tuple[str, ...]]:
    """The listeners of each fold. With only one listener there is none."""
    names = np.array(in_natural_order(listeners).categories)
    fold = deal_units(np.arange(len(names)), folds)
    return [tuple(names[fold == each].tolist()) for each in np.unique(fold)] if len(names) > 1 else []


def splits_of(reports: Reports, folds: int) -> list[Split]:
    """Listeners are dealt within each condition, so that separate groups are spread over the folds too."""
    trials = reports.trials
    return [
        Split(condition, held_out)
        for condition in in_natural_order(trials.condition).categories
        for held_out in [(), *held_out_groups(trials.listener[trials.condition == condition].unique(), folds)]
    ]
