"""The kinds of value in a `stream` config, with their limits."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator

from percept.config.schema import Distinct

FLUCTUATING = "fluctuating"
LONGEST_WINDOW = 2000
LONGEST_BUILDUP = 5000
MOST_MAP_POINTS = 200_000
MOST_STEPS = 1000


def _one_message(value: Any, handler: Any) -> Any:
    """Pydantic would report each side of the union by itself."""
    try:
        return handler(value)
    except ValueError:
        raise ValueError(f"W should be a positive number, from 1e-6 to 1e6, or `{FLUCTUATING}`") from None


def _expand_range(value: Any) -> Any:
    """Read `0 to 12 by 0.25` as a list."""
    found = re.fullmatch(r"(\S+) to (\S+) by (\S+)", value) if isinstance(value, str) else None
    if not found:
        return value.tolist() if hasattr(value, "tolist") else value
    first, last, step = map(float, found.groups())
    if not (step > 0 and 0 <= (last - first) / step < MOST_STEPS):
        raise ValueError(f"a range should rise, by a positive step, through at most {MOST_STEPS} values")
    return [round(first + index * step, 10) for index in range(int((last - first) / step + 1e-9) + 1)]


def _not_seconds(milliseconds: float) -> float:
    if milliseconds < 5:
        raise ValueError(f"is in milliseconds, at least 5; for {milliseconds:g} s, write {milliseconds * 1e3:g}")
    return milliseconds


FixedW = Annotated[float, Field(gt=0), Field(ge=1e-6, le=1e6)]
W = Annotated[FixedW | Literal["fluctuating"], WrapValidator(_one_message)]
Soa = Annotated[float, Field(gt=0, le=1e6)]
Milliseconds = Annotated[float, Field(gt=0, le=1e6), AfterValidator(_not_seconds)]
Separation = Annotated[float, Field(ge=0, le=1e4)]

Soas = Annotated[Distinct[Soa], BeforeValidator(_expand_range), AfterValidator(sorted)]
ManyMilliseconds = Annotated[Distinct[Milliseconds], BeforeValidator(_expand_range), AfterValidator(sorted)]
Separations = Annotated[Distinct[Separation], BeforeValidator(_expand_range), AfterValidator(sorted)]
