"""The Python API. Each experiment is a function of the same form, made from its folder."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from percept.config.draft import ConfigSource, keyword_entries
from percept.config.yaml_text import Entry
from percept.experiments import Experiment
from percept.report.page import write_report
from percept.runner import launch
from percept.runner.job import Options
from percept.runner.stored import Run, load_run

PathLike = str | os.PathLike[str]

USAGE = """

    `config` is a YAML file, a preset's name or a mapping. Any other keyword overrides one of its
    settings, such as `seed=3`, `data="trials.csv"`, `run=training` or `grid={"seed": [1, 2]}`.
    Returns the finished `Run`; with `dry_run`, a description of what would be done.
    """


def setting_entries(settings: Mapping[str, Any]) -> list[Entry]:
    """Keywords as overrides. `data` may be just a path, and `run` may be a `Run`."""
    given = dict(settings)
    if isinstance(given.get("data"), str | os.PathLike):
        given["data"] = {"path": given["data"]}
    return keyword_entries({name: value for name, value in given.items() if value is not None or name != "data"})


def function_for(experiment: Experiment) -> Callable[..., Any]:
    def run_experiment(
        config: ConfigSource = None,
        *,
        out: PathLike | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        dry_run: bool = False,
        quiet: bool = False,
        **settings: Any,
    ) -> Any:
        options = Options(Path(out).expanduser() if out else None, jobs, cluster, quiet)
        action = launch.estimate if dry_run else launch.start
        return action(experiment, config, setting_entries(settings), options)

    run_experiment.__name__ = run_experiment.__qualname__ = experiment.name.replace("-", "_")
    run_experiment.__doc__ = experiment.about + USAGE
    return run_experiment


def resume(run: PathLike, *, jobs: int | None = None, cluster: str | None = None, quiet: bool = False) -> Run:
    """Finish an interrupted or failed run, keeping the work that it has done."""
    return launch.resume(run, Options(None, jobs, cluster, quiet))


def redraw(run: PathLike) -> Path:
    """Draw a complete run's figures and report again from its tables. Returns the report's path."""
    stored = load_run(run)
    for part in stored.parts.values():
        write_report(part)
    return write_report(stored)
