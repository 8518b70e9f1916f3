"""A job is everything that one command will do, validated and planned before a directory exists."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from percept import limits
from percept.catalogue import Experiment
from percept.config.grid import axis_values, shared_values
from percept.config.own_models import OwnModel
from percept.config.resolved import plain
from percept.config.yaml_text import Key
from percept.errors import InputError
from percept.report.terminal import say_line
from percept.runner import files
from percept.runner.contract import AnyPlan
from percept.runner.painter import Painter
from percept.runner.resources import default_jobs, usable_cores

PROCESS_BYTES = 500 * 2**20
"""Python, JAX and the compiler, before any task."""


@dataclass(frozen=True)
class Options:
    """How a job is run. None of these changes its results."""

    out: Path | None = None
    jobs: int | None = None
    cluster: object = None
    """An address, `local`, or a Dask cluster object."""
    quiet: bool = False
    command: str = "Python API"
    painter: Painter | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs not in range(1, limits.JOBS + 1):
            raise InputError(f"--jobs should be from 1 to {limits.JOBS} (got {self.jobs!r}).")

    def tell(self, *lines: str) -> None:
        for line in () if self.quiet else lines:
            say_line(line)


class Estimate(TypedDict):
    """What a dry run gives."""

    config: dict[str, Any]
    points: int
    parts: list[str]
    tasks: int
    chunks: int
    tasks_at_once: int
    memory_mb: int
    notices: list[str]


@dataclass(frozen=True)
class Job:
    experiment: Experiment
    plans: list[AnyPlan]
    """One for each point of the grid; without a grid, one."""
    grid: list[Key]
    own_models: tuple[OwnModel, ...]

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

    def estimate(self, jobs: int | None) -> Estimate:
        at_once = min(jobs or default_jobs(self.task_bytes), self.tasks or usable_cores())
        return Estimate(
            config=self.settings,
            points=len(self.plans),
            parts=[part.name for plan in self.plans for part in plan.parts],
            tasks=self.tasks,
            chunks=sum(task.chunks for plan in self.plans for task in plan.tasks),
            tasks_at_once=at_once,
            memory_mb=math.ceil((PROCESS_BYTES + at_once * self.task_bytes) / 2**20),
            notices=self.notices,
        )
