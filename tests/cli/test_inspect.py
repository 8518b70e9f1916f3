import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import percept
from tests.cli.data.samples import trials

WU = {
    "columns": {"subject": "nPar", "condition": "curTask", "stimulus": "curDur", "response": "curRpt"},
    "keep": ["valid = 1"],
}
NUMBERLINE = {
    "columns": {"subject": "Participant", "condition": "Task", "stimulus": "Ndots", "response": "NumerosityResponse"},
    "keep": ["Block > 2"],
    "multiply": {"response": 100},
}


@pytest.mark.parametrize(("path", "settings"), [("wu2025/dataAll.csv", WU), ("numberline/sessions", NUMBERLINE)])
def test_other_labs_data(reference_data, path, settings):
    found = percept.inspect(data={"path": reference_data / path, **settings})
    expected = pd.read_csv((reference_data / path).with_name("expected.csv"), dtype={"subject": str})
    both = found.cells.merge(expected, on=["subject", "condition"], how="outer")
    assert list(both.trials) == list(both.n_valid)
    assert list(both.regression_index_x) == pytest.approx(list(both.regression_index_y), abs=1e-6)


def test_the_papers_data(reference_data):
    found = percept.inspect(data=reference_data / "tsfasman2022/trials.csv")
    indices = found.cells.groupby("condition").regression_index
    assert list(indices.mean()) == pytest.approx([0.445, 0.289, 0.232], abs=5e-4)
    assert list(indices.std()) == pytest.approx([0.132, 0.189, 0.167], abs=5e-4)
    assert not found.notices


def test_believable_mistakes_in_real_data_stop(reference_data):
    with pytest.raises(percept.InputError, match="other units"):
        percept.inspect(data={"path": reference_data / "numberline/sessions", **NUMBERLINE, "multiply": {}})
    with pytest.raises(percept.InputError, match="exactly 0"):
        percept.inspect({"data": WU}, data=reference_data / "wu2025/dataAll.csv", **{"data.columns.response": "rpr"})


def test_json_from_a_crossval_config(cli):
    trials().to_csv("trials.csv", index=False)
    Path("study.yaml").write_text("networks: 2\nfolds: 3\ndata:\n  path: trials.csv\n")
    summary = json.loads(cli("inspect", "study.yaml", "--set", "data.keep=[stimulus > 15]", "--json").stdout)
    assert (summary["trials"], summary["dropped"]) == (96, 24)
    assert summary["cells"][0].keys() >= {"subject", "condition", "trials", "regression_index"}
    assert summary["cells"][0]["subject"] == "007"


def test_the_terminal_shows_drops_and_labels_as_text(cli):
    trials(subjects=["[red]\x1b[2J"]).to_csv("trials.csv", index=False)
    shown = cli("inspect", "--data", "trials.csv", "--set", "data.keep=stimulus > 15").stdout
    assert "Dropped 8 rows: fails stimulus > 15." in shown
    assert "[red]\\x1b[2J" in shown


@pytest.mark.parametrize("command", ["inspect", "train"])
def test_bad_data_stop_both_commands_alike(cli, command):
    trials().drop(columns="response").to_csv("trials.csv", index=False)
    for path, cause in [("trials.csv", "no column 'response'"), ("absent.csv", "no file or folder")]:
        result = cli(command, "--data", path)
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not Path("runs").exists()


def test_without_data_it_shows_the_synthetic_study_and_imports_no_jax():
    code = "import sys, percept; print(percept.inspect().summary['synthetic'], 'jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]


def test_it_takes_the_config_of_any_command_and_refuses_a_key_of_none():
    frame = trials()
    assert len(percept.inspect({"models": ["line"], "lapse": 0.02}, data=frame).trials) == len(frame)
    assert len(percept.inspect("crossval", data=frame).trials) == len(frame)
    with pytest.raises(percept.InputError, match="keep"):
        percept.inspect(data=frame, keep="stimulus > 15")


def test_listeners_reports(cli):
    phases = [(listener, 3, 1, ["one", "two"][at % 2], 4 * at, 4) for listener in ("a", "b") for at in range(10)]
    columns = ["listener", "semitones", "trial", "percept", "onset_s", "duration_s"]
    pd.DataFrame(phases, columns=columns).to_csv("phases.csv", index=False)
    arguments = ["inspect", "stream-phases", "--data", "phases.csv", "--set", "data.trial_s=40"]
    assert "20 phases" in cli(*arguments).stdout
    assert json.loads(cli(*arguments, "--json").stdout)["name"] == "phases.csv"
