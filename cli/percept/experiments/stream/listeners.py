"""Listeners' buildup curves: read, and checked for the mistakes that would give a believable wrong fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.data.table import Table, read_table
from percept.errors import InputError
from percept.experiments.stream.config import Data

CELL = ["semitones", "seconds"]
MOST_SEPARATIONS = 50
MOST_CELLS = 20_000
LONGEST_SECONDS = 600
WIDEST_SEMITONES = 48


class Listeners(NamedTuple):
    rows: pd.DataFrame
    """listener, semitones, seconds and p, in an order that does not depend on the file's."""
    dropped: Mapping[str, int]
    files: Sequence[Path]
    notices: Sequence[str]


def group_means(rows: pd.DataFrame) -> pd.DataFrame:
    """The mean over listeners, their number and its standard error, at each separation and time."""
    return rows.groupby(CELL).p.agg(observed="mean", listeners="size", observed_se="sem").reset_index()


def _check_ranges(table: Table, data: Data) -> None:
    rows, names = table.coded, data.columns
    percentages = "Percentages must be divided by 100, and codes for no answer listed in `data.missing`."
    limits = {
        "p": (1, "a proportion", percentages),
        "seconds": (LONGEST_SECONDS, "a time in seconds", "Milliseconds must be divided by 1000."),
        "semitones": (WIDEST_SEMITONES, "a separation in semitones", "Hertz and cents must be converted."),
    }
    for role, (limit, meaning, remedy) in limits.items():
        values = rows[role].to_numpy()
        outside = np.flatnonzero((values < 0) | (values > limit))
        if outside.size:
            value = values[outside[0]]
            if value < 0 and role != "p":
                remedy = f"Leave such rows out with `data.keep: {getattr(names, role)} >= 0`."
            raise InputError(
                f"{table.where(outside[0])}: {getattr(names, role)} is {value:g}, "
                f"but should be {meaning}, from 0 to {limit}. {remedy}"
            )


def _check_repeats(rows: pd.DataFrame, where: Callable[[int], str]) -> None:
    key = ["listener", *CELL]
    repeats = np.flatnonzero(rows.duplicated(key))
    if repeats.size:
        row = rows.iloc[repeats[0]]
        first = np.flatnonzero((rows[key] == row[key]).all(axis=1))[0]
        raise InputError(
            f"{where(repeats[0])} repeats the listener, separation ({row.semitones:g}) and time "
            f"({row.seconds:g}) of {where(first)}. The fit needs one proportion for each: average "
            "single trials, pick one condition with `data.keep`, or check `data.columns.listener`."
        )


def _check_size(means: pd.DataFrame) -> None:
    for what, count, limit in (
        ("separations", means.semitones.nunique(), MOST_SEPARATIONS),
        ("pairs of separation and time", len(means), MOST_CELLS),
    ):
        if count > limit:
            raise InputError(f"The data have {count:,} {what}, and the limit is {limit:,}. Put them in bins.")
    if means.observed.nunique() == 1:
        raise InputError(f"Every group mean is {means.observed[0]:g}, so there is no buildup to fit.")


def _doubts(means: pd.DataFrame) -> list[str]:
    doubts = []
    within = means[["seconds", "observed"]] - means.groupby("semitones")[["seconds", "observed"]].transform("mean")
    if within.seconds @ within.observed < 0:
        doubts.append("The curves fall with time. Check that they count two streams, not one.")
    if (means.seconds % 1 == 0).all() and means.seconds.max() > 20:
        doubts.append("All times are whole numbers. Check that they are seconds, not bins or triplets.")
    if means.listeners.nunique() > 1:
        doubts.append(
            f"The group means rest on {means.listeners.min()} to {means.listeners.max()} listeners, "
            "and each counts the same in the fit."
        )
    return doubts


def read_listeners(data: Data) -> Listeners:
    names = data.columns
    numbers = {"semitones": names.semitones, "seconds": names.seconds, "p": names.p}
    table = read_table(data, {"listener": names.listener}, numbers)
    _check_ranges(table, data)
    # A spreadsheet's 0.7200000000000001 is the same time as 0.72.
    rows = table.rows.round(dict.fromkeys(CELL, 6))[["listener", *CELL, "p"]]
    _check_repeats(rows, table.where)
    rows = rows.sort_values(["listener", *CELL], ignore_index=True)
    means = group_means(rows)
    _check_size(means)
    return Listeners(rows, table.dropped, table.files, [*table.notices, *_doubts(means)])
