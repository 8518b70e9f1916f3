"""All files of a table, joined by column name."""

import gzip
import os
import zlib
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.column import MISSING, as_numbers, as_text, is_among, spelled
from percept.data.delimited import read_delimited
from percept.data.files import format_of, labels_in_name
from percept.data.header import NoTable, Request, Source, folded
from percept.data.nested import read_json, read_matlab
from percept.data.tabular import read_parquet, read_workbook
from percept.data.wording import file_name, listed, others, quoted
from percept.errors import InputError

_READERS = {"workbook": read_workbook, "Parquet": read_parquet, "JSON": read_json, "MATLAB": read_matlab}


class Joined:
    """Rows are numbered from 0 through all files."""

    def __init__(self, files: Sequence[Path], request: Request) -> None:
        self.request = request
        self.sources: list[Source] = []
        given, unread = [], {}
        root = os.path.commonpath([file.parent for file in files])
        for file in files:
            name = file_name(file.relative_to(root).as_posix())
            labels = labels_in_name(file, request.settings.file_name)
            try:
                for source in _read(file, name, request):
                    self.sources.append(source)
                    given.append(({"sheet": source.sheet} if request.settings.sheet else {}) | labels)
            except NoTable as error:
                unread[name] = error
        sizes = [len(source.cells) for source in self.sources]
        for fault in unread.values():
            if not sizes or fault.rows > max(np.median(sizes) / 5, 2) or request.settings.sheet[1:]:
                raise InputError(str(fault))
        if unread:
            request.notices.append(f"Skipped as empty, or as a sitting that ended before its trials: {listed(unread)}.")
        self.source = np.repeat(np.arange(len(sizes)), sizes)
        self.starts = np.cumsum([0, *sizes])
        self.cells = pd.concat([source.cells for source in self.sources], join="inner", ignore_index=True)
        self.own = [name for name in self.cells if name not in map(folded, given[0])]
        """The columns that are in the files themselves."""
        for name, values in pd.DataFrame(given).items():
            self.cells[folded(str(name))] = values.array.take(self.source)
        self.looked_up: dict[str, tuple[Joined, np.ndarray]] = {}
        """For a column of another table: that table, and each row's place in it, or -1."""
        self.text, self.numbers = cache(self._text), cache(self._numbers)

    def __len__(self) -> int:
        return len(self.source)

    def _text(self, name: str) -> pd.Categorical:
        return as_text(self.cells[folded(name)])

    def _numbers(self, name: str) -> np.ndarray:
        if folded(name) in self.looked_up:
            other, rows = self.looked_up[folded(name)]
            return np.append(other.numbers(name), np.nan)[rows]
        cells, decimal = self.cells[folded(name)], self.request.settings.decimal
        return as_numbers(cells, self.source, decimal, lambda row: self.place(row, name))

    def place(self, row: int | np.integer, column: str | None = None) -> str:
        if column and folded(column) in self.looked_up:
            other, rows = self.looked_up[folded(column)]
            return other.place(rows[row], column)
        source = self.sources[self.source[row]]
        number = source.cells.index[row - self.starts[self.source[row]]] + 1
        return f"{source.name}, row {number}" + (f", column {quoted(column)}" if column else "")

    def unreadable(self, name: str, rows: np.ndarray, codes: Sequence[str] = ()) -> np.ndarray:
        """Those of `rows` that hold neither a number nor a word for a missing one."""
        rows = rows & np.isnan(self.numbers(name))
        return rows & ~is_among(self.text(name), (*MISSING, *codes)) if rows.any() else rows

    def describe_text(self, name: str, rows: np.ndarray) -> str:
        text, first = self.text(name), rows.argmax()
        found = f"{self.place(first, name)}: {quoted(text[first])} is not a finite number"
        if folded(name) in self.looked_up or rows.sum() == 1:
            return f"{found}."
        return f"{found}{others(rows.sum())}. In all, {rows.sum():,} rows hold {listed(text[rows].unique(), 10)}."

    def counts_up(self, name: str) -> bool:
        """Whether a column seems to number the trials."""
        numbers = pd.to_numeric(self.cells[name].head(200).map(spelled).astype("str"), errors="coerce")
        return bool((numbers.diff() == 1).sum() > len(numbers) / 3)


def _read(file: Path, name: str, request: Request) -> Iterator[Source]:
    kind, settings = format_of(file) or "text", request.settings
    if settings.sheet and kind in ("text", "Parquet"):
        raise InputError(f"data.sheet is set, but {name} is not a workbook.")
    if not settings.header and kind == "Parquet":
        raise InputError(f"data.header is false, but the columns of {name} have names.")
    try:
        if file.suffix.lower() == ".gz":
            with gzip.open(file) as stream:
                content = stream.read(limits.BYTES - request.budget.bytes + 1)
        else:
            content = file.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{name} cannot be unpacked as gzip ({error}).") from None
    request.budget.unpack(name, len(content))
    if not content or content.isspace():
        raise NoTable(f"{name} is empty.")
    return _READERS.get(kind, read_delimited)(content, name, request)
