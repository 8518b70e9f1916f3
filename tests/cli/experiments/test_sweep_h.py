import numpy as np
import pandas as pd
import pytest

import percept
from percept.config import draft
from percept.config.presets import presets
from tests.cli.helpers import small_study, table_bytes

SWEEP = {"h_prior": [0.001, 0.01, 0.1, 10], "quiet": True}

pytestmark = pytest.mark.usefixtures("no_figures")


def trained(rows, steps=300, **options):
    rows.to_csv("study.csv", index=False)
    return percept.train(data="study.csv", networks=2, fast={"steps": steps}, quiet=True, **options)


def test_the_newest_training_run_is_named_first_and_swept(cli):
    trained(small_study(), steps=20)
    newest = trained(small_study())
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
    assert "one condition can be compared, so there is no match" in run.summary["finding"]


def test_a_difference_beyond_the_sweep_has_no_match_and_a_poor_fit_is_unreliable():
    run = percept.sweep_h(run=trained(small_study(), steps=2), h_prior=[0.99, np.inf], quiet=True)
    assert run.table("matches")[["h", "low", "high"]].isna().all(axis=None)
    assert np.isfinite(run.table("sweep").delta).all()
    assert "no match" in run.summary["finding"]
    assert "unreliable" in run.summary["finding"]


def test_dropouts_and_a_coarse_sweep_are_pointed_out():
    run = percept.sweep_h(run=trained(small_study().query("subject != '8' or condition == 'pair'")), **SWEEP)
    page = run.file("report.html").read_text()
    assert "Only some subjects are in both alone and the reference" in page
    assert "The match of alone is rough" in page


def test_less_central_tendency_is_matched_by_sweeping_the_other_way():
    run = trained(small_study())
    forward, backward = (percept.sweep_h(run=run, reference=name, **SWEEP) for name in ("pair", "alone"))
    one, other = (each.table("matches").iloc[0] for each in (forward, backward))
    assert other.swept == one.swept == "pair"
    assert [other.h, other.low, other.high] == pytest.approx([1 / one.h, 1 / one.high, 1 / one.low], rel=1e-5)
    assert "not a value to pass" in backward.file("report.html").read_text(encoding="utf-8")
    tests = forward.table("tests").query("parameter == 'prior'")
    assert ((tests.p >= 0.05) == tests.h.between(one.low, one.high)).all()


def test_the_responses_at_a_match_are_those_that_the_networks_predict():
    run = trained(small_study())
    row = percept.sweep_h(run=run, quiet=True).table("matches").iloc[0]
    target = run.table("trials").query("condition == 'alone'")
    predicted = run.predict(target.stimulus, target.subject, "pair", h_prior=row.h).reproduction.to_numpy()
    expected = [target.response.mean(), predicted.mean(), np.sqrt(np.mean((predicted - target.response) ** 2))]
    assert [row.target_mean, row.mean_at_match, row.rmse_at_match] == pytest.approx(expected, rel=0.03)


def power_law(stretch):
    rows = small_study()
    stimulus = rows.stimulus * np.where(rows.condition == "alone", stretch, 1)
    return rows.assign(stimulus=stimulus, response=np.random.default_rng(0).normal(2.5 * stimulus**0.6, 0.02))


def test_a_power_law_gets_no_match_across_ranges_and_an_unreliable_one_within():
    run = percept.sweep_h(run=trained(power_law(3), steps=20), **SWEEP)
    assert run.table("matches").h.isna().all()
    assert "stimuli lie in different ranges" in run.summary["finding"]
    near = trained(power_law(1.12), steps=1000)
    row = percept.sweep_h(run=near, quiet=True).table("matches").iloc[0]
    assert not near.summary["poor_fit"]
    assert row.power_law_difference == pytest.approx(row.difference, rel=0.2)
    assert row.h < 1
    assert not row.reliable


