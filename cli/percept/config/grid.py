"""A grid: every combination of the listed values, each a validated config of its own."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

from percept import limits
from percept.config.draft import Draft
from percept.config.resolved import one_line, plain
from percept.config.schema import RunConfig
from percept.config.yaml_text import Entry, Key
from percept.errors import InputError


def grid_configs(draft: Draft) -> list[RunConfig]:
    """One config per point, the last key varying fastest. With no grid there is one point."""
    axes = list(draft.grid.values())
    size = math.prod(len(axis.value) for axis in axes)
    if size > limits.GRID_POINTS:
        raise InputError(f"The grid has {size:,} points; the limit is {limits.GRID_POINTS:,}.")
    configs = [
        draft.with_entries(Entry(axis.key, value, axis.place) for axis, value in zip(axes, point, strict=True))
        for point in product(*(axis.value for axis in axes))
    ]
    validated = [config.validate() for config in configs]
    values = [plain(config) for config in validated]
    for axis in axes:
        if len(axis_values(values, axis.key)) < len(axis.value):
            raise InputError(f"{axis.place or 'grid'}: the grid lists a value of `{'.'.join(axis.key)}` twice.")
    return validated


def value_at(values: Any, key: Key) -> Any:
    for part in key:
        values = values[int(part)] if isinstance(values, list) else values[part]
    return values


def axis_values(points: Sequence[dict[str, Any]], key: Key) -> list[Any]:
    return list({repr(value): value for value in (value_at(point, key) for point in points)}.values())


def point_label(point: dict[str, Any], keys: Sequence[Key]) -> str:
    return ", ".join(f"{'.'.join(key)}={one_line(value_at(point, key))}" for key in keys)


def shared_values(points: Sequence[dict[str, Any]], keys: Sequence[Key]) -> dict[str, Any]:
    """What all resolved points agree on. A setting that follows from a varied key is left to follow again."""
    shared = {}
    for name, first in points[0].items():
        values = [point[name] for point in points]
        inner_keys = [key[1:] for key in keys if key[0] == name]
        varied_by_item = isinstance(first, list) and inner_keys and all(inner_keys)
        if varied_by_item or all(value == first for value in values):
            shared[name] = first
        elif all(isinstance(value, dict) for value in values) and all(inner_keys):
            shared[name] = shared_values(values, inner_keys)
    return shared
