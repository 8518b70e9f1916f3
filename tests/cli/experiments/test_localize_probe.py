"""The probe as `percept localize` runs and reports it."""

from types import SimpleNamespace

import numpy as np
import pytest

import percept
from percept.errors import InputError
from percept.experiments.localize.config import Config
from percept.experiments.localize.probe_tables import probe_tables
from percept.papers import children
from percept_models.localization.life import Probed
from percept_models.localization.probe import Probe
from tests.cli.helpers import table_bytes
from tests.models.localization.test_probe import HEARING, OBSERVER, SWITCHER, VISION

SMALL = {"steps": 60_000, "runs": 4, "quiet": True}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return percept.localize("localize-development", out=tmp_path_factory.mktemp("probe") / "run", **SMALL)


def test_the_finding_leads_with_the_age_of_gain(run):
    age = run.summary["gain_age"]["lus"]
    assert run.finding.startswith("Two senses beat the best one from an age of")
    assert f"{age:,} steps in lus" in run.finding
    sd = run.table("probe_sd").query("agent == 'lus'").set_index("age").sd
    assert sd[sd.index < age].iloc[-1] > 1.756 > sd[sd.index >= age].max()
    assert run.summary["gain_age"]["joint"] is None


def test_tables_and_figures(run):
    probe, runs = run.table("probe"), run.table("probe_runs")
    assert probe.agent.unique().tolist() == ["mos", "lus", "joint"]
    assert probe.age.unique().tolist() == [3000, 10_000, 30_000]
    assert probe.conflict.unique().tolist() == [0, 4, 8, 12]
    assert (probe.weight.isna() == (probe.conflict == 0)).all()
    assert ((probe.sd_low < probe.sd) & (probe.sd < probe.sd_high)).all()
    means = runs.groupby(["agent", "age", "conflict"], sort=False).mean()
    assert means.sd.tolist() == pytest.approx(probe.sd.tolist(), abs=2e-6)
    totals = run.table("probe_answers").groupby(["agent", "age", "conflict"]).probability.sum()
    assert totals.tolist() == pytest.approx([1] * 36, abs=1e-4)
    assert run.figures == ["probe", "probe_conflicts", "probe_answers", "reward", "sources"]
    assert run.figure("probe").axes[0].get_xscale() == run.figure("reward").axes[0].get_xscale() == "log"


def test_claims_about_the_old_are_not_tested_on_the_young(run):
    verdicts = [claim.verdict for claim in children.claims(run)]
    assert [verdicts[number] for number in (0, 3, 5)] == ["not tested"] * 3
    assert verdicts[2] == "does not hold"


def test_probing_leaves_every_other_table_as_it_was(run, no_figures):
    bare = table_bytes(percept.localize(**SMALL, agents=["mos", "lus", "joint"], probe={"ages": []}))
    assert not any(name.startswith(("probe", "gain")) for name in bare)
    assert bare.items() < table_bytes(run).items()


def test_the_policy_is_the_one_that_was_probed(run):
    policy = run.policy("lus", 10_000, run=2)
    stored = run.table("probe_runs").query("agent == 'lus' and age == 10_000 and run == 2")
    assert Probe(run.config.world).answers(policy).sd == pytest.approx(stored.sd.to_numpy(), abs=1e-6)
    assert run.policy("mos", 0) == pytest.approx(np.full((30, 30, 30), 1 / 30))
    with pytest.raises(InputError, match="from 0 to 60,000"):
        run.policy("mos", 60_001)


def test_a_rival_on_one_sense_follows_it_and_gains_nothing(no_figures):
    run = percept.localize(**SMALL, agents=["visual", "auditory"], probe={"rivals": True, "ages": 60_000})
    assert run.table("probe").query("conflict == 12").weight.tolist() == pytest.approx([1, 0], abs=0.05)
    assert run.summary["gain_age"] == {"visual": None, "auditory": None}


