"""The options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from percept.config.yaml_text import Entry

Config = Annotated[str | None, Argument(metavar="[CONFIG]", help="A YAML file or a preset's name.", show_default=False)]
Data = Annotated[str | None, Option("--data", metavar="PATH", help="A data file, a folder or a quoted glob.")]
RunName = Annotated[str | None, Option("--run", metavar="RUN", help="The run to build on. Default: the newest.")]
Model = Annotated[
    list[Path] | None, Option("--model", metavar="FILE", help="A Python file with a model of your own. Repeatable.")
]
Set = Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Override a setting. Repeatable.")]
Grid = Annotated[list[str] | None, Option("--grid", metavar="KEY=V1,V2", help="Run every combination. Repeatable.")]
Seed = Annotated[str | None, Option("--seed", metavar="N", help="The seed of every random number.")]
Out = Annotated[Path | None, Option("--out", metavar="DIR", help="The run directory, new or empty.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="Tasks at once. Default: one per core.")]
Cluster = Annotated[str | None, Option("--cluster", metavar="ADDRESS", help="A Dask scheduler, or `local`.")]
Quick = Annotated[bool, Option("--quick", help="Smaller runs, which leave some claims untested.")]
DryRun = Annotated[bool, Option("--dry-run", help="Print the config, tasks and memory, and run nothing.")]
Json = Annotated[bool, Option("--json", help="Print JSON alone on standard output.")]


def overrides(assignments: list[str] | None, grid: list[str] | None = None, **named: str | bool | None) -> list[Entry]:
    """`--set`, then options such as `--data` that stand for one setting, then `--grid`."""
    from percept.config.draft import parse_assignment
    from percept.config.yaml_text import Entry

    return [
        *(parse_assignment("--set", assignment) for assignment in assignments or ()),
        *(
            Entry(("data", "path") if name == "data" else (name,), value, f"--{name}")
            for name, value in named.items()
            if value is not None
        ),
        *(parse_assignment("--grid", assignment) for assignment in grid or ()),
    ]
