"""What the recovery of a fit records, and its result in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from percept.fitted.lineup import Lineup
from percept.paradigms.magnitude.summary import DataSummary
from percept.report.content import counted, listed

SIZE = ["subjects", "trials"]


@dataclass(frozen=True, kw_only=True)
class Summary:
    synthetic: bool
    """Whether the study that was fitted is. The simulated ones always are."""
    data: DataSummary
    lineup: Lineup
    cautions: Sequence[str]
    """The fit's, and about simulated cells whose fit failed."""


def first_size(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table[SIZE] == table[SIZE].iloc[0]).all(axis=1)]


def _extremes(values: pd.Series, spec: str) -> str:
    low, high = values.idxmin(), values.idxmax()
    if low == high:
        return f"{values[low]:{spec}} ({low})"
    return f"from {values[low]:{spec}} ({low}) to {values[high]:{spec}} ({high})"


def finding(summary: Summary, recovery: pd.DataFrame, confusion: pd.DataFrame) -> str:
    picks = first_size(confusion)
    subjects, trials = picks[SIZE].iloc[0]
    sentences = [
        f"We simulated studies of {counted(subjects, 'subject')} and {trials:,} trials per cell from the fits to "
        f"{summary.data.name}."
    ]
    if len(summary.lineup.entries) > 1:
        right = picks[picks.true_model == picks.model].set_index("model")
        sentences.append(f"The share of cells in which AIC picked the true model was {_extremes(right.cells, '.0%')}.")
        wrong = picks[(picks.true_model != picks.model) & (picks.named > 0)]
        mistakes = [f"{row.model} for {row.true_model}" for row in wrong.itertuples()]
        named = f"a wrong one was named ({listed(mistakes)})" if mistakes else "no wrong one was ever named"
        sentences.append(f"The true model was named the winner in {right.named.mean():.0%} of studies, and {named}.")
    own = recovery.merge(picks[SIZE].head(1)).dropna(subset="rank_correlation")
    own = own[[row.parameter in summary.lineup[row.model].own_parameters for row in own.itertuples()]]
    if len(own):
        correlations = own.rank_correlation.set_axis(own.model + " " + own.parameter)
        sentences.append(f"The rank correlation of true and refitted values was {_extremes(correlations, '.2f')}.")
    if (others := len(confusion) // len(picks) - 1) > 0:
        sentences.append(f"The tables have {counted(others, 'more size')}.")
    return " ".join(sentences)
