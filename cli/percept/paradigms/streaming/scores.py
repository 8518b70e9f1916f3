"""Each model's score for each listener, and what follows from those: who leads, and where the mixture misses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from percept.paradigms.streaming.folds import Split
from percept.paradigms.streaming.reports import Reports
from percept_models.statistics.comparisons import holm
from percept_models.statistics.estimates import Estimate, mean_estimate
from percept_models.streaming.buildup import rmse
from percept_models.streaming.score import PARTS, Prediction, count, score_parts

Predictions = Mapping[tuple[str, Split], Prediction]
"""By model and split."""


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
                parts[model][present] += score_parts(counts, predicted[model, split])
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


def score_table(held_out: Scores, everyone: Scores, buildup: pd.DataFrame, parameters: dict[str, int]) -> pd.DataFrame:
    ranked, rows = (held_out if len(held_out.listeners) else everyone).ranked(), []
    for model in ranked:
        gap = held_out.difference(model, ranked[0])
        low, high = gap.interval()
        uncertainty = {"difference_se": gap.error, "difference_low": low, "difference_high": high, "p": gap.p}
        rows.append(
            {"model": model, "held_out_score": held_out.total(model), "difference": gap.value}
            | (dict.fromkeys(uncertainty, np.nan) if model == ranked[0] else uncertainty)
            | {"score": everyone.total(model), "buildup_rmse": rmse(buildup.observed, buildup[model])}
            | {"parameters": parameters[model]}
        )
    return pd.DataFrame(rows)
