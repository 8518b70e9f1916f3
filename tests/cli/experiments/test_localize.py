import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import percept
from percept.config.draft import Draft
from percept.config.presets import presets
from percept.errors import InputError
from percept.experiments.localize import format1, tasks
from percept.experiments.localize.config import Config
from percept.papers import daee2014 as claims
from percept.papers import daee2014_checks as checks
from percept_models.localization.agents import Agent
from percept_models.localization.life import Life
from tests.cli.helpers import table_bytes

SMALL = {"steps": 2050, "runs": 3, "quiet": True}


def gaussian_sensors(count):
    return "sensors=" + json.dumps([{"name": f"s{number}", "variance": 3} for number in range(count)])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return percept.localize(out=tmp_path_factory.mktemp("localize") / "run", **SMALL)


def test_the_preset_spells_out_the_defaults():
    assert Draft.read(Config, "localize", None).validate() == Config()


@pytest.mark.parametrize("preset", presets("localize"))
def test_every_preset_takes_other_agents_and_fewer_steps(cli, preset):
    steps = 100_000 if preset == "localize-failure" else 3000
    result = cli("localize", preset, "--set", f"steps={steps}", "--set", "agents=[mos,lus]", "--dry-run", "--json")
    assert json.loads(result.stdout)["config"]["agents"] == ["mos", "lus"]


def test_tables_are_tidy_and_agree_with_each_other(run):
    reward, sources = run.table("reward"), run.table("sources")
    assert list(reward.agent.unique()) == ["mos", "lus", "visual", "auditory", "joint", "observer"]
    assert list(sources.source.unique()) == ["visual", "auditory", "joint"]
    assert np.allclose(sources.groupby(["agent", "step"]).dominance.sum(), 1, atol=1e-5)
    assert (sources.acceptance.isna() == (sources.source == "joint")).all()
    assert not (sources.dominance > sources.acceptance).any()
    mos = reward[reward.agent == "mos"]
    assert mos.step.iloc[-1] == 2050
    assert np.allclose(mos.reward_smoothed, mos.reward.rolling(50, min_periods=1).mean(), atol=1e-5)
    by_run = run.table("runs").query("agent == 'mos'").reward
    assert by_run.tolist() == pytest.approx(run.curves["mos"].reward())
    assert by_run.mean() == pytest.approx(mos.reward.mean()) == run.summary["reward"]["mos"]
    assert {path.name for path in (run.path / "figures").glob("*.png")} == {"reward.png", "sources.png"}


def test_the_saved_config_repeats_the_run_on_any_number_of_threads(run, no_figures):
    assert table_bytes(percept.localize(run.path / "config.yaml", jobs=3, quiet=True)) == table_bytes(run)


def test_other_runs_and_agents_leave_a_run_unchanged(run, no_figures):
    alone = percept.localize(**SMALL | {"runs": 1}, agents=["lus"])
    np.testing.assert_array_equal(alone.curves["lus"].points, run.curves["lus"].points[:1])
    assert alone.table("reward").reward_smoothed_low.isna().all()


def test_groups_of_runs_as_on_a_gpu_give_the_same_tables(monkeypatch, no_figures):
    alone = percept.localize(**SMALL, agents=["visual"])
    monkeypatch.setattr(tasks, "group_width", lambda *_: 2)
    assert table_bytes(percept.localize(**SMALL, agents=["visual"])) == table_bytes(alone)


def test_a_failure_splits_the_exact_rewards(no_figures):
    run = percept.localize("localize-failure", **SMALL, **{"sensors.0.fails_at": 1001})
    exact = run.table("exact").pivot(index="policy", columns="first_step", values="reward")
    assert exact[1]["observer"] == pytest.approx(0.74264, abs=5e-6)
    assert exact[1001]["joint"] == pytest.approx(0.60440, abs=5e-6)


@pytest.mark.parametrize("settings", [{"steps": 1, "runs": 1}, {"agents": ["observer"]}])
def test_the_smallest_runs_have_reports(settings):
    assert (percept.localize(**SMALL | settings).path / "report.html").is_file()


