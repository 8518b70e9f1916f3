"""The one reader, for every command that takes a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.files import find_files
from percept.data.header import Request, folded
from percept.data.joined import Joined
from percept.data.labels import read_labels
from percept.data.repeats import refuse_repeats
from percept.data.rules import parse_rule
from percept.data.selection import Selection
from percept.data.settings import TableSettings
from percept.data.wording import listed, quoted
from percept.errors import InputError


@dataclass(frozen=True)
class Table:
    coded: pd.DataFrame
    """One column per role: labels as categories, and finite numbers."""
    dropped: Mapping[str, int]
    """How many rows were left out, by reason."""
    files: Sequence[Path]
    notices: Sequence[str]
    source: np.ndarray
    """For each row, a number for the file or sheet that it came from."""
    where: Callable[[int], str]
    """Names the file and the row that a row came from."""

    @property
    def rows(self) -> pd.DataFrame:
        """The same as `coded`, with labels as strings."""
        return self.coded.astype(dict.fromkeys(self.coded.select_dtypes("category"), str))


def read_table(
    settings: TableSettings, labels: Mapping[str, str | Sequence[str] | None], numbers: Mapping[str, str]
) -> Table:
    """Read label and number columns, each given as `role: name in the file`.

    Roles are the keys of `data.columns`. The last number is the measured one: a row without it is dropped.
    """
    if settings.path is None:
        raise InputError("No data were given. Use --data, or set data.path.")
    request = _request(settings, labels, numbers)
    try:
        files = find_files(settings.path, request.notices)
        joined = Joined(files, request)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or settings.path}: {error.strerror or error}.") from None
    selection = Selection(joined)
    rows = np.flatnonzero(selection.used)
    if not len(rows):
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in selection.dropped.items())
        detail = f"Every row was dropped ({reasons}). Check data.columns." if reasons else "It has no rows."
        raise InputError(f"No data are left in {settings.path.name}. {detail}")

    named = {role: read_labels(joined, role, selection.used) for role in labels}
    chosen = slice(None) if len(rows) == len(joined) else rows
    measured = {role: joined.numbers(name)[chosen] for role, name in numbers.items()}
    if settings.duplicates == "stop":
        refuse_repeats(joined, rows, [label.codes for label in named.values()], list(measured.values()))
    counts = np.diff(np.searchsorted(rows, joined.starts))
    if unused := [source.name for source, count in zip(joined.sources, counts, strict=True) if not count]:
        request.notices.append(f"No row was used from {listed(unused, 5)}.")
    return Table(
        pd.DataFrame(named | measured, copy=False),
        dict(selection.dropped),
        files,
        list(dict.fromkeys(request.notices)),
        np.repeat(np.arange(len(counts), dtype=np.int32), counts),
        lambda row: joined.place(rows[row]),
    )


def _request(
    settings: TableSettings, labels: Mapping[str, str | Sequence[str] | None], numbers: Mapping[str, str]
) -> Request:
    lists = {role: [names] if isinstance(names, str) else list(names or ()) for role, names in labels.items()}
    for group in ([name for names in lists.values() for name in names], list(numbers.values())):
        if twice := [name for at, name in enumerate(group) if folded(name) in map(folded, group[:at])]:
            raise InputError(f"data.columns uses the column {quoted(twice[0])} twice.")
    given = [*map(folded, re.findall(r"\{(\w+)\}", settings.file_name or "")), *["sheet"] * bool(settings.sheet)]
    names = [name for names in lists.values() for name in names]
    names += [*numbers.values(), *(parse_rule(rule).column for rule in settings.keep)]
    return Request(settings, lists, numbers, [n for n in dict.fromkeys(names) if folded(n) not in given], [])
