"""A config before validation: a file or preset, with overrides laid over it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from percept import limits
from percept.config.messages import explain
from percept.config.presets import presets
from percept.config.resolved import plain
from percept.config.schema import RunConfig
from percept.config.yaml_text import Entry, Key, YamlText, typed_value
from percept.errors import InputError


class Preset(str):
    """A preset's name that no file in the working directory can stand in for."""


NOT_SETTINGS = [name for name, field in RunConfig.model_fields.items() if field.exclude]

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None


def parse_assignment(option: str, assignment: str) -> Entry:
    """`--set KEY=VALUE` or `--grid KEY=V1,V2`, read as a file's `KEY: VALUE` is, but with no comments."""
    name, equals, text = assignment.partition("=")
    place, key = f"{option} {assignment[:80]}", tuple(name.strip().split("."))
    if not equals or not all(key):
        raise InputError(f"{place}: expected KEY=VALUE.")
    if option == "--grid":
        key, text = ("grid", *key), f"[{text}]"
    return Entry(key, typed_value(text, key, place), place)


def keyword_entries(settings: Mapping[str, Any], place: str = "") -> list[Entry]:
    """Python's form of `--set`. Keys may be dotted, and sections may be nested."""
    return [Entry(tuple(name.split(".")), value, place) for name, value in settings.items()]


def _plain_copy(value: Any) -> Any:
    """From Python, a path may be a `Run`, and a number or a list may be NumPy's."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else deepcopy(value)


class Draft:
    def __init__(self, schema: type[RunConfig]) -> None:
        self.schema = schema
        self.values: dict[str, Any] = {}
        self.places: dict[Key, str] = {}
        self.grid: dict[Key, Entry] = {}
        self.file: Path | None = None
        self.read_in: dict[Key, str] = {}
        """Where the file or preset sets or varies each key."""
        self.overridden: dict[Key, str] = {}
        """The same, for what has been set or varied since."""

    @classmethod
    def read(cls, schema: type[RunConfig], experiment: str, source: ConfigSource) -> Draft:
        """`source` is a file, a preset's name, a mapping, or None for the experiment's own preset."""
        draft = cls(schema)
        if isinstance(source, Mapping):
            return draft.update(keyword_entries(source))
        shipped, name = presets(experiment), experiment if source is None else os.fspath(source)
        path = Path(name).expanduser()
        if source is not None and not isinstance(source, Preset) and path.is_file():
            draft.file = path.resolve()
            try:
                with path.open("rb") as file:
                    document = YamlText(file.read(limits.CONFIG_BYTES + 1), name, draft.file.parent)
            except OSError as error:
                raise InputError(f"Cannot read the config {name}: {error.strerror}.") from None
        elif name in shipped:
            document = YamlText(shipped[name], f"preset {name}", Path.cwd())
        else:
            raise InputError(
                f"No config file or preset named {name}. The presets of {experiment}: {', '.join(shipped)}."
            )
        for entry in sorted(document.entries(), key=lambda entry: entry.key[0] == "grid"):
            draft.update([entry])
        draft.places = document.inner_places | draft.places
        draft.read_in, draft.overridden = draft.overridden, {}
        return draft

    def update(self, entries: Iterable[Entry]) -> Draft:
        """A later entry wins. Sections merge; lists are replaced whole, or by item as in `sensors.0.name`."""
        for key, value, place in entries:
            if isinstance(value, Mapping) and value:
                inner = keyword_entries(value, place)
                self.update(entry._replace(key=(*key, *entry.key)) for entry in inner)
            elif key[0] == "grid":
                self._vary(Entry(key[1:], value, place))
            elif key[0] in NOT_SETTINGS:
                raise InputError(f"{place or key[0]}: `{key[0]}` is not a setting.")
            else:
                self.grid.pop(key, None)
                if outer := next((axis for axis in self.grid if axis == key[: len(axis)]), None):
                    raise InputError(
                        f"{place or '.'.join(key)}: the grid sets all of `{'.'.join(outer)}`, which would undo this. "
                        "Change the grid's values instead."
                    )
                self._assign(key, value, place)
                self.overridden[key] = place
        return self

    def rewrite(self, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        """`change` sees the values as `config.yaml` holds them, with any `grid` by dotted key."""
        grid = {".".join(key): axis.value for key, axis in self.grid.items()}
        self.values = dict(change(self.values | {"grid": grid} if grid else self.values))
        axes = keyword_entries(self.values.pop("grid", {}))
        self.grid = {axis.key: self.grid.get(axis.key, axis)._replace(value=axis.value) for axis in axes}

    def with_entries(self, entries: Iterable[Entry]) -> Draft:
        other = Draft(self.schema)
        other.values, other.places = deepcopy(self.values), dict(self.places)
        return other.update(entries)

    def validate(self) -> Any:
        try:
            return self.schema.model_validate(self.values)
        except ValidationError as error:
            raise InputError(explain(error, self.schema, self.values, self.places)) from None

    def _vary(self, entry: Entry) -> None:
        if not entry.key and not entry.value:
            self.grid.clear()
            return
        values = _plain_copy(entry.value)
        if not entry.key or not isinstance(values, list | tuple | range) or not values:
            name = ".".join(("grid", *entry.key))
            raise InputError(f"{entry.place or 'grid'}: `{name}` needs values, as in `grid.seed: [1, 2]`.")
        if entry.key[-1].isdecimal():
            raise InputError(f"{entry.place or 'grid'}: vary the whole list `{'.'.join(entry.key[:-1])}`, not an item.")
        self.grid[entry.key] = entry._replace(value=values)
        self.overridden[entry.key] = entry.place

    def _assign(self, key: Key, value: Any, place: str) -> None:
        holder: Any = self.values
        for depth, part in enumerate(key):
            slot: Any = part
            if isinstance(holder, list):
                if not part.isdecimal() or int(part) >= len(holder):
                    raise InputError(
                        f"{place or '.'.join(key)}: `{'.'.join(key[:depth])}` is a list of {len(holder)}; "
                        "name an item by its number, counting from 0."
                    )
                slot = int(part)
            if depth == len(key) - 1:
                holder[slot] = _plain_copy(value)
                break
            inner = holder[slot] if isinstance(holder, list) else holder.get(slot)
            if not isinstance(inner, dict | list):
                default = self._default(key[: depth + 1])
                if key[depth + 1].isdecimal() and not isinstance(default, list):
                    name = ".".join(key[: depth + 1])
                    raise InputError(f"{place or name}: `{name}` has no list to change an item of. Give all of it.")
                holder[slot] = default if isinstance(default, list) else {}
            holder = holder[slot]
        self.places = {other: at for other, at in self.places.items() if other[: len(key)] != key}
        self.places[key] = place

    def defaults(self) -> dict[str, Any]:
        return plain(self.schema.model_construct().model_dump(warnings=False))

    def _default(self, key: Key) -> object:
        value: object = self.defaults()
        for part in key:
            value = value.get(part) if isinstance(value, dict) else None
        return value
