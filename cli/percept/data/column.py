"""A column's values as text and as numbers, whether its file held text, numbers or both."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from percept.data.wording import quoted
from percept.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "undefined", "[]", ".", "-", "--")
_SPACES = " '\u2019\xa0\u2009\u202f"
_HUGE = 1e100
"""A held key can give a number of any length. It is cut to this, so that its square is still finite."""


def spelled(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else str(cell).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if cell is None else str(cell)


def as_text(cells: pd.Series) -> pd.Categorical:
    """Without padding, and empty where there is no value."""
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    if cells.dtype.kind in "iuf":
        values = pd.Index(pa.array(values, from_pandas=True).cast(pa.string()), dtype="str")
    elif cells.dtype != "str":
        values = pd.Index(map(spelled, values), dtype="str")
    merged, distinct = pd.factorize(values.fillna("").str.strip())
    return pd.Categorical.from_codes(merged, distinct)[codes]


def is_among(text: pd.Categorical, words: Iterable[str]) -> np.ndarray:
    return text.categories.str.lower().isin([word.lower() for word in words])[text.codes]


def as_numbers(cells: pd.Series, file: np.ndarray, decimal: str | None, place: Callable[[int], str]) -> np.ndarray:
    """NaN where there is no number. `file` numbers each row's file, since each may have its own decimal mark."""
    if cells.dtype.kind in "iuf":
        values = cells.to_numpy(float)
        return np.where(np.isfinite(values), values.clip(-_HUGE, _HUGE), np.nan)
    if cells.dtype == "str" and (plain := _plain(pa.array(cells), file)) is not None:
        return plain
    text = as_text(cells)
    bare = text.categories.str.removeprefix("[").str.removesuffix("]").str.replace("\u2212", "-")
    point, comma = _read(bare, ".", ",")[text.codes], _read(bare, ",", ".")[text.codes]
    if cells.dtype == object:  # A value that was stored as a number has only one reading.
        comma = np.where([isinstance(cell, str) for cell in cells], comma, point)
    two_readings, has_comma = np.abs(point - comma) > 0, bare.str.contains(",")[text.codes]
    shows_point = _in_file(file, np.isnan(comma) & ~np.isnan(point))
    shows_comma = _in_file(file, np.isnan(point) & ~np.isnan(comma))
    unsettled = ~shows_point & ~shows_comma
    # 1.250 is what it seems, unless it stands beside numbers such as 800.
    in_doubt = two_readings & unsettled & (has_comma | _in_file(file, ~two_readings & (np.abs(point) >= 100)))
    if decimal is None and in_doubt.any():
        row = int(in_doubt.argmax())
        raise InputError(
            f"{place(row)}: {quoted(text[row])} may mean {point[row]:g} or {comma[row]:g}. "
            "Set data.decimal to the file's decimal mark: point or comma."
        )
    by_comma = np.where(unsettled, decimal == "comma", shows_comma & (has_comma | ~shows_point))
    return np.where(np.isnan(point) | (two_readings & by_comma), comma, point)


def _in_file(file: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each row, whether its file has any of `rows`."""
    found = np.zeros(file.max(initial=0) + 1, bool)
    found[file[rows]] = True
    return found[file]


def _plain(text: pa.Array, file: np.ndarray) -> np.ndarray | None:
    """A plain cast, if it takes every cell and no point can be a mark for thousands."""
    try:
        values = np.asarray(text.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    at, length = (np.asarray(each) for each in (pc.find_substring(text, "."), pc.binary_length(text)))
    has_point, three_decimals = at >= 0, length - at == 4
    is_open = has_point & ~_in_file(file, has_point & ~three_decimals)
    return values if (np.abs(values) < _HUGE).all() and not is_open.any() else None


def _read(text: pd.Index, mark: str, thousands: str) -> np.ndarray:
    """Each text's value if `mark` is the decimal mark, and NaN where it cannot be."""
    whole = rf"([1-9][0-9]{{0,2}}([{thousands}{_SPACES}][0-9]{{3}})+|[0-9]+)"
    valid = text.str.fullmatch(rf"[+-]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?")
    plain = text.where(valid).str.replace(f"[{thousands}{_SPACES}]", "", regex=True).str.replace(mark, ".")
    return plain.astype("float64[pyarrow]").to_numpy(float, na_value=np.nan).clip(-_HUGE, _HUGE)
