"""From text to numbers, with a decimal point or a decimal comma."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from percept.data import limits
from percept.data.wording import quoted
from percept.errors import InputError

MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "undefined", "[]", ".", "-", "--")
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_MARKS = {"point": ".", "comma": ","}


def mask(flags: pa.ChunkedArray) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def is_missing(text: pa.ChunkedArray, codes: tuple[str, ...] = ()) -> np.ndarray:
    spellings = pa.array([*MISSING, *(code.lower() for code in codes)])
    return mask(pc.is_in(pc.utf8_lower(pc.utf8_trim_whitespace(text)), spellings))


def parse_numbers(text: pa.ChunkedArray, decimal: str | None, place: Callable[[int], str]) -> np.ndarray:
    """One column of one file. Whatever is not a finite number becomes NaN."""
    # Nearly every column shows its decimal mark at once, and then needs only a cast.
    shown = [mark for mark in ".," if _is_decimal_mark(text[:100], mark)]
    values = _cast(_pointed(text) if shown == [","] else text)
    if shown == [","]:
        in_doubt = values is not None and _holds(text, ".")
    else:  # among plain numbers, only the 1.250 that stands beside 800
        in_doubt = not shown and decimal != "point" and _holds(text, ".")
    if values is None or in_doubt:
        text = pc.utf8_trim_whitespace(text)
        for mark in _thousands_marks(text, decimal, place):
            text = pc.replace_substring(text, mark, "")
        values = _parse_any(text)
    if np.fmin.reduce(values, initial=0) >= -limits.MAGNITUDE and np.fmax.reduce(values, initial=0) <= limits.MAGNITUDE:
        return values
    return np.where(np.abs(values) <= limits.MAGNITUDE, values, np.nan)


def _cast(text: pa.ChunkedArray) -> np.ndarray | None:
    """The numbers, if all values are plain numbers or plain gaps."""

    def cast(chunk: pa.Array) -> pa.Array:
        try:
            return chunk.cast(pa.float64())
        except pa.ArrowInvalid:
            return pc.if_else(pc.is_in(chunk, pa.array(["", "NA"])), None, chunk).cast(pa.float64())

    try:
        return pa.chunked_array(list(map(cast, text.chunks)), pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None


def _bytes(chunk: pa.Array) -> np.ndarray:
    """All characters behind a chunk. Working on these is ten times quicker than working value by value."""
    return np.frombuffer(chunk.buffers()[2] or b"", np.uint8)


def _holds(text: pa.ChunkedArray, mark: str) -> bool:
    return any((_bytes(chunk) == ord(mark)).any() for chunk in text.chunks)


def _pointed(text: pa.ChunkedArray) -> pa.ChunkedArray:
    def replace(chunk: pa.Array) -> pa.Array:
        characters = pa.py_buffer(_bytes(chunk).tobytes().replace(b",", b"."))
        return pa.Array.from_buffers(pa.string(), len(chunk), [*chunk.buffers()[:2], characters], offset=chunk.offset)

    return pa.chunked_array(list(map(replace, text.chunks)), pa.string())


def _grouped(mark: str) -> str:
    return rf"^[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$"


def _is_decimal_mark(text: pa.ChunkedArray, mark: str) -> bool:
    """Whether some value can be read in no other way, as 0,812 and 8,4 can."""
    ends_in_fraction = pc.match_substring_regex(text, rf"^\[?[+\x{{2212}}-]?[\d.,]*[{mark}]\d+([eE].*)?\]?$")
    return bool(pc.any(pc.and_not(ends_in_fraction, pc.match_substring_regex(text, _grouped(mark)))).as_py())


def _thousands_marks(text: pa.ChunkedArray, decimal: str | None, place: Callable[[int], str]) -> list[str]:
    marked = {mark: text.filter(pc.match_substring(text, mark)) for mark in ".,"}
    proven = [
        mark
        for mark, values in marked.items()
        if _is_decimal_mark(values[:100], mark) or _is_decimal_mark(values, mark)
    ]
    thousands = []
    for mark in ".,":
        if mark in proven or not len(marked[mark]) or (decimal and _MARKS[decimal] == mark):
            continue
        first = pc.index(pc.match_substring_regex(text, _grouped(mark)), True).as_py()
        if decimal or proven:
            thousands += [mark] if first >= 0 else []
        elif first >= 0 and (mark == "," or pc.any(pc.match_substring_regex(text, r"^-?\d{3}$")).as_py()):
            value = text[first].as_py()
            raise InputError(
                f"{place(first)}: {quoted(value)} may mean {value.replace(',', '.')} or "
                f"{value.replace(mark, '')}. Set data.decimal to the file's decimal mark: point or comma."
            )
    return thousands


def _parse_any(text: pa.ChunkedArray) -> np.ndarray:
    pointed = _pointed(text)
    if (values := _cast(pointed)) is not None:
        return values
    plain = pc.match_substring_regex(pointed, _PLAIN)
    values = pc.if_else(plain, pointed, "nan").cast(pa.float64()).to_numpy().copy()
    odd = pc.and_not(pc.match_substring_regex(text, r"^[\[+\x{2212}-]*\d[^a-zA-Z]*$"), plain)
    spellings = text.filter(odd).combine_chunks().dictionary_encode()
    parsed = np.array([_parse_odd(spelling) for spelling in spellings.dictionary.to_pylist()])
    values[mask(odd)] = parsed[spellings.indices.to_numpy()]
    return values


def _parse_odd(text: str) -> float:
    """Grouped digits, a typeset minus sign, or PsychoPy's list of one number."""
    text = re.sub(r"^\[(.*)\]$", r"\1", text).replace("\u2212", "-")
    grouped = re.fullmatch(r"([+-]?[1-9]\d{0,2}([\s'\u2019.,])\d{3}(?:\2\d{3})*)((?!\2)[.,]\d+)?", text)
    if grouped and (grouped[3] or grouped[2] not in ".,"):
        text = grouped[1].replace(grouped[2], "") + (grouped[3] or "")
    text = text.replace(",", ".")
    return float(text) if re.match(_PLAIN, text) else np.nan
