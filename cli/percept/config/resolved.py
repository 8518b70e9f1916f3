"""Validated configs as plain values and as YAML."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel


def plain(value: Any) -> Any:
    """Dicts, lists, text and numbers. Unlike pydantic's JSON mode, this keeps an infinite H."""
    if isinstance(value, BaseModel):
        return plain(value.model_dump())
    if isinstance(value, Mapping):
        return {str(name): plain(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner) for inner in value]
    return str(value) if isinstance(value, Path | str) else value


def flatten(values: Mapping[str, Any], prefix: str = "", *, numbering: bool = False) -> dict[str, Any]:
    """Sections become dotted keys. With `numbering`, so do the items of a list of sections."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        if numbering and isinstance(value, list) and any(isinstance(item, Mapping) for item in value):
            value = {str(index): item for index, item in enumerate(value)}
        is_section = isinstance(value, Mapping) and value
        flat |= flatten(value, f"{prefix}{name}.", numbering=numbering) if is_section else {prefix + name: value}
    return flat


def to_yaml(values: Mapping[str, Any]) -> str:
    return yaml.dump(values, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def one_line(value: Any) -> str:
    """A value as it would be typed in `--set`."""
    if isinstance(value, str):
        return value
    return yaml.safe_dump([value], default_flow_style=True, width=math.inf, allow_unicode=True).strip()[1:-1]


class _Dumper(yaml.SafeDumper):
    """Sections as blocks, and lists of single values on one line."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        inline = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=inline)


_Dumper.add_representer(list, _Dumper.represent_list)
