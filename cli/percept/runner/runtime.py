"""The process-wide JAX settings of a run, and the record of what it ran on."""

import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

RECORDED = ("percept", "jax", "jaxlib", "optax", "numpy", "scipy", "pandas")
MUST_MATCH = ("percept", "jax", "jaxlib")
"""The packages that one run never mixes versions of, between workers or across a resume."""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PERCEPT_CACHE_DIR") or user_cache_path("percept")).expanduser()


def visible_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def configure_jax() -> None:
    import jax

    # Each task's thread runs its own kernels, so `--jobs` is the number of busy cores.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if not jax.config.values["jax_compilation_cache_dir"]:
        jax.config.update("jax_compilation_cache_dir", str(cache_folder() / "jax"))
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {package: version(package) for package in RECORDED}


def version_mismatch(theirs: dict[str, str]) -> str:
    """How another process's versions differ from ours; empty if they do not."""
    return ", ".join(
        f"{package} {theirs.get(package)} (here {versions()[package]})"
        for package in MUST_MATCH
        if theirs.get(package) != versions()[package]
    )


def device() -> dict[str, Any]:
    import jax

    return {
        "backend": jax.default_backend(),
        "kind": jax.devices()[0].device_kind,
        "machine": f"{platform.system()} {platform.machine()}",
        "cores": visible_cores(),
    }
