"""Finding the row that names the columns, and the wanted columns in it."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import mode

import pandas as pd

from percept.data.column import spelled
from percept.data.files import format_of
from percept.data.limits import Budget
from percept.data.settings import TableSettings
from percept.data.wording import FRAME_FILE, listed, quoted
from percept.errors import InputError
from percept.report.content import counted

HEAD_ROWS = 200
"""How far down a file the header is looked for."""
Rows = Sequence[Sequence[str]]


def tidy(text: str) -> str:
    """Without padding, invisible marks or no-break spaces, and with accents in one encoding."""
    return unicodedata.normalize("NFC", re.sub("[\ufeff\u200b]", "", text).replace("\xa0", " ")).strip()


@lru_cache(maxsize=10_000)
def folded(name: str) -> str:
    """The form in which column names are compared. NumPy starts a header with `#`."""
    return " ".join(tidy(name).removeprefix("#").casefold().split())


def looks_numeric(text: str) -> bool:
    return bool(re.fullmatch(r"\[?[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?\]?", text.strip()))


def head_of(grid: pd.DataFrame, rows: int = HEAD_ROWS) -> Rows:
    return [list(map(spelled, row)) for row in grid.head(rows).to_numpy(object)]


@dataclass(frozen=True)
class Request:
    """What is wanted from every file of a table, and what reading them has come to so far."""

    settings: TableSettings
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    numbers: Mapping[str, str] = field(default_factory=dict)
    wanted: Mapping[str, str] = field(default_factory=dict)
    """The columns that a file itself must have, each with the setting that names it."""
    aside: str = ""
    """Added to the message when a column is missing."""
    notices: list[str] = field(default_factory=list)
    budget: Budget = field(default_factory=Budget)

    def matches(self, row: Iterable[str]) -> int:
        names = set(map(folded, row))
        return sum(folded(name) in names for name in self.wanted)

    def number_positions(self, names: Iterable[str]) -> list[int]:
        return [at for at, name in enumerate(names) if folded(name) in map(folded, self.numbers.values())]


@dataclass(frozen=True)
class Source:
    """One file, or one sheet."""

    name: str
    cells: pd.DataFrame
    """By folded name, and by row in the file, counting from 0."""
    sheet: str | None = None


class NoTable(InputError):
    """A file lacks the wanted columns. Among many files, one with hardly any `rows` is a sitting that ended early."""

    rows = 0


def source_from(name: str, names: Sequence[str], body: pd.DataFrame, request: Request) -> Source:
    """Of columns whose names differ only in case, the one that is spelled as in the config is read."""
    if request.matches(names) < len(request.wanted):
        raise _missing_columns(name, names, body, request)
    keys = [folded(column) for column in names]
    positions = {key: at for at, key in enumerate(keys) if key}
    for wanted in request.wanted:
        similar = [at for at, key in enumerate(keys) if key == folded(wanted)]
        exact = [at for at in similar if names[at] == wanted] or similar
        if len(exact) > 1:
            where = " and ".join(str(at + 1) for at in exact[:5])
            raise InputError(f"{name} has several columns named {quoted(wanted)} ({where}). Rename one.")
        if len(similar) > 1:
            request.notices.append(f"Of {listed(names[at] for at in similar)}, {quoted(wanted)} was read.")
        positions[folded(wanted)] = exact[0]
    return Source(name, body.iloc[:, list(positions.values())].set_axis(list(positions), axis=1))


def find_header(name: str, grid: pd.DataFrame, request: Request) -> tuple[list[str], int]:
    """The names of the columns, and the number of rows before the data."""
    rows = head_of(grid, 1)
    if not (rows and request.settings.header and 0 < request.matches(rows[0]) == len(request.wanted)):
        rows = head_of(grid)
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    if not any(filled):
        raise NoTable(f"{name} is empty.")
    if not request.settings.header:
        return _positions(name, rows, request)
    # A title is narrower than the table, but so is a header that leaves R's row names unnamed.
    narrowest = max(2, mode(filter(None, reversed(filled))) - 1)
    at = max(range(len(rows)), key=lambda at: (request.matches(rows[at]), filled[at] >= narrowest, filled[at] > 0))
    names = list(map(tidy, rows[at]))
    numbers = request.number_positions(names)
    for number, row in enumerate(rows[:at], 1):
        if numbers and all(looks_numeric(row[position]) for position in numbers):
            raise InputError(f"{name}, row {number} looks like data, but the header is in row {at + 1}. Move it up.")
    return names, at + 1


def _positions(name: str, rows: Rows, request: Request) -> tuple[list[str], int]:
    names = [str(position + 1) for position in range(len(rows[0]))]
    if unknown := [column for column in request.wanted if column not in names]:
        raise InputError(
            f"With data.header: false, give columns by position, from 1 to {len(names)} in {name}, "
            f"instead of {listed(unknown)}."
        )
    numbers = [int(column) - 1 for column in request.numbers.values() if column in request.wanted]
    start = next((at for at, row in enumerate(rows) if any(looks_numeric(row[n]) for n in numbers)), 0)
    if above := sum(map(any, rows[:start])):
        request.notices.append(f"Skipped {counted(above, 'row')} above the first number.")
    return names, start


def _missing_columns(name: str, names: Sequence[str], body: pd.DataFrame, request: Request) -> NoTable:
    present, head = set(map(folded, names)), head_of(body)
    absent = [column for column in request.wanted if folded(column) not in present]
    numeric = [column for at, column in enumerate(names) if any(looks_numeric(row[at]) for row in head)]
    headless = sum(map(looks_numeric, names)) >= max(len(request.numbers), 1) and not request.matches(names)
    if request.settings.path and format_of(request.settings.path) == "Parquet":
        headless = False  # Its columns always have names, even if those are numbers.
    if headless:
        message = f"{name} seems to have no header. It starts with {listed(filter(None, names), 12)}."
    else:
        message = f"{name} has no column {listed(absent)}. Its columns are {listed(filter(None, names), 60)}."
    message += request.aside
    if not any(request.wanted[column] == "columns" for column in absent):
        message += f" Correct data.{request.wanted[absent[0]]}."
    else:
        # jsPsych has a column `stimulus`, but keeps a page's HTML in it.
        textual = [column for column in request.numbers.values() if folded(column) not in map(folded, numeric)]
        unknown = {*absent, *(column for column in textual if head and column in request.wanted)}
        message += _starter_config(request, unknown, headless)
    error = NoTable(message)
    error.rows = len(body) + headless
    return error


def _starter_config(request: Request, unknown: set[str], headless: bool) -> str:
    path, blank = request.settings.path, "POSITION" if headless else "COLUMN"
    lines = [f"\nStart from this config, and replace each {blank}:\n", "data:"]
    if path and not path.is_file():
        advice = " If this file is not data, leave it out with a glob in data.path."
        lines[0] = f"{advice} To take a label from the files' names, set data.file_name.{lines[0]}"
    if path and path.name != FRAME_FILE:
        lines.append(f"  path: {json.dumps(str(path), ensure_ascii=False)}")
    if headless:
        lines.append("  header: false  # positions count from 1")
    lines.append("  columns:")
    for role, columns in {**request.labels, **{role: [name] for role, name in request.numbers.items()}}.items():
        if unknown.intersection(columns):
            value = f"{blank}  # or null if there is only one" if role in request.labels else blank
        else:
            value = json.dumps(columns[0] if len(columns) == 1 else columns or None, ensure_ascii=False)
        lines.append(f"    {role}: {value}")
    return "\n".join(lines)
