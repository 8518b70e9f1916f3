"""The types that configs are made of.

Every value in a file or a `--set` reaches pydantic as text, and its field's type says how to read it.
That is why `1e-3` is a number in one place and `010` stays a label in another.
"""

import math
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, InstanceOf, model_validator
from pydantic.json_schema import SkipJsonSchema

from percept.config.own_models import OwnModel

Item = TypeVar("Item")


class FileText(str):
    """A value as typed in a config file, which remembers the folder of that file."""

    folder: Path


def _whole_number(value: Any) -> Any:
    """Read `3e6` and `3_000_000` as whole numbers."""
    if isinstance(value, bool):
        raise ValueError("should be a whole number")
    try:
        number = Decimal(value) if isinstance(value, str) else None
    except InvalidOperation:
        return value
    fits = number is not None and number.is_finite() and number.adjusted() < 30
    return int(number) if fits and number is not None and number == int(number) else value


def _yaml_infinity(value: Any) -> Any:
    return math.inf if isinstance(value, str) and value.lower() == ".inf" else value


def _absolute(value: Any) -> Any:
    if not isinstance(value, str | Path):
        return value
    folder = value.folder if isinstance(value, FileText) else Path.cwd()
    return (folder / Path(value).expanduser()).resolve()


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _distinct(values: list[Any]) -> list[Any]:
    for position, value in enumerate(values):
        if value in values[:position]:
            raise ValueError(f"lists {value} twice")
    return values


Whole = Annotated[int, BeforeValidator(_whole_number)]
Count = Annotated[int, Field(ge=1), BeforeValidator(_whole_number)]
Positive = Annotated[float, Field(gt=0)]
PositiveOrInfinite = Annotated[float, Field(gt=0, allow_inf_nan=True), BeforeValidator(_yaml_infinity)]
InputPath = Annotated[Path, BeforeValidator(_absolute)]
"""Relative to the config file that holds it, or else to the working directory."""
Many = Annotated[list[Item], BeforeValidator(_as_list)]
"""A list, where a single value stands for a list of one."""
Distinct = Annotated[
    list[Item], Field(min_length=1, max_length=1000), BeforeValidator(_as_list), AfterValidator(_distinct)
]
"""Like `Many`, but not empty and with no repeats."""


class Settings(BaseModel):
    """A section of a config. A field's docstring is its entry in the config reference."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _empty_section(cls, values: Any) -> Any:
        """YAML reads a section whose keys are all commented out as null."""
        return {} if values is None else values


class RunConfig(Settings):
    """What the config of every experiment holds."""

    seed: Whole = Field(0, ge=0, lt=2**32, title="Seed")
    """Every random number of the run derives from this."""
    repeats: SkipJsonSchema[Path | None] = Field(None, exclude=True)
    """The run whose own `config.yaml` this is, so that the inputs which that run kept can be used."""
    own_models: SkipJsonSchema[tuple[InstanceOf[OwnModel], ...]] = Field((), exclude=True)
    """The models given with `--model` or as objects. A config can name them, but never brings them."""
