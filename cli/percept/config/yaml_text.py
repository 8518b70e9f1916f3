"""YAML read as text, with the place of every key. The schema, not YAML, says what is a number."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from percept import limits
from percept.config.schema import FileText
from percept.errors import InputError

Key = tuple[str, ...]

HASH, COLON = "\ue000", "\ue001"
"""These stand in for `#` and `:` while YAML reads a value from the command line, where those are plain text."""
NOT_PLAIN_TEXT = r"""
    \[ (.*\] | [^\]]*)                       # a list, or one that was left open
    | \{ (.*:.* | \s*) \}                    # a section
    | "(\\.|[^"\\])*" | '([^']|'')*'         # one quoted value
    | null | Null | NULL | ~ |
"""


class Entry(NamedTuple):
    key: Key
    value: Any
    place: str


class YamlText:
    """One YAML document. `name` is what messages call it, and `folder` is where its paths start."""

    def __init__(self, text: str | bytes, name: str, folder: Path, *, lines: bool = True) -> None:
        self.name, self.folder, self.lines = name, folder, lines
        self.inner_places: dict[Key, str] = {}
        self._values = 0
        if len(text) > limits.CONFIG_BYTES:
            raise InputError(f"{name}: a config may be at most {limits.CONFIG_BYTES // 1024} KB.")
        try:
            self._check_events(text)
            self.root = yaml.compose(text, yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            raise InputError(
                f"{self._place(error.problem_mark)}: not valid YAML: {error.problem}. "
                "Use plain spaces (no tab or no-break space), and quote text that holds any of : # * [ { , %"
            ) from None
        except yaml.YAMLError:
            raise InputError(f"{name}: not YAML text. Save it as plain text in UTF-8.") from None

    def entries(self) -> list[Entry]:
        """The document's settings. `a.b: 1` and `a: {b: 1}` give the same entry."""
        if self.root is None or self.root.tag.endswith(":null"):
            return []
        if not isinstance(self.root, yaml.MappingNode):
            raise InputError(f"{self.name}: expected lines of the form `key: value`, with a space after `:`.")
        found: dict[Key, Entry] = {}
        for entry in self._entries(self.root, ()):
            self._refuse_repeat(entry.key, entry.place, found[entry.key].place if entry.key in found else None)
            found[entry.key] = entry
        for entry in found.values():
            for outer in (entry.key[:length] for length in range(1, len(entry.key))):
                if outer in found and not isinstance(found[outer].value, list):
                    self._refuse_repeat(outer, found[outer].place, entry.place)
        return list(found.values())

    def value(self, key: Key) -> Any:
        """The whole document, as the value of `key`."""
        return None if self.root is None else self._value(self.root, key)

    def _check_events(self, text: str | bytes) -> None:
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            self._count(depth, event.start_mark)
            if isinstance(event, yaml.ScalarEvent) and not event.style and "\xa0" in event.value:
                raise InputError(
                    f"{self._place(event.start_mark)}: a no-break space, as pasted from a page. "
                    "Type a plain space, or put quotes around the value."
                )
        self._values = 0

    def _count(self, depth: int, mark: Any) -> None:
        self._values += 1
        if depth > limits.CONFIG_DEPTH:
            raise InputError(f"{self._place(mark)}: nested more than {limits.CONFIG_DEPTH} levels deep.")
        if self._values > limits.CONFIG_VALUES:
            raise InputError(f"{self.name}: more than {limits.CONFIG_VALUES:,} values, counting aliases.")

    def _place(self, mark: Any) -> str:
        return f"{self.name}, line {mark.line + 1}" if self.lines and mark else self.name

    @staticmethod
    def _refuse_repeat(key: Key, place: str, earlier: str | None) -> None:
        if earlier:
            raise InputError(f"{place}: the key `{'.'.join(key)}` is repeated; it is also at {earlier}.")

    def _pairs(self, node: yaml.MappingNode, key: Key) -> Iterator[tuple[str, yaml.Node, str]]:
        seen: dict[str, str] = {}
        for name, child in node.value:
            place = self._place(name.start_mark)
            self._count(len(key), name.start_mark)
            if not isinstance(name, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a name.")
            self._refuse_repeat((*key, name.value), place, seen.get(name.value))
            seen[name.value] = self.inner_places[*key, name.value] = place
            yield name.value, child, place

    def _entries(self, node: yaml.MappingNode, key: Key) -> Iterator[Entry]:
        for name, child, place in self._pairs(node, key):
            inner = (*key, *name.split("."))
            if isinstance(child, yaml.MappingNode) and child.value:
                yield from self._entries(child, inner)
            else:
                yield Entry(inner, self._value(child, inner), place)

    def _value(self, node: yaml.Node, key: Key) -> Any:
        self._count(len(key), node.start_mark)
        if isinstance(node, yaml.MappingNode):
            return {name: self._value(child, (*key, name)) for name, child, _ in self._pairs(node, key)}
        if isinstance(node, yaml.SequenceNode):
            return [self._value(child, (*key, str(index))) for index, child in enumerate(node.value)]
        if node.tag.endswith(":null"):
            return None
        return _file_text(node.value if self.lines else node.value.replace(HASH, "#").replace(COLON, ":"), self.folder)


def _file_text(typed: str, folder: Path) -> FileText:
    text = FileText(typed)
    text.folder = folder
    return text


def typed_value(text: str, key: Key, place: str) -> Any:
    """A value from the command line. Unless it is null, quoted, a list or a section, it is text as typed."""
    text = text.strip()
    if re.fullmatch(NOT_PLAIN_TEXT, text, re.DOTALL | re.VERBOSE):
        if "{" not in text:  # Only braces make a section here, so a colon is part of a value.
            text = text.replace(":", COLON)
        return YamlText(text.replace("#", HASH), place, Path.cwd(), lines=False).value(key)
    return _file_text(text, Path.cwd())
