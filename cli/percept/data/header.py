"""Finding the row that names the columns, and the wanted columns in it."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from percept.data.limits import Budget
from percept.data.settings import TableSettings
from percept.data.wording import listed, quoted
from percept.errors import InputError
from percept.report.content import counted

HEAD_ROWS = 200
"""How far down a file the header is looked for."""
Rows = Sequence[Sequence[str]]


def tidy(text: str) -> str:
    """Without padding, invisible marks or no-break spaces, and with accents in one encoding."""
    return unicodedata.normalize("NFC", re.sub("[\ufeff\u200b]", "", text).replace("\xa0", " ")).strip()


def folded(name: str) -> str:
    """The form in which column names are compared. NumPy starts a header with `#`."""
    return " ".join(tidy(name).removeprefix("#").casefold().split())


def looks_numeric(text: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?", text.strip()))


@dataclass(frozen=True)
class Request:
    """What is wanted from every file of a table, and what reading them has come to so far."""

    settings: TableSettings
    labels: Mapping[str, Sequence[str]]
    numbers: Mapping[str, str]
    wanted: Sequence[str]
    """The columns that a file itself must have."""
    notices: list[str]
    budget: Budget = field(default_factory=Budget)

    def matches(self, row: Sequence[str]) -> int:
        names = set(map(folded, row))
        return sum(folded(name) in names for name in self.wanted)


def usual_width(rows: Rows) -> tuple[int, float]:
    """The commonest number of fields in a row, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(row))
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return width, count / max(widths.total(), 1)


def find_header(name: str, rows: Rows, request: Request) -> tuple[list[str], int]:
    """The names of the columns, and the number of rows before the data."""
    if not any(map(any, rows)):
        raise InputError(f"{name} is empty.")
    if not request.settings.header:
        return _positions(name, rows, request)
    for at, row in enumerate(rows):
        if request.matches(row) == len(request.wanted):
            names = [tidy(cell) for cell in row]
            _refuse_data_above(name, rows[:at], names, request)
            return names, at + 1
    raise _missing_columns(name, rows, request)


def locate(name: str, names: Sequence[str], request: Request) -> dict[str, int]:
    """The position of each wanted column. An exact name wins over one in another case."""
    positions, keys = {}, [folded(column) for column in names]
    for wanted in request.wanted:
        similar = [at for at, key in enumerate(keys) if key == folded(wanted)]
        exact = [at for at in similar if names[at] == wanted] or similar
        if len(exact) > 1:
            where = " and ".join(str(at + 1) for at in exact[:5])
            raise InputError(f"{name} has several columns named {quoted(wanted)} ({where}). Rename one.")
        if len(similar) > 1:
            request.notices.append(f"Of {listed(names[at] for at in similar)}, {quoted(wanted)} was read.")
        positions[wanted] = exact[0]
    return positions


def _positions(name: str, rows: Rows, request: Request) -> tuple[list[str], int]:
    names = [str(position + 1) for position in range(usual_width(rows)[0])]
    if unknown := [column for column in request.wanted if column not in names]:
        raise InputError(
            f"With data.header: false, give columns by position, from 1 to {len(names)} in {name}, "
            f"instead of {listed(unknown)}."
        )
    numbers = [int(column) - 1 for column in request.numbers.values() if column in request.wanted]
    starts = (at for at, row in enumerate(rows) if any(n < len(row) and looks_numeric(row[n]) for n in numbers))
    start = next(starts, 0)
    if above := sum(map(any, rows[:start])):
        request.notices.append(f"Skipped {counted(above, 'row')} above the first number.")
    return names, start


def _refuse_data_above(name: str, above: Rows, names: Sequence[str], request: Request) -> None:
    numbers = {folded(column) for column in request.numbers.values()}
    positions = [at for at, column in enumerate(names) if folded(column) in numbers]
    for number, row in enumerate(above, 1):
        if len(row) >= len(names) and positions and all(looks_numeric(row[at]) for at in positions):
            raise InputError(
                f"{name}, row {number} looks like data, but the header is in row {len(above) + 1}. "
                "Move the header above the data."
            )


def _missing_columns(name: str, rows: Rows, request: Request) -> InputError:
    filled = [[cell for cell in map(tidy, row) if cell] for row in rows]
    width = usual_width(filled)[0]
    names = max(filled, key=lambda row: (request.matches(row), len(row) >= width))
    present = set(map(folded, names))
    absent = [column for column in request.wanted if folded(column) not in present]
    headless = sum(map(looks_numeric, names)) >= len(request.numbers)
    mapping = {**request.labels, **{role: [column] for role, column in request.numbers.items()}}
    if headless:
        message = f"{name} seems to have no header. It starts with {listed(names, 12)}."
    else:
        message = f"{name} has no column {listed(absent)}. Its columns are {listed(names, 60)}."
        if not any(column in absent for columns in mapping.values() for column in columns):
            return InputError(f"{message} Correct data.keep.")
    if request.settings.path and not request.settings.path.is_file():
        message += " If this file is not data, leave it out with a glob in data.path."
        message += " To take a label from the files' names, set data.file_name."
    blank = "POSITION" if headless else "COLUMN"
    lines = ["data:", f"  path: {json.dumps(str(request.settings.path), ensure_ascii=False)}"]
    lines += ["  header: false  # positions count from 1"] * headless + ["  columns:"]
    for role, columns in mapping.items():
        if any(column in absent for column in columns):
            value = blank + "  # or null if there is only one" * (role in request.labels)
        else:
            value = json.dumps(columns[0] if len(columns) == 1 else columns or None, ensure_ascii=False)
        lines.append(f"    {role}: {value}")
    return InputError(f"{message}\nStart from this config, and replace each {blank}:\n\n" + "\n".join(lines))
