"""What a cross-validation records, and its result in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from percept.fitted.lineup import Lineup
from percept.fitted.ranking import verdict
from percept.paradigms.magnitude.summary import DataSummary

NETWORKS = "sctrnn"
MEASURES = {"log_likelihood": 1, "rmse": -1}
"""With the sign of a change for the better."""
MEASURE_NAMES = {"log_likelihood": "log-likelihood", "rmse": "RMSE"}


@dataclass(frozen=True, kw_only=True)
class Summary:
    synthetic: bool
    data: DataSummary
    lineup: Lineup | None
    """None in a run of format 1, whose rivals were other models under the same names."""
    winner: str | None
    """The best model, if the evidence names one."""
    diverged: int
    cautions: Sequence[str]
    """About cells that were not scored."""


def _against_the_line(differences: pd.DataFrame) -> str:
    """Such as "The S-CTRNN loses to the line per cell on RMSE but cannot be told from it on log-likelihood."."""
    rows = differences[differences.model == "line"].dropna(subset="low")
    verbs = {"line": "loses to", NETWORKS: "beats", "unclear": "cannot be told from"}
    outcomes = [(verbs[row.winner], MEASURE_NAMES[row.measure]) for row in rows.itertuples()]
    if not outcomes:
        return ""
    (verb, measure), (other_verb, other_measure) = outcomes
    if verb != other_verb:
        return f"The S-CTRNN {verb} the line per cell on {measure}, but {other_verb} it on {other_measure}."
    return f"The S-CTRNN {verb} the line per cell on {'either score' if verb == verbs['unclear'] else 'both scores'}."


def finding(data: DataSummary, scores: pd.DataFrame, differences: pd.DataFrame | None) -> str:
    best = scores.iloc[scores.log_likelihood.argmax()]
    opening = f"On held-out trials of {data.name}"
    rmse = f"{best.rmse:.4g} {data.unit or ''}".strip()
    scored = f"{best.model} has a log-likelihood of {best.log_likelihood:.3f} nats per trial and an RMSE of {rmse}."
    if len(scores) == 1:
        return f"{opening}, {scored}"
    networks = "" if differences is None else _against_the_line(differences)
    return f"{verdict(scores, opening)} The model {scored} {networks}".strip()
