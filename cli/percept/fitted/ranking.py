"""Which model suits a group of people best, and whether the evidence allows saying so."""

from collections.abc import Mapping

import pandas as pd

from percept.report.content import Uncertainty, counted, listed
from percept_models.fitting.selection import select
from percept_models.statistics.estimates import mean_estimate

CONVINCING = 0.95
TIE = 0.01
"""In nats. Two fits of a cell that are closer than this differ by little more than where their searches stopped."""


def rank_models(evidence: pd.DataFrame, trials: pd.Series) -> pd.DataFrame:
    """`evidence` is subjects by models, in nats summed over each subject's `trials`.

    `minus_best` is the mean over subjects of the score per trial, less that of the model with the highest mean.
    """
    per_trial = evidence.div(trials, axis=0)
    behind = mean_estimate(per_trial.sub(per_trial[per_trial.mean().idxmax()], axis=0).T)
    low, high = behind.interval()
    best = evidence.idxmax(axis=1).value_counts().reindex(evidence.columns, fill_value=0)
    columns = {"minus_best": behind.value, "low": low, "high": high, "subjects_best": best.to_numpy()}
    return pd.DataFrame({"model": evidence.columns, **columns, "pxp": select(evidence).pxp})


def headline_of(people: Mapping[str, pd.Series]) -> tuple[dict[str, float], dict[str, Uncertainty]]:
    """A run's headline numbers and their uncertainty, from the subjects' values behind each."""
    means, uncertainty = {}, {}
    for name, values in people.items():
        mean = mean_estimate(values)
        low, high = mean.interval()
        means[name], uncertainty[name] = float(mean.value), Uncertainty(float(low), float(high), float(mean.error))
    return means, uncertainty


def _leader_and_close(ranking: pd.DataFrame) -> tuple[pd.Series, list[str]]:
    leader = ranking.iloc[ranking.minus_best.argmax()]
    return leader, [row.model for row in ranking.itertuples() if row.model != leader.model and not row.high < 0]


def winner(ranking: pd.DataFrame) -> str | None:
    """A winner is the most common best model beyond doubt, and also beats every rival's mean score."""
    leader, close = _leader_and_close(ranking)
    return leader.model if len(ranking) > 1 and leader.pxp >= CONVINCING and not close else None


def verdict(ranking: pd.DataFrame, criterion: str) -> str:
    """A sentence that opens with `criterion`, as in "By AIC". Empty for a single model."""
    (leader, close), people = _leader_and_close(ranking), int(ranking.subjects_best.sum())
    if len(ranking) < 2:
        return ""
    if people < 2:
        return f"{criterion}, {leader.model} scores highest, but one subject gives no interval and so no winner."
    if winner(ranking):
        return (
            f"{criterion}, {leader.model} is the best model: it leads in {leader.subjects_best} of "
            f"{counted(people, 'subject')} (protected exceedance probability {leader.pxp:.2f}), and its mean score "
            "is clearly above every rival's."
        )
    favourite = ranking.iloc[ranking.pxp.argmax()]
    doubt = f"cannot be told from {listed(close)}" if close else "is not clearly the best for most people"
    return (
        f"{criterion}, no model wins clearly: {leader.model} has the highest mean score, but {doubt}. The highest "
        f"protected exceedance probability is {favourite.pxp:.2f}, for {favourite.model}."
    )
