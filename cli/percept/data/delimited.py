"""CSV, TSV and other text."""

import codecs
import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from percept.data import limits
from percept.data.header import HEAD_ROWS, Request, find_header, looks_numeric, usual_width
from percept.data.source import Source, columns_of
from percept.data.wording import quoted
from percept.errors import InputError
from percept.report.content import counted

# In order of preference: a comma may also be a decimal mark, and a space may be part of a label.
_SEPARATORS = "\t;|, "
_HEAD_LENGTH = 4 * limits.LINE_LENGTH
csv.field_size_limit(max(csv.field_size_limit(), limits.BYTES))  # jsPsych keeps whole pages in a field


def read_delimited(path: Path, name: str, request: Request) -> Source:
    encoding = codecs.lookup(request.settings.encoding).name
    encoding = "utf-8-sig" if encoding == "utf-8" else encoding
    head, lines = _scan(path, name, encoding)
    separator = _separator(head, request)
    rows = list(_split(head, separator))
    names, start = find_header(name, rows, request)
    if separator == " " and names[0] == "#":
        names = names[1:]
    body = [row for row in rows[start:] if any(row)]
    if request.settings.header and _has_row_names(body, names, separator, head[start:]):
        names = ["", *names]
    width = max(len(names), usual_width(body)[0])
    request.budget.spend(name, lines - start, width)

    # Arrow is ten times faster than `csv`, but is given only even rows of one line each, with no padded quotes.
    columns = None
    if not any(f'{separator} "' in line for line in head):
        columns = _even_rows(path, encoding, separator, start, width)
    if (
        columns is None
        or len(columns[0]) != lines - start
        or any(value.as_py().strip() for column in columns[len(names) :] for value in column.unique())
        or any("\n" in cell for row in rows[:start] for cell in row)
    ):
        with path.open(encoding=encoding) as text:
            numbered = islice(enumerate(_split(text, separator), 1), start, None)
            columns = columns_of(_evened(numbered, name, names, separator, request), len(names))
    named = max(position for position, column in enumerate(names, 1) if column)
    spilled = [row[named] for row in body if len(row) > named and row[named].strip()]
    if separator == "," and spilled and all(map(str.isdigit, spilled)):
        raise InputError(
            f"{name} has digits in column {named + 1}, which has no name. If decimal commas have split its numbers, "
            "save it with semicolons between the fields; if not, name that column."
        )
    return Source(name, names, columns[: len(names)], start + 1)


def _scan(path: Path, name: str, encoding: str) -> tuple[list[str], int]:
    """The first lines and the number of lines. All of the file is decoded, and none of it is kept."""
    try:
        with path.open(encoding=encoding) as text:
            first, last, lines = "", "", 0
            while block := text.read(limits.LINE_LENGTH):
                if "\0" in block:
                    raise UnicodeError
                # Several times quicker than str.count.
                ends = int(np.count_nonzero(np.frombuffer(block.encode(), np.uint8) == ord("\n")))
                if not ends and len(block) == limits.LINE_LENGTH:
                    limits.check(f"characters in a line of {name}", len(block) + 1, len(block), "Is it a table?")
                if lines < HEAD_ROWS and len(first) < _HEAD_LENGTH:
                    first += block
                last, lines = block, lines + ends
                limits.check(f"rows in {name}", lines - HEAD_ROWS, limits.ROWS)
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding.removesuffix('-sig').upper()} text. Set data.encoding: Excel on Windows "
            "writes cp1252 for CSV, and utf-16 for Unicode text."
        ) from None
    head = [line + "\n" for line in first.split("\n", HEAD_ROWS)[:HEAD_ROWS]]
    return head, lines + (not last.endswith("\n"))


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _separator(head: Sequence[str], request: Request) -> str:
    """The one that reveals the wanted columns, or else the one that gives the most even rows."""
    sample = "".join(head)
    candidates = [separator for separator in _SEPARATORS if separator in sample] or [","]
    for separator in sorted(candidates, key=lambda mark: mark not in head[0]) * request.settings.header:
        if any(request.matches(row) == len(request.wanted) for row in _split(head, separator)):
            return separator

    def merit(separator: str) -> tuple[int, float]:
        rows = list(_split(head, separator))
        width, share = usual_width(rows)
        matches = max(map(request.matches, rows)) if request.settings.header and separator != " " else 0
        return matches, round(share, 1) if width > 1 else 0

    return max(candidates, key=merit)


def _has_row_names(body: Sequence[list[str]], names: Sequence[str], separator: str, lines: list[str]) -> bool:
    """R's write.table starts each row with its name, and gives that column no place in the header."""
    return (
        any(row[-1].strip() for row in body)
        and all(len(row) == len(names) + 1 for row in body[:-1] or body)
        and len({row[0] for row in body}) == len(body)
        # With commas, the extra field may be the second half of a decimal number.
        and (lines[0].startswith('"') or (separator != "," and all(row[0].isdigit() for row in body)))
    )


def _even_rows(path: Path, encoding: str, separator: str, start: int, width: int) -> list | None:
    names = [str(position) for position in range(width)]
    try:
        with pa.OSFile(str(path)) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(skip_rows=start, column_names=names, encoding=encoding.removesuffix("-sig")),
                pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            ).columns
    except pa.ArrowInvalid:
        return None


def _evened(
    rows: Iterable[tuple[int, list[str]]], name: str, names: Sequence[str], separator: str, request: Request
) -> Iterator[list[str]]:
    """Pad or trim each row to the header's width, where that loses and shifts nothing."""
    width, short = len(names), []
    named = max(position for position, column in enumerate(names, 1) if column)
    for number, row in rows:
        if "\n" in "".join(row):
            _refuse_open_quote(f"{name}, row {number}", row, separator, named)
        if len(row) != width:
            is_data = sum(map(looks_numeric, row)) >= len(request.numbers) - 1 and row[0][:1] != "#"
            too_long = any(cell.strip() for cell in row[width:])
            other_separator = len(row) == 1 and max(map(row[0].count, "\t;,")) >= named - 1
            holds_numbers = other_separator and sum(map(looks_numeric, re.split("[\t;,]", row[0]))) >= 2
            if holds_numbers or (is_data and (too_long or (separator == " " and len(row) < named))):
                raise InputError(
                    f"{name}, row {number} has {counted(len(row), 'field')} where {named} are expected: "
                    f"{quoted(separator.join(row))}. Part the fields with {separator!r} throughout, put quotes "
                    "around a value that holds it, and write NA for a missing one."
                )
            if is_data and len(row) < named:
                short.append(number)
            row = [" ".join(row)] if too_long else row[:width]
            row += [""] * (width - len(row))
        yield row
    if short:
        request.notices.append(
            f"{name} has {counted(len(short), 'row')} with fewer fields than its header (first: row "
            f"{short[0]}). Their last columns were taken to be empty."
        )


def _refuse_open_quote(place: str, row: Sequence[str], separator: str, width: int) -> None:
    for cell in row:
        if "\n" in cell and cell.count(separator) >= (width - 1) * max(cell.count("\n") - 1, 1):
            raise InputError(f'{place} opens a quote (") that swallows the rows after it. Close or remove it.')
