"""CSV, TSV and other text."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import mode

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from percept.data import limits
from percept.data.header import HEAD_ROWS, Request, Source, find_header, looks_numeric, source_from
from percept.data.wording import quoted
from percept.errors import InputError
from percept.report.content import counted

# In order of preference: a comma may also be a decimal mark, and a space may be part of a label.
_SEPARATORS = "\t;|, "


def read_delimited(content: bytes, name: str, request: Request) -> Iterator[Source]:
    lines = content.count(b"\n") or content.count(b"\r")
    limits.check(f"rows in {name}", lines - HEAD_ROWS, limits.ROWS)
    for start in range(0, len(content) - limits.LINE_LENGTH, limits.LINE_LENGTH):
        if all(content.find(end, start, start + limits.LINE_LENGTH) < 0 for end in (b"\n", b"\r")):
            limits.check(f"bytes in a line of {name}", limits.LINE_LENGTH + 1, limits.LINE_LENGTH, "Is it a table?")
    head = decoded(content[: 2 * limits.LINE_LENGTH], name, request, errors="replace")
    separator, width = _dialect(re.split("\r\n?|\n", head, maxsplit=HEAD_ROWS)[:HEAD_ROWS], request)
    request.budget.spend(name, lines, width)
    grid = _parse(_unpadded(decoded(content, name, request), head, separator).encode(), name, separator, width)
    names, start = find_header(name, grid, request)
    body = grid.iloc[start:]
    names = names[: grid.iloc[start - 1].count() if request.settings.header else width]
    if separator == " " and names[0] == "#":
        names = names[1:]
    elif request.settings.header and width == len(names) + 1 and _has_row_names(body, separator, head, names):
        names = ["", *names]
    source = source_from(name, names, body, request)
    is_open_ended = content[-1:] not in b"\r\n\0"
    if len(grid) < lines + is_open_ended:
        _refuse_open_quote(name, body, names, separator, request)
    if is_open_ended and len(body) > 1 and body.iloc[-1].count() < min(body.iloc[-2].count(), len(names)):
        request.notices.append(f"{name}, row {body.index[-1] + 1} was left out, because the file ends within it.")
        body, source = body.iloc[:-1], Source(name, source.cells.iloc[:-1])
    _check_widths(name, body, names, separator, request)
    yield source


def decoded(content: bytes, name: str, request: Request, errors: str = "strict") -> str:
    try:
        text = content.decode(request.settings.encoding, errors).removeprefix("\ufeff")
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"{name} is not {request.settings.encoding.upper()} text. If it is text, set data.encoding: Excel on "
            "Windows writes cp1252 for CSV, and utf-16 for Unicode text. If not, export it as CSV."
        )
    return text


def _dialect(lines: list[str], request: Request) -> tuple[str, int]:
    """The separator that reveals the wanted columns or else gives the most even rows, and the usual row's width."""
    unquoted = [line for line in re.sub('"[^"]*"', "x", "\n".join(lines)).split("\n") if line.strip()] or [""]
    merits = {}
    for mark in [mark for mark in _SEPARATORS if any(mark in line for line in lines)] or [","]:
        splitter = None if mark == " " else mark
        widths = [max(len(line.split(splitter)), 1) for line in unquoted]
        width, matches = mode(reversed(widths)), 0
        for line in lines if request.settings.header and request.wanted else []:
            if (matches := max(matches, request.matches(line.replace('"', "").split(splitter)))) == len(request.wanted):
                break
        if mark == " " and matches < len(request.wanted):
            matches = 0  # A title's words are no columns.
        merits[mark, width] = matches, round(widths.count(width) / len(widths), 1) if width > 1 else 0
    return max(merits, key=merits.__getitem__)


def _unpadded(text: str, head: str, separator: str) -> str:
    """Arrow knows neither columns that are aligned with spaces, nor a space before an opening quote."""
    if separator == " ":
        text = re.sub(r'("[^"\n]*")|( ) *', r"\1\2", text.replace("\t", " "))
        return re.sub(r"(?m)^ | (?=\r?$)", "", text)
    return re.sub(rf'("[^"]*")|(?<=[{separator}]) +(?=")', r"\1", text) if f'{separator} "' in head else text


