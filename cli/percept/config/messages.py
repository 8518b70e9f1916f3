"""Pydantic's errors, reworded to name the file, the line and the nearest valid key."""

from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from percept.config.yaml_text import Key

MOST_PROBLEMS = 5
WORDING = {
    "int_parsing": "should be a whole number, written without commas",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number, written with a decimal point",
    "model_type": "should be a section of keys",
    "missing": "is required",
}


def sections_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for inner in get_args(annotation):
        yield from sections_in(inner)


def valid_keys(section: type[BaseModel]) -> Iterator[Key]:
    for name, field in section.model_fields.items():
        if not field.exclude:
            yield (name,)
            yield from ((name, *key) for inner in sections_in(field.annotation) for key in valid_keys(inner))


def nearest_key(key: Key, schema: type[BaseModel]) -> str:
    """Prefers a like name, then the same section."""
    named = tuple(part for part in key if not part.isdigit()) or key

    def likeness(valid: Key) -> float:
        return SequenceMatcher(None, named[-1].lower(), valid[-1]).ratio() + 0.25 * (valid[:-1] == named[:-1])

    keys = [*valid_keys(schema), ("grid",)]
    best = max(map(likeness, keys))
    return " or ".join([f"`{'.'.join(valid)}`" for valid in keys if likeness(valid) == best][:3])


def _key_as_typed(problem: ErrorDetails, values: Any) -> Key:
    """The problem's location, less the names that pydantic gives to the members of a union."""
    key = []
    for part in problem["loc"]:
        if (isinstance(values, dict) and part in values) or (
            isinstance(values, list) and isinstance(part, int) and part < len(values)
        ):
            values = values[int(part)] if isinstance(values, list) else values[part]
            key.append(str(part))
    return (*key, str(problem["loc"][-1])) if problem["type"] == "missing" else tuple(key)


def _place_of(key: Key, places: Mapping[Key, str]) -> str | None:
    around = (places.get(key[:length]) for length in range(len(key), 0, -1))
    within = (place for other, place in places.items() if key and other[: len(key)] == key)
    return next(filter(None, [places.get(key), *within, *around]), None)


def _sentence(problem: ErrorDetails, key: Key, schema: type[BaseModel]) -> str:
    dotted, kind, given = ".".join(key), problem["type"], problem["input"]
    if kind == "extra_forbidden":
        return f"unknown key `{dotted}`. The nearest valid key is {nearest_key(key, schema)}."
    cause = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if kind == "too_short" and not given:
        cause = "should not be empty"
    cause = WORDING.get(kind, cause).rstrip(".")
    if kind != "value_error" and not isinstance(given, dict | list):
        cause += f" (got {'nothing' if given is None else str(given)[:60]})"
    return f"`{dotted}`: {cause}." if key else f"{cause}."


def explain(error: ValidationError, schema: type[BaseModel], values: Any, places: Mapping[Key, str]) -> str:
    lines: dict[Key, str] = {}
    for problem in error.errors():
        key = _key_as_typed(problem, values)
        if key not in lines and len(lines) < MOST_PROBLEMS:
            place, sentence = _place_of(key, places), _sentence(problem, key, schema)
            lines[key] = f"{place}: {sentence}" if place else sentence
    return "\n".join(lines.values())
