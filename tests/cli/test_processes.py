"""The real program, with real signals and a real Dask scheduler on loopback."""

import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

import percept
from tests.cli.helpers import table_bytes

LONG = {
    "train": ["--set", "networks=3"],
    "localize": ["--set", "steps=1e6", "--set", "runs=2", "--set", "agents=[mos, joint]"],
    "stream": ["stream-map", "--set", "map.trials=5400"],
}


@contextmanager
def started(module, *words):
    process = subprocess.Popen([sys.executable, "-m", module, *map(str, words)], stderr=subprocess.PIPE, text=True)
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def has_checkpoint():
    return any(Path("out/checkpoints").glob("*.npz"))


def unused_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def whole_run(cli, no_figures):
    def tables(experiment):
        assert cli(experiment, *LONG[experiment], "--out", "whole").exit_code == 0
        return table_bytes("whole")

    return tables


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "percept", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "sweep-h" in result.stdout
    assert "typer" in imported
    assert not imported & {"jax", "numpy", "pandas", "matplotlib"}


@pytest.mark.parametrize(
    ("experiment", "ending", "status"),
    [("train", signal.SIGINT, 130), ("localize", signal.SIGKILL, -9), ("stream", signal.SIGTERM, 130)],
)
def test_a_signalled_run_resumes_to_the_same_tables(whole_run, experiment, ending, status):
    expected = whole_run(experiment)
    with started("percept", experiment, *LONG[experiment], "--out", "out", "--jobs", "1") as process:
        wait_until(has_checkpoint)
        process.send_signal(ending)
        assert process.wait() == status
        assert ending == signal.SIGKILL or "percept runs resume out" in process.stderr.read()
    with pytest.raises(percept.InputError, match="interrupted"):
        percept.load_run("out")
    assert table_bytes(percept.resume("out")) == expected


@pytest.mark.slow
@pytest.mark.parametrize("experiment", LONG)
def test_a_run_killed_at_ten_random_moments_resumes_to_the_same_tables(whole_run, experiment):
    expected, moments = whole_run(experiment), random.Random(0)
    span = sum(percept.load_run("whole").manifest["timings"].values())
    kills = 0
    for attempt in range(100):
        out = Path(f"out-{attempt}")
        with started("percept", experiment, *LONG[experiment], "--out", out):
            wait_until((out / "manifest.json").exists)
            time.sleep(moments.uniform(0, span + 1))
        kills += '"complete"' not in (out / "manifest.json").read_text()
        assert table_bytes(percept.resume(out)) == expected
        if kills == 10:
            break
    assert kills == 10


@pytest.fixture
def cluster():
    from distributed import Client

    port = unused_port()
    address = f"tcp://127.0.0.1:{port}"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        stack.enter_context(started("distributed.cli.dask_scheduler", "--port", port, *local))
        worker = ["distributed.cli.dask_worker", address, "--nthreads", 1, "--no-nanny", *local]
        workers = [stack.enter_context(started(*worker)) for _ in range(2)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def test_a_cluster_gives_the_local_tables_though_a_worker_is_killed(whole_run, cluster, cli, monkeypatch):
    expected, (address, workers) = whole_run("train"), cluster
    with started("percept", "train", *LONG["train"], "--out", "out", "--cluster", address) as process:
        wait_until(has_checkpoint)
        workers[0].kill()
        assert process.wait() == 0
    assert table_bytes("out") == expected

    monkeypatch.setitem(percept.runner.runtime.versions(), "jax", "0.0.1")
    refused = cli("train", "--cluster", address)
    assert refused.exit_code == 2
    assert "(here 0.0.1)" in refused.stderr


def test_a_local_cluster_gives_the_local_tables(whole_run):
    expected = whole_run("localize")
    with started("percept", "localize", *LONG["localize"], "--out", "out", "--cluster", "local") as process:
        assert process.wait() == 0
    assert table_bytes("out") == expected


def test_a_scheduler_that_is_down_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr("percept.runner.cluster.SECONDS_TO_CONNECT", 0.5)
    result = cli("train", "--cluster", f"127.0.0.1:{unused_port()}")
    assert result.exit_code == 2
    assert "Cannot reach a Dask scheduler" in result.stderr
    assert not Path("runs").exists()


def test_a_swallowed_ctrl_c_still_ends_the_program():
    script = """
import contextlib, signal, time
from percept.runner import interruption
interruption.end_promptly_on_signals()
interruption.resume_commands.append("percept runs resume out")
with contextlib.suppress(KeyboardInterrupt):
    signal.raise_signal(signal.SIGINT)
time.sleep(60)
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (130, "Interrupted. Resume with: percept runs resume out\n")
