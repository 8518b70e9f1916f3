"""The experiments. Each folder here is one, and is found by being here."""

from __future__ import annotations

import pkgutil
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Literal


@dataclass(frozen=True)
class Experiment:
    """A folder's `__init__.py` holds one of these as `EXPERIMENT`, and imports nothing else.

    The rest is loaded when it is needed:

    - `config.Config`, a `RunConfig`
    - `tasks.plan(config) -> Plan`
    - `tables.tabulate(plan, results) -> Results`, with one result per task, in order
    - `report.describe(run) -> Report`
    - optionally `stored.StoredRun`, a `Run` with methods of its own
    """

    name: str
    about: str
    source: Literal["data", "run"] | None = None
    """Whether it takes `--data` (which sets `data.path`) or `--run` (which sets `run`)."""
    options: tuple[Literal["run", "quick"], ...] = ()
    """Further options that each set the key of their name."""
    builds_on: str | None = None
    """The experiment whose newest run is the default `run`."""

    @property
    def package(self) -> str:
        return f"{__name__}.{self.name.replace('-', '_')}"

    def part(self, module: Literal["config", "tasks", "tables", "report", "stored"]) -> ModuleType:
        return import_module(f"{self.package}.{module}")


@cache
def experiments() -> dict[str, Experiment]:
    folders = (found.name for found in pkgutil.iter_modules(__path__) if found.ispkg)
    found = [import_module(f"{__name__}.{folder}").EXPERIMENT for folder in folders]
    # Each is followed by those that build on it.
    found.sort(key=lambda each: (each.builds_on or each.name, bool(each.builds_on)))
    return {experiment.name: experiment for experiment in found}
