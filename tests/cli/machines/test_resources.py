"""The default `--jobs` within the limits of a container or a batch job."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from percept.runner import resources

GB = 2**30


@pytest.fixture(autouse=True)
def large_machine(monkeypatch):
    monkeypatch.setattr(resources, "visible_cores", lambda: 64)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=512 * GB))
    monkeypatch.setattr(resources, "CONTROL_GROUPS", Path("groups"))
    monkeypatch.setattr(resources, "MEMBERSHIPS", Path("memberships"))
    for name in [name for name in os.environ if name.startswith("SLURM_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    ("memberships", "files", "cores", "gigabytes"),
    [
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, 512),
        ("0::/", {"cpu.max": "150000 100000", "memory.max": 4 * GB}, 2, 4),
        (
            "0::/job/step",
            {"job/cpu.max": "400000 100000", "job/memory.max": 8 * GB, "job/step/memory.max": "max"},
            4,
            8,
        ),
        (
            "4:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": 300000,
                "cpu,cpuacct/cpu.cfs_period_us": 100000,
                "memory/memory.limit_in_bytes": 2 * GB,
            },
            3,
            2,
        ),
        (
            "4:memory:/\n3:cpu:/",
            {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000, "memory/memory.limit_in_bytes": 2**63 - 4096},
            64,
            512,
        ),
    ],
    ids=["no limit", "container", "a parent's limit", "version 1", "version 1 with no limit"],
)
def test_control_groups_limit_cores_and_memory(memberships, files, cores, gigabytes):
    Path("memberships").write_text(memberships + "\n", encoding="utf-8")
    for name, content in files.items():
        Path("groups", name).parent.mkdir(parents=True, exist_ok=True)
        Path("groups", name).write_text(f"{content}\n", encoding="utf-8")
    assert (resources.usable_cores(), resources.usable_memory()) == (cores, gigabytes * GB)


@pytest.mark.parametrize(
    ("job", "cores", "gigabytes"),
    [
        ({"CPUS_PER_TASK": "2", "CPUS_ON_NODE": "8", "MEM_PER_NODE": "4096"}, 2, 4),
        ({"CPUS_ON_NODE": "8", "MEM_PER_CPU": "1024"}, 8, 8),
        ({"CPUS_ON_NODE": "", "MEM_PER_NODE": "0"}, 64, 512),
    ],
)
def test_a_slurm_job_limits_cores_and_memory(monkeypatch, job, cores, gigabytes):
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert (resources.usable_cores(), resources.usable_memory()) == (cores, gigabytes * GB)


def test_the_default_jobs_fill_the_cores_as_far_as_half_the_memory_allows(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "8")
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "6144")
    assert [resources.default_jobs(task_bytes) for task_bytes in (0, GB, 10 * GB)] == [8, 3, 1]


def test_a_run_keeps_to_the_limit(walk, monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert walk(dry_run=True)["tasks_at_once"] == 1