def _parse(content: bytes, name: str, separator: str, width: int) -> pd.DataFrame:
    """All rows as text, counting from 0. Beyond the end of a short row is NaN."""
    uneven: dict[int, dict[int, str]] = defaultdict(dict)

    def put_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.actual_columns][row.number - 1] = row.text
        return "skip"

    def parse(rows: bytes, count: int) -> pd.DataFrame:
        names = list(map(str, range(count)))
        return pyarrow.csv.read_csv(
            pa.BufferReader(rows or b"\n"),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=8 * limits.LINE_LENGTH, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=put_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        ).to_pandas()

    try:
        grid = parse(content, width)
    except pa.ArrowInvalid:
        raise InputError(f'{name} opens a quote (") that it never closes. Close or remove it.') from None
    aside = [number for rows in uneven.values() for number in rows]
    grid.index = pd.RangeIndex(len(grid) + len(aside)).difference(aside)
    if not aside:
        return grid
    limits.check(f"columns in {name}", max(uneven), limits.COLUMNS)
    limits.check(f"values (rows times columns) in {name}", max(uneven) * (len(grid) + len(aside)), limits.VALUES)
    parts = [parse("\n".join(rows.values()).encode(), count).set_axis(list(rows)) for count, rows in uneven.items()]
    return pd.concat([grid, *parts]).sort_index()


def _has_row_names(body: pd.DataFrame, separator: str, head: str, names: Sequence[str]) -> bool:
    """R's write.table starts each row with its name, and gives that column no place in the header."""
    first, last = (body.iloc[:HEAD_ROWS, at].fillna("") for at in (0, len(names)))
    first = first[first != ""]
    # With commas, the extra field may be the second half of a decimal number.
    plausible = f'"{names[0]}"' in head or (separator != "," and first.str.isdigit().all())
    return bool(plausible and first.is_unique and (last.str.strip() != "").any())


def _refuse_open_quote(name: str, body: pd.DataFrame, names: Sequence[str], separator: str, request: Request) -> None:
    """A cell of several lines is in order, unless its lines are rows of the table."""
    wanted = [at for at, column in enumerate(names) if request.matches([column])]
    numbers = request.number_positions(names)
    labels = {at: set(body.iloc[:, at].str.strip().unique()) for at in wanted if at not in numbers}

    def is_row(line: str) -> bool:
        fields = line.split(separator)
        has_numbers = numbers and len(fields) > max(wanted) and all(looks_numeric(fields[at]) for at in numbers)
        return bool(has_numbers and all(fields[at].strip() in known for at, known in labels.items()))

    has_break = body.apply(lambda column: column.str.contains("[\r\n]")).any(axis=1)
    for at, *cells in body[has_break].fillna("").itertuples():
        if sum(map(is_row, separator.join(cells).splitlines())) >= 2:
            raise InputError(f'{name}, row {at + 1} opens a quote (") that swallows later rows. Close or remove it.')


def _check_widths(name: str, body: pd.DataFrame, names: Sequence[str], separator: str, request: Request) -> None:
    """Stop at a row whose fields may have shifted."""
    named = max(position for position, column in enumerate(names, 1) if column)
    if named == len(body.columns) and not body.iloc[:, -1].hasnans:
        return
    beyond = body.iloc[:, named:].fillna("").apply(lambda column: column.str.strip())
    too_long = (beyond.iloc[:, len(names) - named :] != "").any(axis=1)
    short = []
    for at, *cells in body[too_long | body.iloc[:, named - 1].isna()].itertuples():
        row = [cell for cell in cells if isinstance(cell, str)]
        others = re.split("[\t;,]", row[0]) if len(row) == 1 else []
        other_separator = len(others) >= named and sum(map(looks_numeric, others)) >= 2
        is_data = sum(map(looks_numeric, row)) >= max(len(request.numbers) - 1, 1) and row[0][:1] != "#"
        if other_separator or (is_data and (len(row) > named or (separator == " " and at < body.index[-1]))):
            raise InputError(
                f"{name}, row {at + 1} has {counted(len(row), 'field')} where {named} are expected: "
                f"{quoted(separator.join(row))}. Part the fields with {separator!r} throughout, put quotes "
                "around a value that holds it, and write NA for a missing one."
            )
        if is_data:
            short.append(at + 1)
    if short:
        request.notices.append(
            f"{name} has {counted(len(short), 'row')} with fewer fields than its header (first: row "
            f"{short[0]}). Their last columns were taken to be empty."
        )
    spilled = [cell for cell in beyond.iloc[:HEAD_ROWS, :1].to_numpy().ravel() if cell]
    if separator == "," and spilled and all(map(str.isdigit, spilled)):
        raise InputError(
            f"{name} has digits in column {named + 1}, which has no name. If decimal commas have split its numbers, "
            "save it with semicolons between the fields; if not, name that column."
        )
