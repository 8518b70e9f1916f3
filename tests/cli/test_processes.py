"""The real program, with real signals."""

import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import percept
from tests.cli.helpers import table_bytes
from tests.cli.machines.processes import WINDOWS, has_checkpoint, python, started, wait_until

LONG = {
    "train": ["--set", "networks=3"],
    "localize": ["--set", "steps=1e6", "--set", "runs=2", "--set", "agents=[mos, joint]"],
    "stream": ["stream-map", "--set", "map.trials=5400"],
}


@pytest.fixture
def whole_run(cli, no_figures):
    def tables(experiment):
        assert cli(experiment, *LONG[experiment], "--out", "whole").exit_code == 0
        return table_bytes("whole")

    return tables


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "percept", "--help"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "sweep-h" in result.stdout
    assert "typer" in imported
    assert not imported & {"jax", "numpy", "pandas", "matplotlib"}


@pytest.mark.parametrize(("experiment", "ending"), [("train", "SIGINT"), ("localize", "kill"), ("stream", "SIGTERM")])
def test_a_signalled_run_resumes_to_the_same_tables(whole_run, experiment, ending):
    if WINDOWS and ending != "kill":
        pytest.skip(f"Windows cannot send {ending} to one process")
    expected = whole_run(experiment)
    with started("percept", experiment, *LONG[experiment], "--out", "out", "--jobs", "1") as process:
        wait_until(lambda: has_checkpoint() or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        if ending != "kill":
            process.send_signal(getattr(signal, ending))
            assert process.wait() == 130
            assert "percept runs resume out" in process.stderr.read()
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
        kills += '"complete"' not in (out / "manifest.json").read_text(encoding="utf-8")
        assert table_bytes(percept.resume(out)) == expected
        if kills == 10:
            break
    assert kills == 10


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
    result = python(script)
    assert (result.returncode, result.stderr) == (130, "Interrupted. Resume with: percept runs resume out\n")
