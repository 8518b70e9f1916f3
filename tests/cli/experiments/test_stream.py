import pickle
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import pytest

import percept
from percept.experiments.stream import simulation, tasks
from percept.experiments.stream.config import Config
from percept.papers import kashino2013 as claims
from percept_models.streaming import judgment


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return percept.stream(out=tmp_path_factory.mktemp("stream"), quiet=True)


def test_boundaries_match_the_reference(default):
    table = default.table("boundaries").set_index(["w", "soa"])
    for w, expected in {"0.1": [3.45, 4.86, 7.28], "1": [2.01, 2.43, 3.12], "10": [1.80, 2.01, 2.31]}.items():
        assert table.boundary[w].loc[[5, 10, 20]].tolist() == pytest.approx(expected, rel=0.07)
        assert 0.48 <= table.width[w, 10] <= 0.92
    assert 1.8 <= table.width["fluctuating", 10] <= 2.9
    scan = default.table("w_scan").set_index("w").boundary
    assert scan["1000"] / scan["10"] == pytest.approx(1.13, abs=0.06)


def test_buildup_matches_the_reference(default):
    table = default.table("buildup_landmarks").set_index("w")
    assert table.plateau["0.1"].min() > 0.99
    assert table.half_rise["0.1"].tolist() == pytest.approx([29.4, 23.1, 18.9, 13.6, 8.9], abs=1.5)
    assert table.plateau["fluctuating"].tolist() == pytest.approx([0.07, 0.39, 0.68, 0.80, 0.88, 0.94], abs=0.05)


def test_switching_matches_the_reference(default):
    tones = default.table("intervals").groupby("hold").tones
    assert tones.mean()[1] == pytest.approx(9.3, abs=0.5)
    assert 36 <= tones.mean()[6] <= 42
    assert tones.std()[6] / tones.mean()[6] == pytest.approx(0.91, abs=0.08)
    lead = default.table("interval_fits").set_index(["hold", "likelihood", "distribution"]).lognormal_lead
    assert lead[1, "continuous", "gamma"] == pytest.approx(0.15, abs=0.02)
    assert lead[6, "continuous", "gamma"] == pytest.approx(0.05, abs=0.02)
    assert lead[6, "continuous", "normal"] == pytest.approx(0.43, abs=0.09)
    assert 0.015 <= -lead[1, "whole tones", "gamma"] <= 0.025
    assert -0.005 <= -lead[6, "whole tones", "gamma"] <= 0.02


def test_verdicts(default):
    judged = claims.claims({"stream": default})
    assert [claim.verdict for claim in judged] == ["holds", "holds", "partly", "holds", "partly", "partly"]
    assert all((default.path / "figures" / f"{claim.figure[1]}.svg").is_file() for claim in judged)
    assert {claim.verdict for claim in claims.claims({})} == {"not tested"}


def test_a_model_that_ignores_w_fails_the_claims(monkeypatch):
    sound = judgment.kernel
    monkeypatch.setattr(judgment, "kernel", lambda x, n, w, *rest: sound(x, n, w * 0 + 1e-4, *rest))
    broken = percept.stream(map={"soa": [5, 10]}, buildup={"trials": 300}, switching={"tones": 60_000}, quiet=True)
    assert {claim.verdict for claim in claims.claims({"stream": broken})} == {"does not hold"}


def test_semitones_and_milliseconds_give_the_same_points(default):
    run = percept.stream(
        "stream-map", map={"w": 1, "soa_ms": 100, "semitones": "3 to 4.5 by 0.75", "scan_w": []}, quiet=True
    )
    expected = default.table("map").query("w == '1' and soa == 10 and df in (2, 2.5, 3)")
    pd.testing.assert_frame_equal(run.table("map"), expected.reset_index(drop=True))
    assert run.tables == ["boundaries", "map"]
    assert Config.model_validate(run.settings) == run.config


@pytest.mark.usefixtures("no_figures")
def test_a_run_answers_in_the_units_that_it_was_given():
    given = {"soa_ms": 125, "tones": 3000, "hold": 6}
    grid = percept.stream("stream-switching", switching=given, grid={"switching.semitones": [3, 5]}, quiet=True)
    assert grid.table("grid")["Mean interval (s)"].tolist() == pytest.approx(
        grid.table("switching").mean_seconds.tolist()
    )
    assert "At 5 semitones" in grid.points[1].finding
    assert "tones on average" not in grid.points[1].finding
    buildup = {"soa_ms": 120, "semitones": 6, "w": "fluctuating", "trials": 50}
    run = percept.stream("stream-buildup", buildup=buildup, quiet=True)
    assert run.headline["Half-rise (s)"] == pytest.approx(run.table("buildup_landmarks").half_rise_seconds[0])
    assert run.finding.startswith("After 9.6 s")


