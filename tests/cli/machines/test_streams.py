"""Standard output and error, however they are closed or redirected."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import percept
from percept.report import terminal
from percept.report.content import Table
from tests.cli.machines.processes import PERCEPT, TINY, WINDOWS, python


def test_a_run_succeeds_after_the_reader_of_its_output_has_left():
    reading, writing = os.pipe()
    os.close(reading)
    status = subprocess.call([*PERCEPT, *TINY, "--out", "out"], stdout=writing, stderr=writing)
    os.close(writing)
    assert status == 0
    assert percept.load_run("out").status == "complete"


def test_a_call_from_python_survives_a_broken_standard_error(walk, monkeypatch):
    class Broken(io.StringIO):
        def write(self, text):
            raise BrokenPipeError

    monkeypatch.setattr(sys, "stderr", Broken())
    assert walk().status == "complete"


def test_a_closed_standard_output_gives_no_traceback():
    # This is how Python starts when the stream is closed, as after `>&-`.
    result = python(
        "import sys; sys.stdout = None; sys.argv[1:] = ['runs', 'list']; from percept.__main__ import main; main()"
    )
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.skipif(WINDOWS or not Path("/dev/full").exists(), reason="needs /dev/full, a device that is always full")
@pytest.mark.parametrize("words", [["runs", "list"], ["--version"]], ids=" ".join)
def test_output_that_is_lost_to_a_full_disk_is_an_error(words):
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run([*PERCEPT, *words], stdout=full, stderr=subprocess.PIPE, encoding="utf-8")
    assert result.returncode == 1
    assert "No space left" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_redirected_dry_run_is_a_config_whatever_the_code_page():
    with Path("saved.yaml").open("wb") as saved:
        command = [*PERCEPT, "localize", "--set", "sensors.0.name=vue-é-目", "--dry-run"]
        subprocess.run(command, stdout=saved, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, check=True)
    assert percept.localize("saved.yaml", dry_run=True)["config"]["sensors"][0]["name"] == "vue-é-目"


def test_a_line_feed_in_a_label_forges_no_line(capsys):
    label = "a\nReport: forged"
    terminal.show_table(Table(label, [label], [[label]], label))
    terminal.say(f"Error: there is no agent {label}")
    printed = capsys.readouterr()
    assert printed.out.count("a\\nReport: forged") == 4
    assert not any(line.startswith("Report") for line in (printed.out + printed.err).splitlines())


@given(st.text(st.characters(max_codepoint=0x2100), min_size=1))
def test_any_text_becomes_one_line_without_control_codes(text):
    line = terminal.one_line(text)
    assert line.splitlines() == [line]
    assert "\x1b" not in line
