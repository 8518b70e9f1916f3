"""The listeners' measures as a report shows them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from percept.paradigms.streaming.summary import EARLY_S, MEASURES
from percept.report.content import Table, counted, number

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 300
SHORT_NAMES = ("first (s)", "later one (s)", "later two (s)", "share of two", f"in first {EARLY_S:g} s")
MEASURES_METHODS = (
    "For each listener, condition and separation we took the mean first phase (the whole trial if it never ended), the "
    "mean complete later phase of each percept, and the share of time heard as two streams, in the whole trial and, "
    f"as a measure of buildup, in its first {EARLY_S:g} s. These were averaged over separations."
)
MATCHED_METHODS = "Only separations at which a listener had the measure in each of their conditions were averaged."


def listeners_table(listeners: pd.DataFrame, in_terminal: bool = False) -> Table:
    labels = ["listener", "condition"] if listeners.condition.nunique() > 1 else ["listener"]
    rows = [
        [*row[labels], f"{row.trials:,}", f"{row.phases:,}", *(number(row[measure], ".2f") for measure in MEASURES)]
        for _, row in listeners.head(MOST_ROWS).iterrows()
    ]
    note = "Means over separations. Later phases count only if they ended within the trial."
    if len(listeners) > len(rows):
        note += f" {counted(len(listeners) - len(rows), 'more row')} are not shown."
    return Table("Listeners", [*labels, "trials", "phases", *SHORT_NAMES], rows, note, in_terminal)
