"""The kinds of value in a `stream` config, with their limits."""

import re
from collections.abc import Callable, Sized
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WrapValidator

from percept.config.schema import Distinct
from percept.paradigms.streaming.settings import Milliseconds
from percept.paradigms.streaming.units import FLUCTUATING

LONGEST_WINDOW = 2000
LONGEST_BUILDUP = 5000
MOST_MAP_POINTS = 200_000
MOST_STEPS = 1000


def _one_message(value: object, handler: Callable[[object], object]) -> object:
    """Pydantic would report each side of the union by itself."""
    try:
        return handler(value)
    except ValueError:
        raise ValueError(f"W should be a positive number, from 1e-6 to 1e6, or `{FLUCTUATING}`") from None


def _expand_range(value: object) -> object:
    """Read `0 to 12 by 0.25` as a list."""
    found = re.fullmatch(r"(\S+) to (\S+) by (\S+)", value) if isinstance(value, str) else None
    if not found:
        return value.tolist() if hasattr(value, "tolist") else value
    first, last, step = map(float, found.groups())
    if not (step > 0 and 0 <= (last - first) / step < MOST_STEPS):
        raise ValueError(f"a range should rise, by a positive step, through at most {MOST_STEPS} values")
    return [round(first + index * step, 10) for index in range(int((last - first) / step + 1e-9) + 1)]


def at_most(limit: int) -> AfterValidator:
    def check(items: Sized | None) -> Sized | None:
        if items is not None and len(items) > limit:
            raise ValueError(f"should list at most {limit} values")
        return items

    return AfterValidator(check)


FixedW = Annotated[float, Field(gt=0), Field(ge=1e-6, le=1e6)]
W = Annotated[FixedW | Literal["fluctuating"], WrapValidator(_one_message)]
Soa = Annotated[float, Field(gt=0, le=1e6)]
Separation = Annotated[float, Field(ge=0, le=1e4)]

Soas = Annotated[Distinct[Soa], BeforeValidator(_expand_range), AfterValidator(sorted)]
ManyMilliseconds = Annotated[Distinct[Milliseconds], BeforeValidator(_expand_range), AfterValidator(sorted)]
Separations = Annotated[Distinct[Separation], BeforeValidator(_expand_range), AfterValidator(sorted)]
