import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import percept
from percept.config import draft
from percept.config.presets import presets
from tests.cli.helpers import small_study, table_bytes

SWEEP = {"h_prior": [0.001, 0.01, 0.1, 10], "resamples": 500, "quiet": True}

pytestmark = pytest.mark.usefixtures("no_figures")


def trained(rows, steps=300, **options):
    rows.to_csv("study.csv", index=False)
    return percept.train(data="study.csv", networks=2, fast={"steps": steps}, quiet=True, **options)


def test_the_newest_complete_training_run_is_named_first_and_swept(cli):
    trained(small_study(), steps=20)
    newest = trained(small_study())
    shutil.copytree(newest.path, "runs/unfinished")
    manifest = Path("runs/unfinished/manifest.json")
    manifest.write_text(
        manifest.read_text().replace('"complete"', '"running"').replace('"started": "2', '"started": "3')
    )
    first_line = cli("sweep-h", "--out", "swept").stderr.splitlines()[0]
    assert newest.path.name in first_line
    assert "study.csv" in first_line
    run = percept.load_run("swept")
    sweep, matches = run.table("sweep"), run.table("matches").set_index("parameter")
    assert run.summary["reference"] == "pair"
    assert set(sweep.subject) == {"007", "8", "9", "NA"}
    assert (sweep.delta[sweep.h == 1] == 0).all()
    assert matches.low["prior"] < matches.h["prior"] < matches.high["prior"] < 1
    assert matches.h["prior"] * matches.h["sensor"] == pytest.approx(1, abs=0.1)
    assert table_bytes(percept.sweep_h("swept/config.yaml", jobs=1)) == table_bytes(run)


def test_with_no_training_run_it_trains_one(monkeypatch):
    monkeypatch.setattr(draft, "presets", lambda name: presets(name) | {"train": "{networks: 1, fast.steps: 20}"})
    assert "comes first" in percept.sweep_h(dry_run=True)["notices"][0]
    assert percept.sweep_h(**SWEEP).summary["synthetic"]
    assert [state["experiment"] for state in percept.list_runs()] == ["train", "sweep-h"]


def test_one_subject_gives_no_interval_and_says_so():
    run = percept.sweep_h(run=trained(small_study().query("subject == '8'")), **SWEEP)
    matches = run.table("matches")
    assert matches.h.notna().all()
    assert matches[["low", "high"]].isna().all(axis=None)
    assert "no interval" in run.summary["finding"]


def test_one_condition_gives_no_match_and_says_so():
    run = percept.sweep_h(run=trained(small_study().query("condition == 'pair'"), steps=20), **SWEEP)
    assert run.table("matches").empty
    assert "one condition, so there is no match" in run.summary["finding"]


def test_a_difference_beyond_the_sweep_has_no_match_and_a_poor_fit_is_unreliable():
    run = percept.sweep_h(run=trained(small_study(), steps=2), h_prior=[0.99, np.inf], quiet=True)
    assert run.table("matches")[["h", "low", "high"]].isna().all(axis=None)
    assert np.isfinite(run.table("sweep").delta).all()
    assert "no match" in run.summary["finding"]
    assert "unreliable" in run.summary["finding"]


def test_dropouts_and_a_coarse_sweep_are_pointed_out():
    run = percept.sweep_h(run=trained(small_study().query("subject != '8' or condition == 'pair'")), **SWEEP)
    page = run.file("report.html").read_text()
    assert "Only some subjects are in both pair and alone" in page
    assert "The match of alone is rough" in page


def test_large_cells_take_fewer_draws_unless_told():
    run = trained(pd.concat([small_study().assign(block=block) for block in range(10)]), steps=2)
    draws = [
        percept.sweep_h(run=run, dry_run=True, evaluation={"draws": asked})["config"]["evaluation"]["draws"]
        for asked in (None, 10)
    ]
    assert draws == [3, 10]


def test_a_wrong_run_or_reference_is_refused(cli):
    swept = percept.sweep_h(run=trained(small_study(), steps=20), **SWEEP)
    for words, cause in [
        (["--run", swept.path], "but a train run is needed"),
        (["--run", "absent"], "no such directory"),
        (["--set", "reference=Pair"], "alone, pair"),
    ]:
        result = cli("sweep-h", *words)
        assert result.exit_code == 2
        assert cause in result.stderr
    assert len(percept.list_runs()) == 2


def test_the_published_networks_give_the_reference_values(reference_data, cli):
    upstream = reference_data / "tsfasman2022/upstream"
    assert cli("fetch", "tsfasman2022", "--networks", "--from", upstream).exit_code == 0
    h = [0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05]
    run = percept.sweep_h(reference="social", h_prior=h, h_sensor=[2])
    fit = run.summary["training"]
    assert [fit["nll"], fit["r"], fit["rmse"]] == pytest.approx([-1.354, 0.982, 0.044], abs=0.0015)
    delta = run.table("sweep").query("parameter == 'prior'").groupby("h").delta.mean()[h]
    assert list(delta) == pytest.approx([0.037, 0.054, 0.081, 0.129, 0.171, 0.242, 0.312, 0.383], abs=0.002)
    matches = run.table("matches").query("parameter == 'prior'")[["h", "low", "high"]].to_numpy()
    assert matches == pytest.approx(np.array([[0.118, 0.08, 0.19], [0.387, 0.25, 0.70]]), rel=0.07)
