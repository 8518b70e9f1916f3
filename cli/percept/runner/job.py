"""A job is everything that one command will do, validated and planned before a directory exists."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from percept import limits
from percept.config.draft import Draft
from percept.config.grid import axis_values, point_label, shared_values
from percept.config.resolved import plain
from percept.config.schema import RunConfig
from percept.config.yaml_text import Key
from percept.errors import InputError
from percept.experiments import Experiment
from percept.runner import files
from percept.runner.contract import Plan
from percept.runner.runtime import configure_jax, visible_cores

PROCESS_BYTES = 500 * 2**20
"""Python, JAX and the compiler, before any task."""


@dataclass(frozen=True)
class Options:
    """How a job is run. None of these changes its results."""

    out: Path | None = None
    jobs: int | None = None
    cluster: str | None = None
    quiet: bool = False
    command: str = "Python API"

    def __post_init__(self) -> None:
        if self.jobs is not None and not 1 <= self.jobs <= limits.JOBS:
            raise InputError(f"--jobs should be from 1 to {limits.JOBS} (got {self.jobs}).")

    def into(self, out: Path | None) -> Options:
        return replace(self, out=out)


@dataclass(frozen=True)
class Job:
    experiment: Experiment
    plans: list[Plan[Any, Any]]
    """One for each point of the grid; without a grid, one."""
    grid: list[Key]

    @cached_property
    def point_settings(self) -> list[dict[str, Any]]:
        return [plain(plan.config) for plan in self.plans]

    @cached_property
    def settings(self) -> dict[str, Any]:
        """What `config.yaml` holds."""
        if not self.grid:
            return self.point_settings[0]
        axes = {".".join(key): axis_values(self.point_settings, key) for key in self.grid}
        return shared_values(self.point_settings, self.grid) | {"grid": axes}

    @cached_property
    def input_hashes(self) -> dict[str, str]:
        paths = dict.fromkeys(path for plan in self.plans for path in plan.files)
        return {str(path): files.sha256(path) for path in paths}

    @property
    def notices(self) -> list[str]:
        return list(dict.fromkeys(notice for plan in self.plans for notice in plan.notices))

    @property
    def tasks(self) -> int:
        return sum(len(plan.tasks) for plan in self.plans)

    @property
    def task_bytes(self) -> int:
        return max(plan.task_bytes for plan in self.plans)

    def threads(self, jobs: int | None) -> int:
        """Unless asked for a number: every core, as far as half the machine's memory holds their tasks."""
        from psutil import virtual_memory

        fitting = max(1, virtual_memory().total // 2 // max(1, self.task_bytes))
        return jobs or min(visible_cores(), fitting)

    def estimate(self, jobs: int | None) -> dict[str, Any]:
        """What `--dry-run` prints."""
        at_once = min(self.threads(jobs), self.tasks or visible_cores())
        return {
            "config": self.settings,
            "points": len(self.plans),
            "parts": [part.name for plan in self.plans for part in plan.parts],
            "tasks": self.tasks,
            "chunks": sum(task.chunks for plan in self.plans for task in plan.tasks),
            "tasks_at_once": at_once,
            "memory_mb": math.ceil((PROCESS_BYTES + at_once * self.task_bytes) / 2**20),
        }


def plan_job(experiment: Experiment, draft: Draft, configs: list[RunConfig]) -> Job:
    """Reads and checks the inputs of every point."""
    configure_jax()
    plans, tasks, grid = [], 0, list(draft.grid)
    for config in configs:
        try:
            plans.append(experiment.part("tasks").plan(config))
        except InputError as error:
            if not grid:
                raise
            raise InputError(f"At the grid point {point_label(plain(config), grid)}: {error}") from None
        if grid and plans[-1].parts:
            raise InputError(f"{experiment.name} cannot be run on a grid.")
        if (tasks := tasks + len(plans[-1].tasks)) > limits.TASKS:
            raise InputError(f"The run would have more than {limits.TASKS:,} tasks, which is the limit.")
    return Job(experiment, plans, grid)
