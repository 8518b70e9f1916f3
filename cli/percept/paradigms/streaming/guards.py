"""Checks for the mistakes in listeners' data that would give a believable wrong fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
import pandas as pd

from percept.data.table import Table, read_table
from percept.data.wording import others
from percept.errors import InputError
from percept.paradigms.streaming.settings import StreamSettings

MOST_SEPARATIONS = 50
WIDEST_SEMITONES = 48
ROUNDING_S = 0.05
"""By how much rounded times may overlap, or pass the end of the trial."""
LATE_RELEASE_S = 2.0
"""A key that is held when the tones stop may come up this much later."""
FEWEST_EARLY_TRIALS = 8


@contextmanager
def advising(advice: str, missing: str = "") -> Iterator[None]:
    """Adds to the error about columns that a table lacks, if the column `missing` is among them."""
    try:
        yield
    except InputError as error:
        lacking = str(error).partition(" has no column ")[2].partition("Its columns")[0]
        if not lacking or missing not in lacking:
            raise
        raise InputError(f"{str(error).rstrip()}\n\n{advice}") from None


def read_time_series(data: StreamSettings, labels: Mapping[str, str | Sequence[str] | None]) -> Table:
    """Curves or samples, which is what a table is taken for unless the columns of another form are named."""
    # Responses of 0 or 1 repeat by chance. Rows that cannot both be true get a message of their own.
    lenient = data.model_copy(update={"duplicates": "keep"}) if data.duplicates == "stop" else data
    with advising("For a table of phases or of key holds, use the preset stream-phases or stream-keys instead."):
        return read_table(lenient, labels, data.columns.model_dump(include={"semitones", "seconds", "p"}))


def first_fault(table: Table, faulty: pd.Series) -> tuple[int, str] | None:
    """The number of the first faulty row, and its place in the file with a count of the others."""
    rows = faulty.index[faulty.to_numpy()]
    return (rows.min(), f"{table.where(rows.min())}{others(len(rows))}") if len(rows) else None


def check_range(table: Table, data: StreamSettings, role: str, limit: float, meaning: str, remedy: str) -> None:
    values, name = table.rows[role], getattr(data.columns, role)
    if fault := first_fault(table, (values < 0) | (values > limit)):
        row, place = fault
        if values[row] < 0 and role != "p":
            remedy = f"Leave such rows out with `data.keep: {name} >= 0`."
        raise InputError(f"{place}: {name} is {values[row]:g}, but should be {meaning}, from 0 to {limit}. {remedy}")


def check_separations(table: Table, data: StreamSettings) -> None:
    remedy = "Hertz and cents must be converted."
    check_range(table, data, "semitones", WIDEST_SEMITONES, "a separation in semitones", remedy)
    check_count("separations", table.rows.semitones.round(6).nunique(), MOST_SEPARATIONS, "Put them in bins.")


def check_count(what: str, count: int, limit: int, remedy: str) -> None:
    if count > limit:
        raise InputError(f"The data have {count:,} {what}, and the limit is {limit:,}. {remedy}")


def check_times(table: Table, rows: pd.DataFrame, data: StreamSettings, trial_s: float) -> None:
    """`rows` have the `start` and `end` of each hold, phase or sample."""
    what = {"keys": "key hold", "phases": "phase"}.get(data.form, "sample")
    if fault := first_fault(table, rows.end < rows.start):
        row, place = fault
        if data.form == "phases":
            raise InputError(f"{place}: the duration is negative. Leave out such codes with `data.keep`.")
        raise InputError(
            f"{place}: the key was released before it was pressed (down at {rows.start[row]:g} s, up at "
            f"{rows.end[row]:g} s). `data.columns.up` should be the time of release, not how long the key was held."
        )
    if fault := first_fault(table, rows.start < 0):
        raise InputError(f"{fault[1]}: the {what} begins before the trial does, at {rows.start[fault[0]]:g} s.")
    latest, slack = rows.end.max(), LATE_RELEASE_S if data.form == "keys" else ROUNDING_S
    if 100 * trial_s < latest <= 1000 * (trial_s + slack):
        raise InputError(
            f"The times run to {latest:,.0f} in a trial of {trial_s:g} s, so they seem to be in milliseconds. "
            "They must be in seconds: divide them by 1000."
        )
    if fault := first_fault(table, (rows.end > trial_s + slack) | (rows.start > trial_s + ROUNDING_S)):
        row, place = fault
        raise InputError(
            f"{place}: the {what} ends at {rows.end[row]:g} s, beyond the trial's end at {trial_s:g} s. Check "
            "`data.trial_s`, and that times count from the start of each trial."
        )
    if latest < trial_s / 2:
        raise InputError(
            f"No report goes beyond {latest:g} s, but `data.trial_s` is {trial_s:g}. The last phase of every trial "
            "would be stretched to that. Check `data.trial_s`, and that the times are in seconds."
        )


def check_overlaps(table: Table, rows: pd.DataFrame, data: StreamSettings) -> None:
    """`rows` are in order of `number`, which counts trials, and of `start`. Only two different keys may overlap."""
    before = rows.groupby(["number", "two"] if data.form == "keys" else "number")[["start", "end"]].shift()
    overlaps = rows.start == before.start if data.form == "samples" else rows.start < before.end - ROUNDING_S
    if fault := first_fault(table, overlaps):
        faults = {
            "samples": "repeats the time of another sample",
            "phases": "overlaps another phase",
            "keys": "overlaps another hold of the same key",
        }
        remedy = "Check that `data.columns.trial` and `data.columns.condition` tell all trials apart"
        if data.form != "samples":
            remedy += ", and that only a trial's last report lacks an end"
        if data.form == "phases":
            remedy += ". Give overlapping key holds as `key`, `down` and `up`"
        raise InputError(f"{fault[1]} {faults[data.form]} in its trial, at {rows.start[fault[0]]:g} s. {remedy}.")


def check_endings(rows: pd.DataFrame, data: StreamSettings, trial_s: float) -> None:
    """Cleaning stretches each trial's last report to its end, which would invent time in trials that were shorter."""
    trials = rows.groupby("number")
    step = trials.start.diff().median() if data.form == "samples" else 0
    slack = min(LATE_RELEASE_S, trial_s / 10)
    early = trials.end.max() + step < trial_s - slack
    # Listeners who are unsure let go of both keys, so with key holds only a gap in every trial tells.
    if early.sum() >= FEWEST_EARLY_TRIALS and (early.all() if data.form == "keys" else early.mean() > 0.5):
        last = "" if data.form == "samples" else " Each trial's last report must be there too; its end may be empty."
        raise InputError(
            f"In {early.sum():,} of {len(early):,} trials the reports stop over {slack:.2g} s before the end, and the "
            f"last percept would be stretched to it. Check that every trial lasted `data.trial_s`, {trial_s:g} s.{last}"
        )


def falls_with(x: pd.Series, share: pd.Series, within: pd.Series) -> bool:
    """Whether `share` goes down as `x` goes up, inside the groups of `within`."""
    return bool(np.sum((x - x.groupby(within).transform("mean")) * share) < -1e-9)