def test_a_replayed_decision_is_the_one_that_was_made(run):
    config = run.config
    owned = Life(Agent(), config.world, 2050, 1, config.seed, range(1, 2)).run().counts.owned[0]
    for step in (1, 2000, 2050):
        decision, owner = run.decision("mos", step, run=1), run.curves["mos"].owners[owned[:, step - 1].argmax()]
        assert owner in [decision.owners[action] for action in decision.best]
    assert len(pd.DataFrame(run.decision("visual", 100, readings=[3, 4]).columns())) == 30
    with pytest.raises(InputError, match="no learning agent"):
        run.decision("observer", 1)


def test_variants_are_labelled_by_what_differs():
    variants = [{"agent": "MOS", "bound": 2, "alpha": 0.4}, {"agent": "joint", "bound": "student"}]
    config = Config(agents=[*variants, {"agent": "auditory", "rho": 1, "name": "bold"}, "auditory+visual"])
    assert config.learners == {
        "mos chebyshev alpha=0.4": Agent("mos", bound="chebyshev", alpha=0.4),
        "joint student": Agent("upper"),
        "bold": Agent("ucb1", (1,), rho=1),
        "visual+auditory": Agent("ucb1", (0, 1)),
    }


@given(st.integers(1, 10**9), st.integers(1, 10**6), st.integers(1, 3000))
def test_rows_are_bounded_however_long_the_run(steps, smoothing, bins):
    config = Config(steps=steps, smoothing=smoothing, bins=bins)
    assert -(-steps // config.bin_steps) <= bins
    assert abs(config.smoothing_bins * config.bin_steps - smoothing) < config.bin_steps


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        (gaussian_sensors(5), "5 sensors of 30 positions would need 28.0 GB of memory"),
        (gaussian_sensors(300), "GB of memory"),
        ("alpha=1", "alpha should lie strictly between 0 and 1"),
        ("agents=[{agent: mos, alpha: 0}]", "alpha should lie strictly between 0 and 1"),
        ("sensors.1.variance=-2", "a variance cannot be negative"),
        ("agents=[mos,noise]", "Unknown agent noise"),
        ("sensors.0.fails_at=150001", "fails at step 150,001, beyond the run's 150,000 steps"),
        ("sensors=[{name: touch}]", "needs a `variance`"),
        ("sensors.0.kind=noise", "takes no `variance`"),
        ("sensors.0.name=auditory", "Two sensors are named auditory"),
        ("sensors.0.name=joint", "a sensor's name cannot"),
        ("agents=[mos,MOS]", "Two agents are labelled mos"),
        ("agents=[{agent: visual, alpha: 0.2}]", "`alpha` has no effect"),
        ("runs=10000", "Lower `bins` or `runs`"),
    ],
)
def test_bad_input_is_refused_by_name(cli, tmp_path, setting, message):
    result = cli("localize", "--set", setting)
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())
    assert not list(tmp_path.glob("runs/*"))


def test_reading_a_config_or_a_report_needs_no_jax():
    modules = ", ".join(f"percept.experiments.localize.{name}" for name in ("config", "report", "stored"))
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'jax' not in sys.modules"], check=True)


def test_claims_are_not_tested_on_missing_or_small_runs(run):
    judged = claims.claims({"localize": run})
    assert {claim.verdict for claim in judged} == {"not tested"}
    assert "percept localize localize-noise" in judged[8].untested


def test_a_broken_model_loses_its_verdict(monkeypatch, no_figures):
    def passes():
        run = percept.localize(runs=5, agents=["mos"], quiet=True)
        return [check.passed for check in checks.acceptance_falls(run)]

    assert passes() == [True, True, True]
    # Every source is now the same sensor, so vision's advantage over hearing is gone.
    monkeypatch.setattr(Agent, "sources", lambda self, world: ((1,), (1,)))
    monkeypatch.setattr(Agent, "owners", lambda self, world: ["visual", "auditory", "joint"])
    assert passes() == [True, True, False]


