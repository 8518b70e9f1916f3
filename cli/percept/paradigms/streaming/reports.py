"""Listeners' reports as they were recorded, read into cleaned phases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.labels import ONLY_LABEL, natural_order
from percept.data.table import Table, read_table
from percept.data.wording import data_name, listed
from percept.errors import InputError
from percept.paradigms.streaming import guards
from percept.paradigms.streaming.settings import NO_ONSETS, StreamSettings
from percept.paradigms.streaming.summary import Cleaning, DataSummary
from percept.report.content import counted
from percept_models.streaming.phases import SHORTEST_S, TOLERANCE_S, Design, Phases, clean, from_holds, from_samples

CELL = ["listener", "condition", "semitones"]
TRIAL = [*CELL, "trial"]
MOST_CONDITIONS = 12
MOST_CELLS = 20_000
MUCH_UNREPORTED = 0.25
MUCH_CENSORED = 0.3
ROLES = {
    "keys": (("key",), ("semitones", "down", "up")),
    "phases": (("percept",), ("semitones", "onset", "duration")),
    "samples": ((), ("semitones", "seconds", "p")),
}
"""The labels and the numbers that each form adds."""


@dataclass(frozen=True)
class Reports:
    phases: Phases
    """Cleaned, and with the delay of the key press taken off."""
    trials: pd.DataFrame
    """listener, condition, semitones and trial, in natural order, by the numbers in `phases.trial`."""
    design: Design
    summary: DataSummary
    files: Sequence[Path]

    def phases_of(self, chosen: pd.Series) -> Phases:
        """`chosen` marks rows of `trials`."""
        return self.phases.select(chosen.loc[self.phases.trial].to_numpy())

    def table(self) -> pd.DataFrame:
        return (
            self.trials.loc[self.phases.trial]
            .reset_index(drop=True)
            .assign(
                percept=np.where(self.phases.two, "two", "one"),
                onset_s=self.phases.onset.round(6),
                duration_s=self.phases.duration.round(6),
                censored=self.phases.censored(self.design.trial_s).astype(int),
            )
        )


def in_natural_order(labels: pd.Series | np.ndarray) -> pd.Categorical:
    return pd.Categorical(labels, sorted(pd.unique(labels), key=natural_order))


def _is_two(table: Table, data: StreamSettings, role: str) -> pd.Series:
    def plain(label: str) -> str:
        return re.sub(r"(?<=\d)\.0+$", "", label).casefold()

    one, two = ({plain(label) for label in labels} for labels in (data.percepts.one, data.percepts.two))
    if one & two:
        raise InputError(f"`data.percepts` gives {listed(one & two)} for both one stream and two.")
    labels = table.rows[role]
    found = labels.map({label: plain(label) for label in labels.unique()})
    unknown = ~found.isin(one | two)
    if fault := guards.first_fault(table, unknown):
        raise InputError(
            f"{fault[1]}: unknown {role} label {listed(labels[unknown].unique(), 5)}. `data.percepts.one` is "
            f"{listed(data.percepts.one)} and `data.percepts.two` is {listed(data.percepts.two)}. Set those to the "
            "file's labels, and leave out any other rows with `data.keep`."
        )
    return found.isin(two)


def _spans(table: Table, data: StreamSettings, trial_s: float) -> pd.DataFrame:
    """Whether each row reports two streams, with its start and end. One with no end lasts out the trial."""
    rows = table.rows
    if data.form == "keys":
        return rows.assign(two=_is_two(table, data, "key"), start=rows.down, end=rows.up.fillna(trial_s))
    if data.form == "phases":
        end = (rows.onset + rows.duration).fillna(trial_s)
        return rows.assign(two=_is_two(table, data, "percept"), start=rows.onset, end=end)
    if fault := guards.first_fault(table, ~rows.p.isin([0, 1])):
        raise InputError(
            f"{fault[1]}: {data.columns.p} is {rows.p[fault[0]]:g}, but a sampled report is 0 (one stream) or 1 (two). "
            "To fit averaged curves, leave out `data.trial_s`, `data.columns.trial` and `data.columns.condition`."
        )
    return rows.assign(two=rows.p == 1, start=rows.seconds, end=rows.seconds)


def _read(data: StreamSettings) -> Table:
    def columns(*roles: str) -> dict[str, str]:
        return {role: getattr(data.columns, role) for role in roles}

    labels, numbers = ROLES[data.form]
    named = columns("listener", *data.columns.named(("condition", "trial")), *labels)
    if data.form == "samples":
        return guards.read_time_series(data, named)
    *required, end = numbers
    with guards.advising(f"The column of onsets is needed: {NO_ONSETS}.", repr(data.columns.onset)):
        table = read_table(data, named, columns(*required), optional=columns(end))
    if lacking := table.dropped.get("no onset"):
        raise InputError(
            f"{counted(lacking, 'phase')} in the table have no onset, and durations with no onsets cannot be scored. "
            f"Fill in {data.columns.onset}, or leave out rows that are no phase with `data.keep`."
        )
    return table


def _reported(rows: pd.DataFrame, data: StreamSettings, design: Design) -> Phases:
    trial, two = rows.number.to_numpy(), rows.two.to_numpy(bool)
    separation = np.searchsorted(design.semitones, rows.semitones)
    start, end = (rows[edge].clip(upper=design.trial_s).to_numpy(float) for edge in ("start", "end"))
    if data.form == "keys":
        return from_holds(trial, separation, two, start, end)
    if data.form == "samples":
        return from_samples(trial, separation, two, start, design.trial_s)
    return Phases(trial, separation, two, start, end - start)


def _sooner(phases: Phases, latency_s: float, trial_s: float) -> Phases:
    """Takes the delay off cleaned phases, for a trial that is shorter by as much."""
    onset = np.maximum(phases.onset - latency_s, 0)
    return clean(phases._replace(onset=onset, duration=phases.onset + phases.duration - latency_s - onset), trial_s)


def _doubts(phases: Phases, trials: pd.DataFrame, cleaning: Cleaning) -> list[str]:
    doubts = []
    if cleaning.empty_trials:
        doubts.append(f"Left out {counted(cleaning.empty_trials, 'trial')} in which no phase lasts {SHORTEST_S} s.")
    if cleaning.unreported_share > MUCH_UNREPORTED:
        doubts.append(
            f"No percept is reported for {cleaning.unreported_share:.0%} of the time, and the phase before each gap is "
            "taken to go on. Check that keys were held down, and that every trial lasted `data.trial_s`."
        )
    time_as_two = pd.Series(phases.duration * phases.two).groupby(phases.trial).sum()
    if guards.falls_with(trials.semitones, time_as_two, trials.listener + "/" + trials.condition):
        doubts.append("Two streams are heard less at wider separations. Check that one and two are not swapped.")
    later, switching = cleaning.phases - cleaning.trials, len(np.unique(phases.trial[~phases.first]))
    if not later:
        doubts.append("No percept ever switches, so the data say almost nothing about durations.")
    elif switching / later > MUCH_CENSORED:
        doubts.append(
            f"The trial cuts short {switching / later:.0%} of the later phases. The listeners' means leave those out, "
            "so they understate how long a percept lasts. The survivor curves and the models allow for them."
        )
    return doubts


def read_reports(data: StreamSettings) -> Reports:
    if data.trial_s is None:
        remedy = "for instance --set data.trial_s=240"
        if data.form == "samples":
            remedy += ". To fit averaged curves, leave out `data.columns.trial` and `data.columns.condition`"
        raise InputError(f"Reports need `data.trial_s`, the length of a trial in seconds: {remedy}.")
    if data.trial_s - data.latency_s < 1:
        raise InputError("`data.latency_s` leaves less than a second of `data.trial_s`.")
    table = _read(data)
    guards.check_separations(table, data)
    rows = _spans(table, data, data.trial_s)
    guards.check_times(table, rows, data, data.trial_s)
    for role in ("listener", "condition", "trial"):
        rows[role] = in_natural_order(rows[role]) if role in rows else ONLY_LABEL
    rows["semitones"] = rows.semitones.round(6)
    guards.check_count("conditions", rows.condition.nunique(), MOST_CONDITIONS, "Check `data.columns.condition`.")
    cells = rows.groupby(CELL, observed=True).ngroups
    guards.check_count("cells of listener, condition and separation", cells, MOST_CELLS, "Check `data.columns`.")
    rows["number"] = rows.groupby(TRIAL, observed=True).ngroup()
    rows = rows.sort_values(["number", "start", "end"])
    guards.check_overlaps(table, rows, data)

    design = Design(tuple(np.unique(rows.semitones).tolist()), data.trial_s)
    reported = _reported(rows, data, design)
    design = design._replace(trial_s=data.trial_s - data.latency_s, soa_ms=data.soa_ms or design.soa_ms)
    phases = _sooner(clean(reported, data.trial_s), data.latency_s, design.trial_s)
    if not len(phases.trial):
        raise InputError(f"No percept is reported for as long as {SHORTEST_S} s. Check that keys were held down.")
    guards.check_endings(rows, data, data.trial_s)
    every_trial = rows.drop_duplicates("number").set_index("number")[TRIAL]
    trials = every_trial.loc[np.unique(phases.trial)].astype({"listener": str, "condition": str, "trial": str})
    short = reported.duration < SHORTEST_S - TOLERANCE_S
    cleaning = Cleaning(
        rows=len(rows),
        reported=len(reported.trial),
        short=int(short.sum()),
        phases=len(phases.trial),
        censored=int(phases.censored(design.trial_s).sum()),
        trials=len(trials),
        empty_trials=len(every_trial) - len(trials),
        unreported_share=max(0.0, float(1 - reported.duration[~short].sum() / (len(trials) * data.trial_s))),
    )
    assert data.path is not None
    summary = DataSummary(
        name=data_name(data.path, table.files),
        form=data.form,
        listeners=trials.listener.nunique(),
        semitones=np.unique(trials.semitones).tolist(),
        conditions=list(in_natural_order(trials.condition).categories) if data.columns.condition else [],
        cleaning=cleaning,
        dropped=dict(table.dropped),
        cautions=[*table.notices, *_doubts(phases, trials, cleaning)],
    )
    return Reports(phases, trials, design, summary, table.files)
