"""The `data:` section of a config."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from percept.config.schema import InputPath, Many, Settings
from percept.data.rules import parse_rule


def _rule(text: str) -> str:
    parse_rule(text)
    return text


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, UnicodeError):
        raise ValueError(f"{name!r} is not a text encoding; try utf-8, cp1252 or utf-16") from None
    return name


def _name_pattern(pattern: str) -> str:
    fields = re.findall(r"\{(\w+)\}", pattern)
    if not fields or len(set(fields)) < len(fields) or len(fields) + pattern.count("*") > 6:
        raise ValueError("should be like 'sub-{subject}_*', with different names and at most six {} and *")
    return pattern


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
"""The name of a column, or its position where `header` is false."""


class TableSettings(Settings):
    """Where a table is and how to read it."""

    path: InputPath | None = None
    """A text, Excel, Parquet, MATLAB or JSON file, a folder of them, or a glob such as `raw/**/*.csv`."""
    keep: Many[Annotated[Name, AfterValidator(_rule)]] = Field([], max_length=100)
    """Comparisons that a row must all pass, such as `Block > 2` or `Task != practice`."""
    missing: Many[str] = Field([], max_length=100)
    """Further values that mean "no response", such as `-1` or `timeout`. Those rows are dropped."""
    file_name: Annotated[Name, AfterValidator(_name_pattern)] | None = None
    """A pattern such as `sub-{subject}_*`. Each `{name}` in it becomes a column, cut from the file's name."""
    header: bool = True
    """With `false`, the columns have no names and are given by position, counting from 1."""
    encoding: Annotated[str, AfterValidator(_encoding)] = "utf-8"
    """The encoding of text files. Excel on Windows may write `cp1252` or `utf-16`."""
    sheet: Many[str] = Field([], max_length=1000)
    """The sheet, or sheets, to read from a workbook. The sheet's name is available as the column `sheet`."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark. Needed only where a file leaves open whether 1,250 is more than a thousand."""
    unreadable: Literal["stop", "drop"] = "stop"
    """What to do about rows with text, such as `800+`, where a number should be."""
    duplicates: Literal["stop", "keep", "drop"] = "stop"
    """What to do about rows that seem to have been read twice."""
    case: Literal["stop", "keep", "merge"] = "stop"
    """What to do about labels that differ only in upper and lower case, or as `1` does from `1.0`."""
