"""Workbooks and Parquet files."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, MergedCellsNotSupported

from percept.data import limits
from percept.data.column import spelled
from percept.data.header import HEAD_ROWS, Request, Source, find_header, looks_numeric, source_from, tidy
from percept.data.wording import listed, quoted
from percept.errors import InputError


def read_parquet(content: bytes, name: str, request: Request) -> Iterator[Source]:
    import pyarrow.parquet

    def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        # By way of text, so that single precision's 0.1 is still 0.1.
        is_other_number = pa.types.is_float32(column.type) or pa.types.is_decimal(column.type)
        return column.cast(pa.string()).cast(pa.float64()) if is_other_number else column

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        about = file.metadata
        request.budget.spend(name, about.num_rows, about.num_columns)
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        request.budget.unpack(name, max(unpacked - len(content), 0))
        table = file.read([field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)])
        body = pa.table(list(map(plain, table.columns)), table.column_names).to_pandas(integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    # pandas stores an index that has no name as __index_level_0__.
    yield source_from(name, [re.sub("^__index_level_.*", "", tidy(column)) for column in body], body, request)


def read_workbook(content: bytes, name: str, request: Request) -> Iterator[Source]:
    try:
        _check_size(content, name)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if unknown := [sheet for sheet in request.settings.sheet if sheet not in book.sheet_names]:
            raise InputError(
                f"{name} has no sheet {listed(unknown)}. Set data.sheet to one of {listed(book.sheet_names, 30)}."
            )
        sheets = [_open_sheet(book, title) for title in request.settings.sheet or book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). If it is text, give it the extension .csv."
        ) from None
    if not request.settings.sheet:
        sheets = list(filter(_holds_data, sheets)) or [max(sheets, key=lambda each: each[0].height)]
        if len(sheets) > 1:
            titles = listed((sheet.name for sheet, _ in sheets), 30)
            raise InputError(f"{name} has several sheets of data: {titles}. Set data.sheet to one, or to a list.")
    for sheet, merged in sheets:
        place = f"{name}, sheet {quoted(sheet.name)}"
        request.budget.spend(place, sheet.height, sheet.width)
        rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        grid = pd.DataFrame([[c.value if isinstance(c, CellError) else c for c in row] for row in rows], dtype=object)
        names, start = find_header(place, grid, request)
        for (top, left), (bottom, _) in merged:
            if start <= top < len(grid) and left < len(names):
                grid.iloc[top : bottom + 1, left] = grid.iat[top, left]
        yield replace(source_from(place, names, grid.iloc[start:], request), sheet=sheet.name)


_Sheet = tuple[CalamineSheet, list[tuple[tuple[int, int], tuple[int, int]]]]
"""With the corners of its merged cells."""


def _open_sheet(book: CalamineWorkbook, title: str) -> _Sheet:
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(title, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _holds_data(sheet: _Sheet) -> bool:
    rows = sheet[0].to_python(nrows=HEAD_ROWS)
    return sum(sum(looks_numeric(spelled(cell)) for cell in row) >= 2 for row in rows) >= 2


def _check_size(content: bytes, name: str) -> None:
    """A workbook is a zip file, and a sheet is read as one rectangle out to its farthest cell."""
    remedy = "Save the data as CSV."
    limits.check(f"bytes in {name}", len(content), limits.WORKBOOK_BYTES, remedy)
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(f"bytes in {name} once unpacked", unpacked, limits.WORKBOOK_BYTES, remedy)
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                what = f"values in a sheet of {name}, which reaches {(corner[1] + corner[2]).decode()}"
                limits.check(what, width * int(corner[2]), limits.SLOW_VALUES, remedy)
