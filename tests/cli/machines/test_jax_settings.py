"""What a run takes from the process around it, and from the cache of compiled kernels."""

import os
from contextlib import contextmanager
from pathlib import Path

import jax
import pytest

import percept
from tests.cli.helpers import table_bytes
from tests.cli.machines.processes import python

CALLERS = {
    "jax_enable_x64": True,
    "jax_default_prng_impl": "rbg",
    "jax_threefry_partitionable": False,
    "jax_random_seed_offset": 5,
    "jax_numpy_rank_promotion": "raise",
    "jax_numpy_dtype_promotion": "strict",
}
SMALL = {
    "localize": {"steps": 2000, "runs": 2, "agents": ["joint"]},
    "train": {"networks": 1, "model": {"units": 4}, "fast": {"steps": 20}},
}


@contextmanager
def process_wide(settings):
    before = {name: getattr(jax.config, name) for name in settings}
    try:
        for name, value in settings.items():
            jax.config.update(name, value)
        yield
    finally:
        for name, value in before.items():
            jax.config.update(name, value)


@pytest.mark.parametrize("experiment", SMALL)
def test_the_callers_settings_neither_change_a_run_nor_are_changed(experiment, no_figures):
    run = getattr(percept, experiment)
    expected = table_bytes(run(**SMALL[experiment]))
    with process_wide(CALLERS):
        assert table_bytes(run(**SMALL[experiment])) == expected
        assert {name: getattr(jax.config, name) for name in CALLERS} == CALLERS


KERNEL = """
import os, jax
from percept.runner.workers import do_chunk, Progressed

class Doubling:
    chunks = 1
    start = lambda self: 21.0
    advance = lambda self, state, chunk: jax.jit(lambda x: 2 * x)(state)
    finish = lambda self, state: {"doubled": state}

print(do_chunk(Doubling(), Progressed(0, None)).value["doubled"], os.environ.get("XLA_PYTHON_CLIENT_PREALLOCATE"))
"""


def run_kernel(cache):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XLA_", "JAX_"))}
    result = python(KERNEL, env=inherited | {"PERCEPT_CACHE_DIR": cache, "JAX_PLATFORMS": "cpu"})
    assert result.returncode == 0, result.stderr
    assert "cache" not in result.stderr.lower()
    return result.stdout.split()


def test_a_damaged_cache_entry_is_replaced_in_silence():
    run_kernel("cache")
    [entry] = Path("cache").rglob("*-cache")
    entry.write_bytes(entry.read_bytes()[:100])
    assert run_kernel("cache")[0] == "42.0"
    assert entry.stat().st_size > 100


def test_a_worker_needs_no_cache_folder_and_reserves_no_share_of_a_gpu():
    Path("a-file").touch()
    assert run_kernel("a-file/cache") == ["42.0", "false"]
