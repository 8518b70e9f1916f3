import json
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import percept
from percept.experiments.stream import simulation
from percept.papers.claims import Check, Claim
from tests.cli.helpers import small_study, table_bytes

STREAMING = ["holds", "holds", "partly", "holds", "partly", "partly"]


def verdicts(run):
    return list(run.table("claims").verdict)


@pytest.mark.parametrize(
    ("core", "further", "verdict"),
    [(True, True, "holds"), (True, False, "partly"), (False, True, "does not hold"), (False, False, "does not hold")],
)
def test_the_rule(core, further, verdict):
    assert Claim("", checks=[Check("", "", core), Check("", "", further, core=False)]).verdict == verdict


def test_one_report_holds_the_verdicts_and_their_figures():
    Path("stream").write_text("model.noise: 3")  # A stray file must not stand in for the preset.
    run = percept.reproduce(models=["sctrnn", "streaming"])
    assert verdicts(run) == ["not tested"] * 6 + STREAMING
    page = (run.path / "report.html").read_text()
    assert "percept fetch" in page
    assert page.count("<img") == len(list(run.path.glob("figures/*.png"))) == 4


@pytest.mark.usefixtures("no_figures")
def test_a_broken_model_turns_a_verdict(monkeypatch):
    def ignoring_w(config, w):
        return simulation.make_listener(config, 1.0)

    monkeypatch.setattr("percept.experiments.stream.tasks.make_listener", ignoring_w)
    assert verdicts(percept.reproduce(models="streaming"))[:2] == ["does not hold"] * 2


@pytest.mark.usefixtures("no_figures")
def test_an_interrupted_part_is_resumed(monkeypatch):
    whole = percept.reproduce(models="streaming")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match=r"resume out$"):
        patch.setattr(simulation.MapTask, "count", Mock(side_effect=KeyboardInterrupt))
        percept.reproduce(models="streaming", out="out")
    assert table_bytes(percept.resume("out")) == table_bytes(whole)


@pytest.mark.usefixtures("no_figures")
def test_synthetic_data_earns_no_verdict(cli):
    training = percept.train(networks=1, fast={"steps": 20})
    summary = json.loads(cli("reproduce", "--run", training.path, "--set", "models=sctrnn", "--json").stdout)
    assert summary["headline"] == {"holds": 0, "partly": 0, "does not hold": 0, "not tested": 6}

    small_study().to_csv("other.csv", index=False)
    assert cli("reproduce", "--run", training.path, "--data", "other.csv", "--out", "out").exit_code == 2
    assert not Path("out").exists()


@pytest.mark.usefixtures("no_figures")
def test_the_verdicts_on_the_published_networks(reference_data):
    published = percept.fetch("tsfasman2022", networks=True, source=reference_data / "tsfasman2022/upstream").run
    run = percept.reproduce(models="sctrnn", run=published)
    assert verdicts(run) == ["holds"] * 5 + ["partly"]
    assert len(run.table("paper_tests")) == 12
    np.testing.assert_array_equal(run.parts["train"].arrays("networks")["w_rec"], published.arrays("networks")["w_rec"])


@pytest.mark.slow
def test_the_whole_report(reference_data):
    run = percept.reproduce(data=reference_data / "tsfasman2022/trials.csv")
    localization = ["partly" if row in (0, 1, 5, 11) else "holds" for row in range(15)]
    assert verdicts(run) == ["holds"] * 5 + ["not tested"] + localization + STREAMING
