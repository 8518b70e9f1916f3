"""Listeners' buildup curves: the proportion of trials heard as two streams, by separation and time."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.data.table import Table
from percept.data.wording import data_name
from percept.errors import InputError
from percept.paradigms.streaming import guards
from percept.paradigms.streaming.settings import StreamSettings
from percept.paradigms.streaming.summary import DataSummary

CELL = ["semitones", "seconds"]
KEY = ["listener", *CELL]
MOST_CELLS = 20_000
LONGEST_SECONDS = 600
LONGEST_LIKELY_LATENCY_S = 2.0


class Curves(NamedTuple):
    rows: pd.DataFrame
    """listener, semitones, seconds and p, in an order that does not depend on the file's. No delay is taken off."""
    summary: DataSummary
    files: Sequence[Path]


def group_means(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean over listeners, their number and its standard error, at each separation and time."""
    return rows.groupby(CELL).p.agg(observed="mean", listeners="size", observed_se="sem").reset_index()


def longest_latency(rows: pd.DataFrame) -> float:
    """A key press cannot lag by more than the time at which somebody first reports two streams."""
    return min(float(rows.seconds[rows.p > 0].min()), LONGEST_LIKELY_LATENCY_S)


def _check_repeats(rows: pd.DataFrame, table: Table) -> None:
    if fault := guards.first_fault(table, rows.duplicated(KEY)):
        row = rows.loc[fault[0]]
        first = np.flatnonzero((rows[KEY] == row[KEY]).all(axis=1))[0]
        raise InputError(
            f"{fault[1]} repeats the listener, separation ({row.semitones:g}) and time ({row.seconds:g}) of "
            f"{table.where(first)}. The fit needs one proportion for each, or single responses of 0 or 1: pick one "
            "condition with `data.keep`, or check `data.columns.listener`."
        )


def _doubts(rows: pd.DataFrame, means: pd.DataFrame, data: StreamSettings) -> list[str]:
    doubts = []
    if guards.falls_with(means.seconds, means.observed, means.semitones):
        doubts.append("The curves fall with time. Check that they count two streams, not one.")
    if (means.seconds % 1 == 0).all() and means.seconds.max() > 20:
        doubts.append("All times are whole numbers. Check that they are seconds, not bins or triplets.")
    if means.listeners.nunique() > 1:
        doubts.append(
            f"The group means rest on {means.listeners.min()} to {means.listeners.max()} listeners, "
            "and each counts the same in the fit."
        )
    if data.latency_s > (earliest := rows.seconds[rows.p > 0].min()):
        doubts.append(
            f"Two streams are reported at {earliest:g} s, sooner than a delay of {data.latency_s:g} s allows."
        )
    return doubts


def read_curves(data: StreamSettings) -> Curves:
    table = guards.read_time_series(data, {"listener": data.columns.listener})
    percentages = "Percentages must be divided by 100, and codes for no answer listed in `data.missing`."
    guards.check_range(table, data, "p", 1, "a proportion", percentages)
    milliseconds = "Milliseconds must be divided by 1000."
    guards.check_range(table, data, "seconds", LONGEST_SECONDS, "a time in seconds", milliseconds)
    guards.check_separations(table, data)
    # A spreadsheet's 0.7200000000000001 is the same time as 0.72.
    read = table.rows.round(dict.fromkeys(CELL, 6))[[*KEY, "p"]]
    if not read.p.isin([0, 1]).all():
        _check_repeats(read, table)
    rows = read.groupby(KEY).p.mean().reset_index()
    means = group_means(rows)
    guards.check_count("pairs of separation and time", len(means), MOST_CELLS, "Put them in bins.")
    if means.observed.nunique() == 1:
        raise InputError(f"Every group mean is {means.observed[0]:g}, so there is no buildup to fit.")
    assert data.path is not None
    summary = DataSummary(
        name=data_name(data.path, table.files),
        form="curves",
        listeners=rows.listener.nunique(),
        semitones=np.unique(rows.semitones).tolist(),
        averaged_rows=len(read) if len(read) > len(rows) else 0,
        dropped=dict(table.dropped),
        cautions=[*table.notices, *_doubts(rows, means, data)],
    )
    return Curves(rows, summary, table.files)
