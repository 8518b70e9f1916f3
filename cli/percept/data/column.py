"""A column's values as text and as numbers, whether its file held text, numbers or both."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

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


class Column:
    """Each distinct value is examined once. `codes` says which of them a row holds."""

    def __init__(self, cells: pd.Series) -> None:
        self.codes, self._values = pd.factorize(cells, use_na_sentinel=False)
        self._is_numeric = cells.dtype.kind in "iuf"

    @cached_property
    def spellings(self) -> pd.Series:
        if self._is_numeric:
            return pa.array(self._values, from_pandas=True).cast(pa.string()).fill_null("").to_pandas()
        text = self._values.fillna("") if self._values.dtype == "str" else list(map(spelled, self._values))
        return pd.Series(text, dtype="str").str.strip()

    def matches(self, pattern: str) -> np.ndarray:
        return self.spellings.str.fullmatch(pattern, case=False).to_numpy()[self.codes]

    def is_among(self, words: tuple[str, ...]) -> np.ndarray:
        return self.spellings.str.lower().isin([word.lower() for word in words]).to_numpy()[self.codes]

    def __getitem__(self, row: int | np.integer) -> str:
        return str(self.spellings[self.codes[row]])

    def numbers(self, file: np.ndarray, decimal: str | None, place: Callable[[int], str]) -> np.ndarray:
        """NaN where there is no number. `file` numbers each row's file, since each may have its own decimal mark."""
        if self._is_numeric:
            values = self._values.to_numpy(float)
            return np.where(np.isfinite(values), values.clip(-_HUGE, _HUGE), np.nan)[self.codes]
        text = self.spellings.str.removeprefix("[").str.removesuffix("]").str.replace("\u2212", "-")
        point, comma = _read(text, ".", ","), _read(text, ",", ".")
        if self._values.dtype == object:  # A value that was stored as a number has only one reading.
            comma = np.where([isinstance(value, str) for value in self._values], comma, point)
        values = np.where(np.isnan(point), comma, point)[self.codes]
        if (doubtful := np.abs(point - comma) > 0).any():
            rows = np.flatnonzero(doubtful[self.codes])

            def in_file(flags: np.ndarray) -> np.ndarray:
                return (np.bincount(file, flags[self.codes]) > 0)[file[rows]]

            shows_point = in_file(np.isnan(comma) & ~np.isnan(point))
            shows_comma = in_file(np.isnan(point) & ~np.isnan(comma))
            unsettled = ~shows_point & ~shows_comma
            has_comma = text.str.contains(",").to_numpy()[self.codes[rows]]
            # 1.250 is what it seems, unless it stands beside numbers such as 800.
            in_doubt = unsettled & (has_comma | in_file(~doubtful & (np.abs(point) >= 100)))
            if decimal is None and in_doubt.any():
                row = rows[in_doubt.argmax()]
                raise InputError(
                    f"{place(row)}: {quoted(self[row])} may mean {point[self.codes[row]]:g} or "
                    f"{comma[self.codes[row]]:g}. Set data.decimal to the file's decimal mark: point or comma."
                )
            by_comma = np.where(unsettled, decimal == "comma", shows_comma & (has_comma | ~shows_point))
            values[rows[by_comma]] = comma[self.codes[rows[by_comma]]]
        return values


def _read(text: pd.Series, mark: str, thousands: str) -> np.ndarray:
    """Each text's value if `mark` is the decimal mark, and NaN where it cannot be."""
    whole = rf"([1-9][0-9]{{0,2}}([{thousands}{_SPACES}][0-9]{{3}})+|[0-9]+)"
    valid = text.str.fullmatch(rf"[+-]?({whole}([{mark}][0-9]*)?|[{mark}][0-9]+)([eE][+-]?[0-9]+)?").to_numpy()
    plain = text[valid].str.replace(f"[{thousands}{_SPACES}]", "", regex=True).str.replace(mark, ".")
    values = np.full(len(text), np.nan)
    values[valid] = plain.astype("float64[pyarrow]").to_numpy(float).clip(-_HUGE, _HUGE)
    return values
