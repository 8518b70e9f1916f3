"""What every file format is read into: columns of text, as typed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa


@dataclass(frozen=True)
class Source:
    """One file, or one sheet."""

    name: str
    names: Sequence[str]
    columns: Sequence[pa.ChunkedArray]
    first_row: int
    """The number that a spreadsheet shows beside the first row of data."""
    typed: bool = False
    """Whether the file stored numbers as such, so that we wrote their decimal points ourselves."""
    sheet: str | None = None

    def __len__(self) -> int:
        return len(self.columns[0])


def columns_of(rows: Iterable[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    """Turn rows of equal width into columns, holding only a batch of them as Python strings."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    remaining = iter(rows)
    while batch := list(islice(remaining, 1 + 100_000 // width)):
        for chunk, values in zip(chunks, zip(*batch, strict=True), strict=True):
            chunk.append(pa.array(values, pa.string()))
    return [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
