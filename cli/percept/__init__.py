"""percept: an experiment runner for models of perception. See docs/python.md.

Names are imported on first use, so that `import percept` and `percept --help` stay quick.
Editors and type checkers read their signatures from `__init__.pyi`.
"""

from importlib import import_module

from percept.catalogue import experiments as _experiments
from percept.errors import InputError, PerceptError, RunError

__all__ = ["InputError", "PerceptError", "RunError"]

_HOMES = {
    "Run": "percept.runner.stored",
    "load_run": "percept.runner.stored",
    "list_runs": "percept.runner.history",
    "compare_runs": "percept.runner.history",
    "resume": "percept.api",
    "redraw": "percept.api",
    "inspect": "percept.inspection",
    "fetch": "percept.fetching",
}


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(import_module(_HOMES[name]), name)
    if experiment := _experiments().get(name.replace("_", "-")):
        return import_module("percept.api").function_for(experiment)
    raise AttributeError(f"module 'percept' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_HOMES, *(each.function_name for each in _experiments().values())])
