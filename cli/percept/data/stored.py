"""Workbooks and Parquet files, which store numbers as numbers."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from percept.data import limits
from percept.data.header import HEAD_ROWS, Request, find_header, looks_numeric
from percept.data.source import Source, columns_of
from percept.data.wording import listed, quoted
from percept.errors import InputError


def read_parquet(path: Path, name: str, request: Request) -> Source:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            about = file.metadata
            request.budget.spend(name, about.num_rows, about.num_columns)
            unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
            limits.check(f"bytes in {name} once unpacked", unpacked, limits.BYTES)
            plain = [field.name for field in file.schema_arrow if not pa.types.is_nested(field.type)]
            table = file.read(plain)
        columns = [column.cast(pa.string()).fill_null("") for column in table.columns]
    except pa.ArrowException as error:
        raise InputError(f"{name} cannot be read as Parquet: {error}") from None
    names, _ = find_header(name, [plain], request)
    # pandas stores an index that has no name as __index_level_0__.
    return Source(name, [re.sub("^__index_level_.*", "", column) for column in names], columns, 1, typed=True)


def read_workbook(path: Path, name: str, request: Request) -> Iterator[Source]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        _check_size(path, name)
        with CalamineWorkbook.from_path(path) as book:
            if unknown := [sheet for sheet in request.settings.sheet if sheet not in book.sheet_names]:
                raise InputError(
                    f"{name} has no sheet {listed(unknown)}. Set data.sheet to one of {listed(book.sheet_names, 30)}."
                )
            chosen = request.settings.sheet or book.sheet_names
            sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in chosen}
            if not request.settings.sheet:
                sheets = _only_sheet_of_data(name, sheets)
            for title, sheet in sheets.items():
                yield _read_sheet(sheet, f"{name}, sheet {quoted(title)}", request)
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). If it is text, give it the extension .csv."
        ) from None


def _check_size(path: Path, name: str) -> None:
    """A workbook is a zip file, and a sheet is read as one rectangle out to its farthest cell."""
    remedy = "Save the data as CSV."
    limits.check(f"bytes in {name}", path.stat().st_size, limits.WORKBOOK_BYTES, remedy)
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(f"bytes in {name} once unpacked", unpacked, limits.WORKBOOK_BYTES, remedy)
        for member in archive.namelist():
            with archive.open(member) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(corner[1][::-1]))
                what = f"values in a sheet of {name}, which reaches {(corner[1] + corner[2]).decode()}"
                limits.check(what, width * int(corner[2]), limits.SHEET_VALUES, remedy)


def _only_sheet_of_data(name: str, sheets: dict[str, Any]) -> dict[str, Any]:
    def holds_data(sheet: Any) -> bool:
        return sum(sum(map(looks_numeric, row)) >= 2 for row in _head(sheet)) >= 2

    titles = [title for title, sheet in sheets.items() if holds_data(sheet)]
    if len(titles) > 1:
        raise InputError(
            f"{name} has several sheets of data: {listed(titles, 30)}. Set data.sheet to one, or to a list."
        )
    title = titles[0] if titles else max(sheets, key=lambda title: sheets[title].height)
    return {title: sheets[title]}


def _read_sheet(sheet: Any, name: str, request: Request) -> Source:
    request.budget.spend(name, sheet.height, sheet.width)
    names, start = find_header(name, _head(sheet), request)
    rows = map(_as_text, sheet.to_python(skip_empty_area=False)[start:])
    return Source(name, names, columns_of(rows, len(names)), start + 1, typed=True, sheet=sheet.name)


def _head(sheet: Any) -> list[list[str]]:
    return [_as_text(row) for row in sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS)]


def _as_text(row: Sequence[Any]) -> list[str]:
    return [repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row]