def test_each_range_has_its_own_reference():
    long = small_study().eval("stimulus = 10 * stimulus \n response = 10 * response")
    run = trained(pd.concat([small_study(), long.assign(condition="long " + long.condition)]))
    matches = percept.sweep_h(run=run, **SWEEP).table("matches").dropna(subset="h").query("parameter == 'prior'")
    assert matches.set_index("condition").reference.to_dict() == {"alone": "pair", "long alone": "long pair"}
    assert matches.level.tolist() == [0.975] * 2
    assert matches.h.iloc[0] == pytest.approx(matches.h.iloc[1], rel=0.2)


def test_a_cut_off_sitting_is_left_out_and_named_in_every_report():
    short = pd.DataFrame({"subject": "late", "condition": "pair", "stimulus": [9, 10, 11], "response": [12, 10, 8]})
    run = trained(pd.concat([small_study(), short]))
    sweep = percept.sweep_h(run=run, **SWEEP)
    assert "late" not in set(sweep.table("sweep").subject)
    for each in (run, sweep, percept.dynamics(run=run), percept.recover(run=run, studies=5)):
        assert any("'late'" in caution for caution in each.describe().cautions)
        assert "study.csv" in each.summary["finding"]


def test_groups_are_matched_within_each_condition():
    rows = small_study().rename(columns={"condition": "group"}).assign(condition=lambda rows: rows.repeat % 2)
    rows.to_csv("study.csv", index=False)
    run = percept.train(data={"path": "study.csv", "columns": {"group": "group"}}, networks=2, fast={"steps": 300})
    matches = percept.sweep_h(run=run, reference_group="alone", **SWEEP).table("matches")
    groups = matches.dropna(subset="group").query("parameter == 'prior'")
    assert groups[["condition", "group", "swept", "design"]].to_numpy().tolist() == [
        [condition, "pair", "pair", "independent"] for condition in "01"
    ]
    assert (groups.h > 1).all()
    assert groups.p.tolist() == pytest.approx(run.table("tests").query("kind == 'group'").p.tolist())
    assert "two groups of 4 subjects" in percept.recover(run=run, studies=5).finding


def test_with_a_range_per_person_the_match_is_that_of_one_range():
    rows = small_study()
    own = rows.subject.map({"007": 1, "8": 2.5, "9": 6, "NA": 15})
    runs = trained(rows), trained(rows.assign(stimulus=own * rows.stimulus, response=own * rows.response))
    assert [len(run.summary["ranges"]) for run in runs] == [1, 4]
    one, several = (percept.sweep_h(run=run, **SWEEP).table("matches").iloc[0] for run in runs)
    assert (several.n, several.h) == (4, pytest.approx(one.h, rel=0.05))
    assert percept.dynamics(run=runs[1]).table("tests").set_index("step").p[21] > 0.05


def test_a_wrong_run_or_reference_is_refused(cli):
    swept = percept.sweep_h(run=trained(small_study(), steps=20), **SWEEP)
    for words, cause in [
        (["--run", swept.path], "but a train run is needed"),
        (["--run", "absent"], "no such directory"),
        (["--set", "reference=Pair"], "alone, pair"),
        (["--set", "reference_group=controls"], "no groups"),
        (["--set", "evaluation.sample=false", "--grid", "seed=1,2"], "seed"),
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


def test_the_published_networks_give_the_reference_intervals(reference_data):
    published = percept.fetch("tsfasman2022", networks=True, source=reference_data / "tsfasman2022/upstream").run
    tables = [percept.sweep_h(run=published, reference=name).table("matches") for name in ("social", "individual")]
    matches = pd.concat(tables).query("parameter == 'prior'").set_index(["reference", "condition"])
    expected = {
        ("social", "mechanical"): [0.387, 0.244, 0.737, 0.011],
        ("social", "individual"): [0.118, 0.077, 0.201, 2.6e-5],
        ("individual", "mechanical"): [1 / 0.146, 1 / 0.305, 1 / 0.087, 0.00096],
        ("individual", "social"): [8.5, 5.0, 13, 2.6e-5],
    }
    for pair, values in expected.items():
        assert matches.loc[pair, ["h", "low", "high", "p"]].tolist() == pytest.approx(values, rel=0.03)
    responses = matches.loc[("social", "individual"), "target_mean":"rmse_at_match"]
    assert responses.tolist() == pytest.approx([9.6, 11.4, 12.2, 2.7, 3.6], abs=0.1)
