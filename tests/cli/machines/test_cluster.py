"""A real Dask scheduler and workers, on loopback."""

from contextlib import ExitStack
from pathlib import Path
from subprocess import DEVNULL

import pytest

import percept
from percept.runner import cluster as clusters
from percept.runner import runtime
from tests.cli.helpers import table_bytes
from tests.cli.machines.processes import has_checkpoint, started, unused_port

SETTINGS = {"steps": 4_200_000, "runs": 3, "agents": ["joint"]}
"""Three tasks of two chunks, so that states travel as well as results."""


@pytest.fixture
def local_tables(no_figures):
    return table_bytes(percept.localize(**SETTINGS))


@pytest.fixture
def cluster():
    """Yields the scheduler's address and the processes of two workers."""
    from distributed import Client

    port = unused_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(started("distributed.cli.dask_scheduler", "--port", port, *local, stderr=DEVNULL))
        worker = ["distributed.cli.dask_worker", address, "--nthreads", 1, "--no-nanny", *local]
        workers = [stack.enter_context(started(*worker, stderr=DEVNULL)) for _ in range(2)]
        with Client(address, timeout=300) as client:
            client.wait_for_workers(2, timeout=300)
        yield address, workers


def kill_before_chunks(monkeypatch, victims):
    """`victims` maps a chunk's number, counted over the run, to the worker that dies as it is sent."""
    do_chunk, numbers = clusters._Chunks.do_chunk, iter(range(10**6))

    def killing(chunks, task, progressed):
        if victim := victims.get(next(numbers)):
            victim.kill()
            victim.wait()
        return do_chunk(chunks, task, progressed)

    monkeypatch.setattr(clusters._Chunks, "do_chunk", killing)


def test_a_run_outlives_one_worker_and_can_be_resumed_after_the_last(local_tables, cluster, monkeypatch, capsys):
    address, workers = cluster
    assert percept.localize(**SETTINGS, dry_run=True)["chunks"] == 6
    with monkeypatch.context() as other_version:
        other_version.setitem(runtime.versions(), "jax", "0.0.1")
        with pytest.raises(percept.InputError, match=r"\(here 0\.0\.1\)"):
            percept.localize(**SETTINGS, cluster=address)

    monkeypatch.setattr(clusters, "SECONDS_FOR_A_WORKER", 1)
    kill_before_chunks(monkeypatch, {3: workers[0], 5: workers[1]})
    with pytest.raises(percept.RunError, match=r"(?s)no workers left.*percept runs resume out"):
        percept.localize(**SETTINGS, cluster=address, jobs=2, out="out")
    assert "The cluster has no workers left" in capsys.readouterr().err
    assert has_checkpoint()
    assert table_bytes(percept.resume("out")) == local_tables

    with pytest.raises(percept.InputError, match="has no workers"):
        percept.localize(**SETTINGS, cluster=address)


def test_a_local_cluster_gives_the_local_tables(no_figures):
    small = {"networks": 1, "model": {"units": 4}}
    assert table_bytes(percept.train(**small, cluster="local", jobs=1)) == table_bytes(percept.train(**small))


def test_a_scheduler_that_is_down_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(clusters, "SECONDS_TO_CONNECT", 0.5)
    result = cli("localize", "--cluster", f"127.0.0.1:{unused_port()}")
    assert result.exit_code == 2
    assert "Cannot reach a Dask scheduler" in result.stderr
    assert not Path("runs").exists()