@pytest.mark.usefixtures("no_figures")
def test_the_methods_describe_only_what_ran():
    run = percept.stream("stream-buildup", buildup={"w": 1, "df": 3, "trials": 5}, quiet=True)
    methods = " ".join(run.describe().methods)
    assert "buildup curve" in methods
    assert not any(word in methods for word in ("fluctuating", "map", "Switching", "Nelder"))


def test_what_does_not_exist_is_said(cli):
    settings = ["map.df=0", "map.soa=[10,100]", "map.trials=30", "map.w=1", "buildup.df=0", "buildup.w=0.1"]
    settings += ["buildup.trials=5", "switching.df=0", "switching.w=0.1", "switching.tones=50"]
    result = cli("stream", "--out", "run", *(word for setting in settings for word in ("--set", setting)))
    run = percept.load_run("run")
    assert run.table("boundaries").note.tolist() == [
        "no boundary: P stays below 0.5",
        "always integrated: memory holds fewer than 3 tones",
    ]
    assert run.table("buildup_landmarks").note[0].startswith("no half-rise")
    assert set(run.table("switching").note) == {"no switch"}
    assert run.table("intervals").empty
    assert run.summary["headline"]["Boundary (units of df)"] is None
    assert "never switches" in result.output
    assert "nan" not in result.output.lower().split()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("map.w=[0]", "W should be a positive number"),
        ("switching.w=-1", "W should be a positive number"),
        ("buildup.w=fluctuate", "fluctuating"),
        ("map.soa=[0]", "map.soa"),
        ("buildup.soa=-5", "buildup.soa"),
        ("map.df=[]", "map.df"),
        ("map.w=[]", "map.w"),
        ("map.df=5 to 1 by 1", "should rise"),
        ("switching.soa=0.01", "2,000 tones"),
        ("switching.soa_ms=0.125", "write 125"),
        ("switching.soa=10;switching.soa_ms=125", "not both"),
        ("include=map;buildup.tones=30", "`buildup.tones` cannot affect"),
        ("fit.trials=30", "`fit.trials` cannot affect"),
        ("include=map;fluctuation.tau=50", "draws each window's W afresh"),
        ("include=switching;switching.w=1;fluctuation.sd=2", "no W in this run is `fluctuating`"),
        ("map.scan_w=[];map.scan_soa=5", "`map.scan_soa` cannot affect"),
        ("map.df=0 to 999 by 1;map.soa=1 to 999 by 1", "200,000"),
    ],
)
def test_bad_settings_are_refused(cli, settings, cause):
    result = cli("stream", *(word for setting in settings.split(";") for word in ("--set", setting)))
    assert result.exit_code == 2
    assert cause in " ".join(result.output.split())


def test_the_presets_spell_out_the_defaults():
    defaults = Config().model_dump(mode="json", exclude={"include"})
    for preset in ("stream", "stream-map", "stream-buildup", "stream-switching"):
        config = percept.stream(preset, dry_run=True)["config"]
        assert config.pop("include") == (["map", "buildup", "switching"] if preset == "stream" else [preset[7:]])
        assert config == defaults


def run_task(task, interrupted):
    state = task.start()
    for chunk in range(task.chunks):
        state = task.advance(state, chunk)
        if interrupted:
            task = pickle.loads(pickle.dumps(task))
            state = jax.tree.unflatten(jax.tree.structure(task.start()), map(np.array, jax.tree.leaves(state)))
    return task.finish(state)


def test_tasks_resume_exactly(monkeypatch):
    monkeypatch.setattr(simulation, "CHUNK_WORK", 2**15)
    config = Config(
        map={"w": 1, "soa": 10, "df": [2, 3], "trials": 4000, "scan_w": []},
        buildup={"w": "fluctuating", "df": 3, "trials": 40},
        switching={"tones": 4000},
    )
    for task in tasks.plan(config).tasks:
        assert task.chunks > 2
        np.testing.assert_equal(run_task(task, True), run_task(task, False))


def test_the_report_and_config_need_no_jax():
    code = "import sys, percept.experiments.stream.report; sys.exit('jax' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