@pytest.mark.parametrize("quick", [False, True])
def test_the_parts_of_reproduce_are_valid_and_long_enough(quick):
    for preset, settings in claims.PARTS(quick).items():
        config = percept.localize(preset, dry_run=True, **settings)["config"]
        assert config["steps"] >= claims.STEPS[preset]
        assert config["runs"] >= claims.FEWEST_RUNS


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("alpha", "--set agents=[joint] --set alpha=0.3"),
        ("alpha", "--set agents=[joint] --grid alpha=0.1,0.3"),
        ("alpha", "localize-alpha --set alpha=0.3"),
        ("bound", "--set agents=[visual] --set bound=2"),
        ("rho", "--set agents=[mos] --set rho=1"),
        ("rho", "--set rivals=upper --set rho=1"),
        ("rivals", "--set agents=[mos] --set rivals=upper"),
        ("power_set", "--set power_set=true"),
        ("power_set", "localize-power-set --set agents=[joint]"),
        ("agents.0.power_set", '--set agents=[{"agent":lus,"power_set":true}]'),
        ("shares", "--set agents=observer --set shares=[0.5]"),
        ("probe.rivals", "--set agents=[mos] --set probe.rivals=true"),
        ("probe.ages", "--set agents=[joint] --set probe.ages=[500]"),
        ("probe.conflicts", "--set steps=100 --set probe.conflicts=[2]"),
        ("probe.conflicts", "--set probe.ages=[] --set probe.conflicts=[2]"),
    ],
)
def test_a_setting_that_cannot_matter_is_refused(cli, key, words):
    result = cli("localize", *words.split(" "), "--dry-run")
    assert result.exit_code == 2
    assert f"`{key}" in result.stderr
    assert "cannot affect this run" in " ".join(result.stderr.split())


@pytest.mark.parametrize(
    "words",
    [
        "--set agents=[joint] --set alpha=0.3 --set rivals=upper",
        "--set agents=[joint] --set alpha=0.3 --grid rivals=ucb1,upper",
        "localize-failure --set probe.ages=[]",
    ],
)
def test_a_setting_that_can_matter_is_taken(cli, words):
    assert cli("localize", *words.split(), "--dry-run").exit_code == 0


@pytest.mark.parametrize(
    "setting", ['agents=[{agent: mos, name: "a\\nb"}]', 'agents=["a\\nb"]', 'sensors.0.name="a\\eb"']
)
def test_a_name_cannot_forge_a_line(cli, setting):
    result = cli("localize", "--set", setting)
    assert result.exit_code == 2
    assert "control character" in " ".join(result.stderr.split())
    assert "a\nb" not in result.stderr and "a\x1bb" not in result.stderr


def test_such_a_name_in_format_1_is_put_on_one_line():
    old = {"agents": [{"agent": "mos", "name": "a\nb"}], "runs": "2"}
    assert list(Config(**format1.settings(old, None)).learners) == ["a b"]
    assert format1.summary({"reward": {"a\nb": 0.5}}, None) == {"reward": {"a b": 0.5}}
    table = format1.table("agents", pd.DataFrame({"agent": ["a\nb"], "reward": [0.5]}), None)
    assert table.to_numpy().tolist() == [["a b", 0.5]]


@pytest.mark.parametrize(
    ("readings", "message"),
    [
        ([12, None], "reading of auditory is missing"),
        ([np.nan, 3], "reading of visual is missing"),
        ([12], "one reading from each sensor"),
        (12, "one reading from each sensor"),
        ([12, 30], "from 0 to 29"),
        ([12, 1.5], "whole number"),
        (["a", 1], "whole number"),
    ],
)
def test_a_decision_needs_a_reading_from_each_sensor(run, readings, message):
    with pytest.raises(InputError, match=message):
        run.decision("mos", 100, readings=readings)


def test_methods_describe_only_what_was_run(run, no_figures):
    assert "crossover" in (methods := " ".join(run.describe().methods)) and "froze" not in methods
    methods = " ".join(percept.localize(**SMALL | {"runs": 1}, agents=["visual"]).describe().methods)
    assert not any(word in methods for word in ("crossover", "Student", "bootstrap", "optimistic"))
