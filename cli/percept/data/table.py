"""The one reader, for every command that takes a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.files import find_files, format_of
from percept.data.header import Request, folded, looks_numeric
from percept.data.joined import Joined
from percept.data.labels import read_labels
from percept.data.lookup import Subjects
from percept.data.repeats import find_copies
from percept.data.rules import parse_rule
from percept.data.selection import Selection
from percept.data.settings import TableSettings
from percept.data.wording import file_name, listed, quoted
from percept.errors import InputError


@dataclass(frozen=True)
class Table:
    seen: pd.DataFrame
    """Every row that holds a trial, by its number in `joined`, with one column per role.

    `kept` marks those that pass `data.keep`, and `used` those that also have the measured number.
    """
    joined: Joined
    dropped: Mapping[str, int]
    """How many rows were left out, by reason."""
    files: Sequence[Path]
    notices: Sequence[str]

    @cached_property
    def _used(self) -> np.ndarray:
        return self.seen.index.to_numpy()[self.seen.used]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The used rows, with one column per role: labels as strings, and finite numbers."""
        rows = self.seen[self.seen.used].drop(columns=["kept", "used"]).reset_index(drop=True)
        return rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))

    def where(self, row: int | np.integer) -> str:
        """The file and the row that one of `rows` came from."""
        return self.joined.place(self._used[row])


def read_table(
    settings: TableSettings,
    labels: Mapping[str, str | Sequence[str] | None],
    numbers: Mapping[str, str],
    optional: Mapping[str, str] | None = None,
    also: Mapping[str, Sequence[str]] | None = None,
    subjects: Path | None = None,
) -> Table:
    """Read label and number columns, each given as `role: name in the file`.

    Roles are the keys of `data.columns`. The last number is the measured one: a row without it is dropped. `optional`
    numbers may be NaN. `also` lists, by the setting that names them, further columns that `joined` must have.
    `subjects` is a file with a row for each label of the role `subject`.
    """
    if settings.path is None:
        raise InputError("No data were given. Use --data, or set data.path.")
    lists = {role: [names] if isinstance(names, str) else list(names or ()) for role, names in labels.items()}
    optional = optional or {}
    wanted = _wanted(settings, lists, [*numbers.values(), *optional.values()], also or {})
    # A file need not have the columns that come from its name, its sheet or the subjects' file.
    given = [*map(folded, re.findall(r"\{(\w+)\}", settings.file_name or "")), *(["sheet"] if settings.sheet else [])]
    try:
        people = Subjects(subjects, settings) if subjects else None
        aside = ""
        if people:
            given += set(people.table.cells).difference(map(folded, [*lists["subject"], *numbers.values()]))
            aside = f" Those of {people.name} are {listed(people.table.cells, 60)}."
        in_files = {name: key for name, key in wanted.items() if folded(name) not in given}
        request = Request(settings, lists, numbers, in_files, aside)
        files = find_files(settings.path, request.notices, besides=subjects)
        joined = Joined(files, request)
    except OSError as error:
        raise InputError(f"Cannot read {error.filename or settings.path}: {error.strerror or error}.") from None
    if people:
        people.join(joined, wanted)
    formats = set(map(format_of, [*files, *(people.files if people else ())]))
    if settings.encoding != TableSettings().encoding and formats <= {"workbook", "Parquet", "MATLAB"}:
        raise InputError("data.encoding has no effect, because none of the files is text. Remove it.")
    selection = Selection(joined, people.require_listed if people else lambda rows: None)
    _require_rows(selection, settings.path)
    named = {role: read_labels(joined, role, selection.used) for role in labels}
    measured = {role: joined.numbers(name) for role, name in numbers.items()}
    _handle_copies(selection, [label.codes for label in named.values()], list(measured.values()))
    for role, name in optional.items():
        if (words := joined.unreadable(name, selection.used)).any():
            raise InputError(f"{joined.describe_text(name, words)} Correct it, or leave it empty.")
        measured[role] = joined.numbers(name)
    parts = np.split(selection.used, joined.starts[1:-1])
    if unused := [source.name for source, used in zip(joined.sources, parts, strict=True) if not used.any()]:
        request.notices.append(f"No row was used from {listed(unused, 5)}.")
    seen = pd.DataFrame({**named, **measured, "kept": selection.kept, "used": selection.used}, copy=False)
    return Table(seen[selection.trial], joined, dict(selection.dropped), files, list(dict.fromkeys(request.notices)))


def _wanted(
    settings: TableSettings, labels: Mapping[str, list[str]], numbers: list[str], also: Mapping[str, Sequence[str]]
) -> dict[str, str]:
    """Each column that the settings name, with a setting that names it."""
    label_names = [name for names in labels.values() for name in names]
    for group in (label_names, numbers):
        if twice := [name for at, name in enumerate(group) if folded(name) in map(folded, group[:at])]:
            raise InputError(f"data.columns uses the column {quoted(twice[0])} twice.")
    wanted = dict.fromkeys([*label_names, *numbers], "columns")
    for key, names in {**also, "keep": [parse_rule(rule).column for rule in settings.keep]}.items():
        wanted |= {name: key for name in names if folded(name) not in map(folded, wanted)}
    return wanted


def _require_rows(selection: Selection, path: Path) -> None:
    if selection.used.any():
        return
    joined = selection.joined
    reasons = "; ".join(f"{count:,} {reason}" for reason, count in selection.dropped.items())
    detail = f"Every row was dropped ({reasons}). Check data.columns." if reasons else "It has no rows."
    if reasons and any(absent.all() for absent in selection.absent.values()):
        numeric = [name for name in joined.own[:200] if any(map(looks_numeric, joined.text(name).categories))]
        detail += f" The columns that hold numbers are {listed(numeric, 30) or 'none'}."
    raise InputError(f"No data are left in {file_name(path.name)}. {detail}")


def _handle_copies(selection: Selection, labels: Sequence[np.ndarray], numbers: Sequence[np.ndarray]) -> None:
    while (choice := selection.settings.duplicates) != "keep":
        rows = np.flatnonzero(selection.used)
        copies = find_copies(selection.joined, rows, [each[rows] for each in labels], [each[rows] for each in numbers])
        if copies is None:
            return
        if choice == "stop":
            raise InputError(
                f"The same rows seem to be read twice: {copies.finding}. Set data.duplicates to drop if they are "
                "copies, or to keep if they are different trials."
            )
        # An unscored row between two copies is a copy too.
        flags = pd.Series(np.isin(rows, copies.rows), rows, float).reindex(range(len(selection.used)))
        copied = (flags.ffill().fillna(0) * flags.bfill().fillna(1)).to_numpy() > 0
        selection.drop(copied, "duplicate")
        selection.trial &= ~copied
