"""The experiments that are installed. They are plug-ins: found by their folders, and loaded by name."""

from __future__ import annotations

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Literal

PLUG_INS = "percept.experiments"

PartName = Literal["config", "tasks", "tables", "report", "stored", "format1"]


@dataclass(frozen=True)
class Experiment:
    """A folder's `__init__.py` holds one of these as `EXPERIMENT`, and imports nothing else.

    The rest is loaded when it is needed:

    - `config.Config`, a `RunConfig`
    - `tasks.plan(config) -> Plan`
    - `tables.tabulate(plan, results) -> Results`, with one result per task, in order
    - `report.describe(run) -> Report`
    - optionally `stored.StoredRun`, a `Run` with methods of its own
    - optionally `format1`, which brings runs of that format up to date as they are read
    """

    name: str
    about: str
    source: Literal["data", "run"] | None = None
    """Whether it takes `--data` (which sets `data.path`) or `--run` (which sets `run`)."""
    options: tuple[Literal["run", "quick"], ...] = ()
    """Further options that each set the key of their name."""
    builds_on: str | tuple[str, ...] = ()
    """The experiments whose newest run is the default `run`. Where there is none, the first is run."""
    model_class: str | None = None
    """The class of users' own models, as `module:name`. With it, the command takes `--model FILE`."""

    @property
    def foundations(self) -> tuple[str, ...]:
        return (self.builds_on,) if isinstance(self.builds_on, str) else self.builds_on

    @property
    def function_name(self) -> str:
        return self.name.replace("-", "_")

    def has(self, module: PartName) -> bool:
        return find_spec(f"{PLUG_INS}.{self.function_name}.{module}") is not None

    def part(self, module: PartName) -> ModuleType:
        return import_module(f"{PLUG_INS}.{self.function_name}.{module}")


@cache
def experiments() -> dict[str, Experiment]:
    folders = (found.name for found in pkgutil.iter_modules(import_module(PLUG_INS).__path__) if found.ispkg)
    found = [import_module(f"{PLUG_INS}.{folder}").EXPERIMENT for folder in folders]
    # Each is followed by those that build on it.
    found.sort(key=lambda each: (*each.foundations[:1], each.name))
    return {experiment.name: experiment for experiment in found}
