"""The JAX settings of a run, and the record of what it ran on."""

import os
import platform
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from percept.runner.resources import visible_cores

RECORDED = ("percept", "jax", "jaxlib", "optax", "numpy", "scipy", "pandas")
MUST_MATCH = ("percept", "jax", "jaxlib")
"""The packages that one run never mixes versions of, between workers or across a resume."""

JAX_SETTINGS = {
    "jax_enable_x64": False,
    "jax_default_matmul_precision": None,
    "jax_default_prng_impl": "threefry2x32",
    "jax_threefry_partitionable": True,
    "jax_random_seed_offset": 0,
    "jax_high_dynamic_range_gumbel": False,
    "jax_random_normal_mode": "low",
    "jax_legacy_random_uniform": True,
    "jax_numpy_rank_promotion": "allow",
    "jax_numpy_dtype_promotion": "standard",
    "jax_debug_nans": False,
    "jax_debug_infs": False,
}
"""JAX's defaults for the settings that change a seed's results or make the kernels fail."""


@contextmanager
def jax_settings() -> Iterator[None]:
    """Within this block and thread, the caller's JAX settings do not apply. Elsewhere they stay as they are."""
    import jax

    configure_jax()
    # JAX exports a context manager for only some of these, and its older releases lack some altogether.
    switches: dict[str, Any] = jax.config._value_holders
    with ExitStack() as stack:
        for name, value in JAX_SETTINGS.items():
            if name in switches:
                stack.enter_context(switches[name](value))
        yield


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("PERCEPT_CACHE_DIR") or user_cache_path("percept")).expanduser()


@cache
def configure_jax() -> None:
    """The settings that JAX has only for a whole process. None of them changes a result."""
    import jax

    # Otherwise each process takes 75% of a GPU's memory at once, and a second worker finds none.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Each task's thread runs its own kernels, so `--jobs` is the number of busy cores.
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    if not jax.config.values["jax_compilation_cache_dir"]:
        # Pythons compress entries differently, but JAX gives them the same names.
        _keep_kernels_in(cache_folder() / "jax" / sys.implementation.cache_tag)


def _keep_kernels_in(folder: Path) -> None:
    import jax
    from jax._src import compilation_cache

    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):  # A compute node's home folder may be read-only. Each run then compiles.
        return
    jax.config.update("jax_compilation_cache_dir", str(folder))
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    read = compilation_cache.get_executable_and_time

    def read_or_discard(key: str, *arguments: Any, **keywords: Any) -> Any:
        """A kill can cut an entry short. JAX would warn of it on every run, and never write over it."""
        try:
            return read(key, *arguments, **keywords)
        except Exception:
            with suppress(OSError):
                (folder / f"{key}-cache").unlink()
            return None, None

    compilation_cache.get_executable_and_time = read_or_discard  # type: ignore[assignment]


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
