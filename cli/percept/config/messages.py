"""Pydantic's errors, reworded to name the file, the line and the nearest valid key."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo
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


def _fields_at(key: Key, schema: type[BaseModel]) -> dict[str, FieldInfo]:
    """The settings of the section at `key`. The numbers of a list's items are passed over."""
    fields = dict(schema.model_fields)
    for part in (part for part in key if not part.isdigit()):
        inner = sections_in(fields[part].annotation) if part in fields else ()
        fields = {name: field for section in inner for name, field in section.model_fields.items()}
    return {name: field for name, field in fields.items() if not field.exclude}


def key_in_words(dotted: str, schema: type[BaseModel]) -> str:
    """A setting's title, such as "Hidden units"; or else its name as words."""
    *section, name = dotted.split(".")
    field = _fields_at(tuple(section), schema).get(name)
    words = field.title if field and field.title else " ".join(dotted.split(".")[-2:]).replace("_", " ")
    items = [f"item {part} of {owner}" for owner, part in pairwise(section) if part.isdigit()]
    if items and not (field and field.title):
        words = name.replace("_", " ")
    return ", ".join([words[:1].upper() + words[1:], *items])


def _keys_below(section: Key, schema: type[BaseModel]) -> Iterator[Key]:
    for name in _fields_at(section, schema):
        yield (*section, name)
        yield from _keys_below((*section, name), schema)


def advice_on_unknown(key: Key, schema: type[BaseModel]) -> str:
    """Offers only keys of the same section, or this very name in one of its subsections."""
    section, name = key[:-1], key[-1].lower()
    names = [*_fields_at(section, schema), *(() if section else ["grid"])]
    nearest = [valid for valid in _keys_below(section, schema) if valid[-1] == name]
    nearest = nearest or [(*section, valid) for valid in get_close_matches(name, names, n=1, cutoff=0.7)]
    if nearest:
        return f"The nearest valid key is `{'` or `'.join(map('.'.join, nearest[:3]))}`."
    owner = f" of `{'.'.join(section)}`" if section else ""
    return f"The keys{owner} are {', '.join(names)}."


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
    within = (other for other in places if key and other[: len(key)] == key)
    around = (key[:length] for length in range(len(key), 0, -1))
    # A keyword in Python has an empty place, which must not give way to that of the section around it.
    return next((places[each] for each in [key, *within, *around] if each in places), None)


def _sentence(problem: ErrorDetails, key: Key, schema: type[BaseModel]) -> str:
    dotted, kind, given = ".".join(key), problem["type"], problem["input"]
    if kind == "extra_forbidden":
        return f"unknown key `{dotted}`. {advice_on_unknown(key, schema)}"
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