@pytest.mark.parametrize(
    ("settings", "ages", "conflicts"),
    [({"steps": 20_000}, (3000, 10_000), (0, 4, 8, 12)), ({"steps": 3000, "positions": 9}, (3000,), (0, 4))],
)
def test_defaults_that_do_not_fit_are_skipped(settings, ages, conflicts):
    schedule = Config(**settings).schedule
    assert (schedule.agents, schedule.ages, schedule.probe.conflicts) == (["mos", "lus"], ages, conflicts)


@pytest.mark.parametrize(
    "settings",
    [{"steps": 2999}, {"positions": 350}, {"agents": ["joint"]}, {"sensors": [{"name": "v", "variance": 1}]}],
)
def test_by_default_nothing_is_probed_where_it_cannot_be(settings):
    assert Config(**settings).schedule is None


@pytest.mark.parametrize(
    "settings",
    [
        {"positions": 2},
        {"runs": 1, "probe.ages": [5], "probe.conflicts": [3]},
        {"sensors.0.variance": 0, "probe.rivals": True},
    ],
)
def test_odd_worlds_have_reports(settings):
    run = percept.localize(**{"steps": 3000, "runs": 2, "agents": ["mos", "joint"], "quiet": True} | settings)
    assert run.table("probe").sd.notna().all()
    assert (run.path / "figures" / "probe.png").is_file()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--set probe.ages=[1000,150001]", "age 150,001 is beyond the run's 150,000 steps"),
        ("--set probe.conflicts=[21]", "A conflict of 21 moves a stimulus off the line"),
        ("--set probe.conflicts=[-4]", "tried both ways round"),
        ("localize-noise --set probe.ages=[1000]", "exactly two working Gaussian sensors, but noise is a noise sensor"),
        ("localize-failure --set probe.conflicts=[4]", "but visual fails at step 100,000"),
        ("localize-development --set sensors.1.fails_at=5", "but auditory fails at step 5"),
        ("--set positions=350 --set probe.ages=[5]", "With the probe, a run would need"),
        ("--set runs=10000 --set bins=10 --set probe.rivals=true", "The probe would keep"),
    ],
)
def test_a_probe_that_cannot_be_taken_is_refused(cli, words, message):
    result = cli("localize", *words.split())
    assert result.exit_code == 2
    assert message in " ".join(result.stderr.split())


def made_up_run(young, old):
    """Its two lives follow one fixed policy at 10,000 steps and another from 300,000."""
    config = Config(steps=300_000, runs=2, agents=["mos"], probe={"ages": [10_000, 300_000]})
    schedule = config.schedule._replace(all_ages=(10_000, 300_000))
    answers = zip(*map(schedule.probe.answers, (young, old)), strict=True)
    probed = Probed(*(np.array([each, each]) for each in (*answers, (0.5, 0.9))))
    tables = probe_tables(schedule, {"mos": probed}, {}, 0)
    summary = SimpleNamespace(crossover={"mos": None})
    return SimpleNamespace(config=config, tables=tables, table=tables.get, summary_as=lambda _: summary)


def verdicts_on(young, old):
    return [claim.verdict for claim in children.claims(made_up_run(young, old))][:5]


def test_the_table_names_a_sense_that_dominates():
    probe = made_up_run(VISION, HEARING).table("probe").query("conflict == 8")
    assert probe.dominant.tolist() == ["visual", "auditory"]
    assert probe.switching.isna().all()


def test_verdicts_follow_the_policy():
    yes, no = "holds", "does not hold"
    assert verdicts_on(SWITCHER, OBSERVER) == [yes, yes, no, yes, yes]
    assert verdicts_on(VISION, OBSERVER) == [yes, no, yes, yes, yes]
    assert verdicts_on(OBSERVER, SWITCHER) == [no, no, no, no, "not tested"]


def test_fusion_with_guessing_is_not_taken_for_alternation():
    lapsing = 0.85 * OBSERVER + 0.15 / 30
    probe = Probe(Config().world, (8,))
    assert 0.5 < probe.answers(lapsing).switching[0] < 1.5
    assert verdicts_on(lapsing, OBSERVER)[1] == "does not hold"
