"""All files of a table, joined by column name and still as text."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from percept.data.delimited import read_delimited
from percept.data.files import PARQUET, WORKBOOK, labels_in_name
from percept.data.header import Request, folded, locate
from percept.data.numbers import parse_numbers
from percept.data.source import Source
from percept.data.stored import read_parquet, read_workbook
from percept.data.wording import quoted
from percept.errors import InputError


class Joined:
    """Rows are numbered from 0 through all files."""

    def __init__(self, files: Sequence[Path], request: Request) -> None:
        self.request = request
        self.sources: list[Source] = []
        self._wanted: list[Mapping[str, pa.ChunkedArray]] = []
        self._numbers: dict[str, np.ndarray] = {}
        root = os.path.commonpath([file.parent for file in files])
        for file in files:
            labels = labels_in_name(file, request.settings.file_name)
            for source in _read(file, str(file.relative_to(root)), request):
                given = labels if source.sheet is None else {"sheet": source.sheet, **labels}
                columns = {
                    folded(name): pa.chunked_array([pa.repeat(label, len(source))]) for name, label in given.items()
                }
                for name, position in locate(source.name, source.names, request).items():
                    columns[folded(name)] = source.columns[position]
                self.sources.append(source)
                self._wanted.append(columns)
        self.starts = np.cumsum([0, *map(len, self.sources)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def text(self, name: str) -> pa.ChunkedArray:
        return _concatenate([columns[folded(name)] for columns in self._wanted])

    def numbers(self, name: str) -> np.ndarray:
        """NaN where there is no number. Each file may have its own decimal mark."""

        def parse(source: Source, columns: Mapping[str, pa.ChunkedArray], start: int) -> np.ndarray:
            return parse_numbers(
                columns[folded(name)],
                "point" if source.typed else self.request.settings.decimal,
                lambda row: f"{self.place(start + row)}, column {quoted(name)}",
            )

        if name not in self._numbers:
            parts = list(map(parse, self.sources, self._wanted, self.starts))
            self._numbers[name] = np.concatenate(parts) if len(parts) > 1 else parts[0]
        return self._numbers[name]

    @cached_property
    def shared(self) -> dict[str, pa.ChunkedArray]:
        """The named columns that all files have, by folded name."""
        named = [dict(zip(map(folded, s.names), s.columns, strict=True)) for s in self.sources]
        names = [name for name in named[0] if name and all(name in columns for columns in named)]
        return {name: _concatenate([columns[name] for columns in named]) for name in names}

    def source_of(self, rows: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.starts, rows, side="right") - 1

    def place(self, row: int) -> str:
        at = int(self.source_of(np.asarray(row)))
        return f"{self.sources[at].name}, row {self.sources[at].first_row + row - self.starts[at]}"

    def value(self, name: str, row: int) -> str:
        return quoted(self.text(name)[int(row)].as_py())


def _concatenate(columns: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for column in columns for chunk in column.chunks], pa.string())


def _read(file: Path, name: str, request: Request) -> Iterator[Source]:
    if file.suffix.lower() in WORKBOOK:
        yield from read_workbook(file, name, request)
    elif request.settings.sheet:
        raise InputError(f"data.sheet is set, but {name} is not a workbook.")
    elif file.suffix.lower() in PARQUET:
        yield read_parquet(file, name, request)
    else:
        yield read_delimited(file, name, request)
