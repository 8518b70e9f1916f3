"""How listeners' data are read and cleaned, for `percept inspect`."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from percept.data.wording import drop_cautions, listed
from percept.paradigms.streaming import measures
from percept.paradigms.streaming.curves import read_curves
from percept.paradigms.streaming.reports import ROLES, read_reports
from percept.paradigms.streaming.settings import StreamSettings
from percept.paradigms.streaming.summary import FORMS, Cleaning, DataSummary
from percept.report.content import Table, counted


@dataclass(frozen=True)
class StreamInspection:
    summary: DataSummary
    rows: pd.DataFrame
    """The cleaned phases, or the curves."""
    tables: Sequence[Table]

    @property
    def finding(self) -> str:
        data = self.summary
        phases = f" They clean to {counted(data.cleaning.phases, 'phase')}." if data.cleaning else ""
        return f"Read {FORMS[data.form]} from {data.name}: {data.design}.{phases}"

    @property
    def notices(self) -> list[str]:
        return [*self.summary.cautions, *drop_cautions(self.summary.dropped)]


def _columns(settings: StreamSettings) -> Table:
    labels, numbers = ROLES["samples" if settings.form == "curves" else settings.form]
    rows = []
    for role in ("listener", *settings.columns.named(("condition", "trial")), *labels, *numbers):
        names = getattr(settings.columns, role) or "(only one)"
        rows.append((role, names if isinstance(names, str) else ", ".join(names)))
    note = f"One stream is {listed(settings.percepts.one)}, and two streams are {listed(settings.percepts.two)}."
    return Table("Columns", ("role", "read from"), rows, note if labels else "")


def _cleaning(cleaning: Cleaning, settings: StreamSettings) -> Table:
    steps = {
        "Rows read": cleaning.rows,
        "Phases reported": cleaning.reported,
        "Deleted, for lasting under 0.5 s": cleaning.short,
        "Joined to the phase before": cleaning.reported - cleaning.short - cleaning.phases,
        "Phases after cleaning": cleaning.phases,
        "Of those, censored by the end of the trial": cleaning.censored,
        "Trials kept": cleaning.trials,
        "Trials left out, with no phase": cleaning.empty_trials,
    }
    note = f"Gaps, overlaps and deleted phases fill {cleaning.unreported_share:.1%} of the trials' time."
    if settings.latency_s:
        note += f" A delay of {settings.latency_s:g} s is taken off every time."
    return Table("Cleaning", ("step", "count"), [(step, f"{count:,}") for step, count in steps.items()], note)


def inspect_reports(settings: StreamSettings) -> StreamInspection:
    """Reads what `percept stream` would fit, and stops for the same faults in the data."""
    if settings.form == "curves":
        curves = read_curves(settings)
        rows = [
            (f"{semitones:g}", str(own.listener.nunique()), f"{own.seconds.max():g}", f"{own.p.mean():.2f}")
            for semitones, own in curves.rows.groupby("semitones")
        ]
        note = ""
        if curves.summary.averaged_rows:
            note = f"These are the means of {curves.summary.averaged_rows:,} single responses of 0 or 1."
        table = Table("Curves", ("semitones", "listeners", "last time (s)", "mean share of two streams"), rows, note)
        return StreamInspection(curves.summary, curves.rows, [_columns(settings), table])
    reports = read_reports(settings)
    assert reports.summary.cleaning is not None
    listeners = measures.listeners_table(measures.by_listener(measures.by_separation(reports)), in_terminal=True)
    tables = [_columns(settings), _cleaning(reports.summary.cleaning, settings), listeners]
    return StreamInspection(reports.summary, reports.table(), tables)
