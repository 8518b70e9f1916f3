"""Each model's score for each listener, and what follows from those: who leads, and where the mixture misses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from percept.experiments.stream.rival_tasks import RivalTask, Split
from percept.paradigms.streaming.reports import Reports
from percept.runner.contract import Arrays
from percept_models.statistics.comparisons import holm
from percept_models.statistics.estimates import Estimate, mean_estimate
from percept_models.streaming.score import PARTS, Prediction, count, score_parts

Done = tuple[RivalTask, Arrays]


class Predictions:
    def __init__(self, done: Sequence[Done]) -> None:
        self._made = {
            (task.model.name, task.split): Prediction._make(result[name] for name in Prediction._fields)
            for task, result in done
        }

    def of(self, model: str, split: Split) -> Prediction:
        return self._made.get((model, split)) or self._made[model, None]


@dataclass(frozen=True)
class Scores:
    """Summed over conditions. Only listeners with a scored phase are here."""

    listeners: np.ndarray
    phases: np.ndarray
    """How many of each listener's were scored."""
    parts: dict[str, np.ndarray]
    """For each model, in nats, by listener, separation and part."""

    def total(self, model: str) -> float:
        """In nats per phase."""
        return self.parts[model].sum() / self.phases.sum() if len(self.listeners) else np.nan

    def difference(self, model: str, rival: str, part: int | slice = slice(None)) -> Estimate:
        """In nats per phase, with the listener as the unit of evidence."""
        gaps = (self.parts[model] - self.parts[rival])[..., part]
        per_listener = gaps.sum(axis=tuple(range(1, gaps.ndim)))
        return mean_estimate(per_listener * len(self.listeners) / max(self.phases.sum(), 1))

    def ranked(self) -> list[str]:
        return sorted(self.parts, key=lambda model: -self.parts[model].sum())


def score_listeners(reports: Reports, models: Sequence[str], predicted: Predictions, splits: Sequence[Split]) -> Scores:
    """Scores whom each split holds out, or its whole condition if it holds out nobody.

    A separation that no listener of the fit heard is scored for no model, so that all are scored on the same phases.
    """
    trials, design = reports.trials, reports.design
    listener, names = trials.listener.factorize()
    listener = pd.Series(listener, trials.index)
    parts = {model: np.zeros((len(names), len(design.semitones), len(PARTS))) for model in models}
    phases = np.zeros(len(names), int)
    for split in splits:
        in_condition, is_held_out = trials.condition == split.condition, trials.listener.isin(split.held_out)
        is_covered = trials.semitones.isin(trials.semitones[in_condition & ~is_held_out])
        scored = reports.phases_of(in_condition & is_covered & (is_held_out | (not split.held_out)))
        if len(scored.trial):
            present, group, sizes = np.unique(listener.loc[scored.trial], return_inverse=True, return_counts=True)
            counts = count(scored, design, group)
            phases[present] += sizes
            for model in models:
                parts[model][present] += score_parts(counts, predicted.of(model, split))
    kept = phases > 0
    return Scores(np.asarray(names)[kept], phases[kept], {model: own[kept] for model, own in parts.items()})


def listener_table(scores: Scores) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"listener": scores.listeners, "model": model, "phases": scores.phases, "score": own.sum((1, 2))})
        for model, own in scores.parts.items()
    ]
    return pd.concat(tables, ignore_index=True)


def mixture_misses(scores: Scores, semitones: Sequence[float]) -> pd.DataFrame:
    """The mixture's score minus that of its best rival, part by part."""
    rival = next(model for model in scores.ranked() if model != "mixture")
    by_separation = (scores.parts["mixture"] - scores.parts[rival]).sum(axis=0)
    rows = []
    for place, part in enumerate(PARTS):
        gap = scores.difference("mixture", rival, place)
        rows.append((part, rival, gap.value, *gap.interval(), gap.p, semitones[by_separation[:, place].argmin()]))
    table = pd.DataFrame(rows, columns=["part", "rival", "difference", "low", "high", "p", "worst_semitones"])
    return table.assign(p_holm=holm(table.p))
