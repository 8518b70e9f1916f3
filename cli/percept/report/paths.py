"""Keeping the folders of this machine out of a report."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePath, PurePosixPath, PureWindowsPath
from typing import Any, TypeVar

from percept.report.content import Report

Values = TypeVar("Values")


def _absolute_paths(value: object) -> Iterator[PurePath]:
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _absolute_paths(inner)
    elif isinstance(value, str):
        path = (PurePosixPath if value.startswith("/") else PureWindowsPath)(value)
        if path.is_absolute() and len(path.parts) > 2:  # A label may start with a slash too.
            yield path


def _short_names(paths: set[PurePath]) -> dict[str, str]:
    """Each path's name, with only as many folders as tell it from others of that name."""
    alike = defaultdict(list)
    for path in paths:
        alike[path.name].append(path)
    names: dict[str, str] = {}
    for group in alike.values():
        length = 1
        while len({path.parts[-length:] for path in group}) < len(group):
            length += 1
        names |= {str(path): "/".join(path.parts[1:][-length:]) for path in group}
    return names


class PathHider:
    """Shortens, wherever they appear, the absolute paths that are among `values`."""

    def __init__(self, values: object) -> None:
        self.names = _short_names(set(_absolute_paths(values)))
        self.pattern = re.compile("|".join(map(re.escape, sorted(self.names, key=len, reverse=True))) or "(?!)")

    def within(self, values: Values) -> Values:
        def shorten(value: object) -> Any:
            if isinstance(value, str):
                return self.pattern.sub(lambda found: self.names[found[0]], value)
            if isinstance(value, dict):
                return {name: shorten(inner) for name, inner in value.items()}
            return [shorten(item) for item in value] if isinstance(value, list | tuple) else value

        return shorten(values)

    def report(self, report: Report) -> Report:
        return replace(
            report,
            title=self.within(report.title),
            tables=[replace(each, rows=self.within(each.rows), note=self.within(each.note)) for each in report.tables],
            figures=[replace(each, caption=self.within(each.caption)) for each in report.figures],
            methods=self.within(report.methods),
            cautions=self.within(report.cautions),
        )
