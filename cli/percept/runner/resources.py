"""The cores and memory that this process may use: the machine's, less the limits of a container or a batch job."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

CONTROL_GROUPS = Path("/sys/fs/cgroup")
MEMBERSHIPS = Path("/proc/self/cgroup")


def default_jobs(task_bytes: int) -> int:
    """One task for each core, as far as half the memory holds them."""
    return max(1, min(usable_cores(), usable_memory() // 2 // max(1, task_bytes)))


def visible_cores() -> int:
    """Those that the process can run on, which is the number by which XLA sizes its threads."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def usable_cores() -> int:
    limits = [visible_cores(), *_slurm("CPUS_PER_TASK"), *_slurm("CPUS_ON_NODE")]
    for group in _control_groups("cpu"):
        # The time that the group may use in each period: in one file for cgroup version 2, and in two for version 1.
        match _numbers(group / "cpu.max") or _numbers(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period] if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def usable_memory() -> int:
    """In bytes."""
    from psutil import virtual_memory

    cores_of_job = max(_slurm("CPUS_ON_NODE"), default=1)
    megabytes = [*_slurm("MEM_PER_NODE"), *(each * cores_of_job for each in _slurm("MEM_PER_CPU"))]
    limits = [virtual_memory().total, *(each * 2**20 for each in megabytes)]
    for group in _control_groups("memory"):
        for name in ("memory.max", "memory.high", "memory.limit_in_bytes"):
            limits += _numbers(group / name)
    return min(limits)


def _slurm(name: str) -> list[int]:
    """The job's limit, if it has one. Not every cluster enforces it through the kernel."""
    value = os.environ.get(f"SLURM_{name}", "")
    return [int(value)] if value.isdecimal() and int(value) > 0 else []


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of all above it, since the limit of each applies."""
    with suppress(OSError):  # Only Linux has them.
        for line in MEMBERSHIPS.read_text(encoding="utf-8").splitlines():
            _, controllers, path = line.split(":", 2)
            if controller in controllers.split(",") or not controllers:
                root, group = CONTROL_GROUPS / controllers, Path(path.lstrip("/"))
                yield from (root / folder for folder in (group, *group.parents))


def _numbers(*files: Path) -> list[int]:
    """Empty where a file is missing or says "max"."""
    try:
        return [int(word) for file in files for word in file.read_bytes().split()]
    except (OSError, ValueError):
        return []
