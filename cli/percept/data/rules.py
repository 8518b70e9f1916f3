"""The comparisons of `data.keep`. They are matched against a pattern, never run as code."""

import re
from typing import NamedTuple

_QUOTED = r""""[^"]*"|'[^']*'"""
_COLUMN = rf"(?P<column>{_QUOTED}|`[^`]*`|[^=!<>\"'`]+?)"
_COMPARISON = re.compile(rf"{_COLUMN}\s*(?P<operator>[=!<>]=|[=<>])\s*(?P<values>{_QUOTED}|[^=!<>\"'&|,]+)")
_MEMBERSHIP = re.compile(rf"{_COLUMN}\s+(?P<operator>not in|in)\s*[\[(](?P<values>.+)[\])]")
_ITEM = re.compile(rf"{_QUOTED}|[^,\s][^,]*")


class Value(NamedTuple):
    text: str
    number: float | None
    """None for words and for anything in quotes."""


class Rule(NamedTuple):
    column: str
    operator: str
    """`in`, `not in`, `<`, `<=`, `>` or `>=`. Equality is membership of a list of one."""
    values: tuple[Value, ...]


def parse_rule(text: str) -> Rule:
    comparison = _COMPARISON.fullmatch(text.strip())
    match = comparison or _MEMBERSHIP.fullmatch(text.strip())
    if not match or re.search(r"\s(and|or)\s", re.sub(_QUOTED, "", match["values"]), re.IGNORECASE):
        raise ValueError(
            f"{text!r} is not one comparison such as Block > 2, Task != practice or Task in [a, b]. "
            "Give each comparison its own list item, and put quotes around a value with odd characters"
        )
    items = [match["values"]] if comparison else _ITEM.findall(match["values"])
    values = tuple(_value(item.strip()) for item in items)
    operator = {"=": "in", "==": "in", "!=": "not in"}.get(match["operator"], match["operator"])
    if not operator.endswith("in") and values[0].number is None:
        raise ValueError(f"{text!r} needs a number, with a decimal point if any, after {operator}")
    return Rule(_unquoted(match["column"]), operator, values)


def _value(text: str) -> Value:
    is_number = re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", text)
    return Value(_unquoted(text), float(text) if is_number else None)


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(rf"{_QUOTED}|`[^`]*`", text) else text
