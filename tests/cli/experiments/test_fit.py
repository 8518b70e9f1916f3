import numpy as np
import pandas as pd
import pytest
from scipy import stats

import percept
from percept_models import observers
from tests.cli.experiments.ordered import fit, ordered_study
from tests.cli.helpers import table_bytes

ORDER = {"order": "rows"}


def test_a_two_group_study_gives_its_truth_and_every_figure():
    data = ORDER | {"columns": {"group": "group"}, "covariates": ["age"], "unit": "cm"}
    run = fit(ordered_study(), data, models=["line", "irm"])
    slopes = run.table("parameters").query("parameter == 'slope' and condition == 'a'").value.to_numpy()
    tests = run.table("tests").query("model == 'line' and parameter == 'slope'").set_index(["kind", "within"])
    assert tests.effect["group", "a"] == pytest.approx(-0.3, abs=0.05)
    assert tests.p["group", "a"] == pytest.approx(stats.ttest_ind(slopes[::2], slopes[1::2], equal_var=False).pvalue)
    assert set(tests.design) == {"paired", "independent", "correlation"}
    assert abs(run.table("history").query("lag == 1").weight.mean()) < 0.02
    assert "line is the best model" in run.finding and "differs between groups" in run.finding
    drawn = {path.stem for path in run.path.glob("figures/*.png")}
    assert drawn == {"responses", "history", "parameters", "covariates", "models"}


def test_the_synthetic_study_has_an_order_and_two_groups_and_repeats(no_figures):
    run = percept.fit(models=["line", "two_state"], quiet=True)
    assert run.summary["synthetic"] and "synthetic" in run.finding and run.summary["winner"] == "two_state"
    assert run.table("means").query("parameter == 'v'")["median"].tolist() == pytest.approx([1, 1, 2.5, 2.5], rel=0.3)
    assert table_bytes(percept.fit(run.file("config.yaml"), jobs=1, quiet=True)) == table_bytes(run)


def test_without_an_order_the_sequential_models_are_left_out_and_the_report_says_so(no_figures):
    rows = ordered_study(people=2)
    assert fit(rows, models=None, dry_run=True)["config"]["models"] == ["line", "log_observer", "bls", "bls_gauss"]
    run = fit(rows)
    assert "history" not in run.tables
    assert any("`data.order` would add irm, kalman and two_state" in each for each in run.describe().cautions)


def test_a_filter_sees_missing_responses_and_interleaved_conditions(no_figures):
    rows = ordered_study(people=1).sample(frac=1, random_state=0)
    rows.loc[rows.index[::7], "response"] = np.nan
    run = fit(rows, ORDER, models=["irm"])
    own = rows.response.where(rows.condition == "a")
    trials = observers.Trials(rows.stimulus.values, own.values, np.arange(120) == 0, (rows.condition == "a").values)
    expected = observers.Fitter(observers.OBSERVERS["irm"]).fit([trials]).log_likelihood[0]
    assert run.table("fits").log_likelihood[0] == pytest.approx(expected)


def test_fixed_values_hold_in_every_model_or_in_one(no_figures):
    run = fit(ordered_study(people=2), models=["line", "log_observer"], fixed={"gain": 1, "line": {"power": 0}})
    fixed = run.table("parameters").query("fixed")
    assert set(fixed[["model", "parameter", "value"]].itertuples(index=False, name=None)) == {
        ("line", "gain", 1),
        ("line", "power", 0),
        ("log_observer", "gain", 1),
    }
    assert fixed.low.isna().all() and run.table("models").parameters.tolist() == [2, 3]
    assert "gain" not in set(run.table("tests").parameter)


def test_signed_stimuli_give_a_bias_and_a_noise_in_the_datas_units(no_figures):
    rows = ordered_study(people=2).eval("stimulus = stimulus - 10\nresponse = response - 9")
    run = fit(rows, ORDER, models=None)
    assert run.table("models").model.tolist() == ["line", "irm"]
    means = run.table("parameters").query("model == 'line'").groupby("parameter").value.mean()
    assert means.to_dict() == pytest.approx({"slope": 0.75, "bias": 1, "noise": 0.5}, abs=0.1)


def test_a_cell_with_too_few_trials_is_named_and_counts_nowhere(no_figures):
    rows = ordered_study(people=4).query("subject != 's1' or condition != 'b' or trial < 6")
    run = fit(rows)
    assert run.table("fits").query("status != 'fitted'").subject.tolist() == ["s1"]
    assert run.table("means").query("parameter == 'slope'").subjects.tolist() == [4, 3]
    assert any("too few trials" in each and "'s1'" in each for each in run.describe().cautions)


def test_one_subject_in_one_condition_gives_a_report():
    run = fit(ordered_study(people=1).query("condition == 'a'"), ORDER, models=["line", "irm"])
    assert "one subject gives no interval" in run.finding and run.table("tests").empty
    slope = run.table("parameters").iloc[0]
    shown = f"{slope.value:.3g} ({slope.low:.3g} to {slope.high:.3g})"
    assert f"slope is {shown}" in run.finding and shown in run.describe().tables[1].rows[0]
    (bar,) = run.figure("parameters").axes[0].collections[0].get_segments()
    assert bar[:, 1].tolist() == [slope.low, slope.high]
    page = run.file("report.html").read_text(encoding="utf-8")
    assert "over subjects" not in page and "exceedance" not in page and "neither is tested" in run.finding


def test_an_only_condition_is_not_named(no_figures):
    run = fit(ordered_study().query("condition == 'a'"), {"columns": {"group": "group", "condition": None}})
    assert "differs between groups [x - y: " in run.finding


def test_groups_have_their_own_curves_and_history_weights_which_are_tested(no_figures):
    rows = ordered_study()
    rows["response"] += 0.2 * (rows.group == "y") * (rows.stimulus.shift(fill_value=10) - 10)
    run = fit(rows, ORDER | {"columns": {"group": "group"}})
    lowest = run.table("curves").query("source == 'observed' and condition == 'a' and stimulus == 6")
    people = rows.query("condition == 'a' and stimulus == 6").groupby(["group", "subject"]).response.mean()
    assert lowest.set_index("group")["mean"].to_dict() == pytest.approx(people.groupby("group").mean().to_dict())
    weights = run.table("history_means").query("source == 'observed' and condition == 'a' and lag == 1")
    assert weights.set_index("group")["mean"].to_dict() == pytest.approx({"x": 0, "y": 0.2}, abs=0.04)
    tests = run.table("tests").query("model == 'observed'").groupby("kind").p_holm
    assert tests.max()["group"] < 0.01 and tests.min()["condition"] > 0.05


def test_the_width_of_a_bin_is_not_taken_for_noise(no_figures):
    rows, random = ordered_study(trials=200), np.random.default_rng(0)
    rows["stimulus"] = random.uniform(4, 28, len(rows))
    rows["response"] = random.normal(2 + 0.9 * rows.stimulus, 0.5)
    assert fit(rows).table("curves").sd.tolist() == pytest.approx([0.5] * 32, abs=0.08)


def test_responses_more_precise_than_the_models_allow_are_pointed_out(no_figures):
    rows = ordered_study(people=2)
    far = rows.eval("stimulus = stimulus + 1000\nresponse = response + 1000")
    warned = ["the least noise" in " ".join(fit(each).describe().cautions) for each in (rows, far)]
    assert warned == [False, True]
    moved = fit(far, {"offset": -1010}).table("parameters").query("parameter == 'noise'")
    assert moved.value.mean() == pytest.approx(0.5, abs=0.08)


def test_the_methods_give_the_bounds_and_the_cells_without_history_weights(no_figures):
    rows = ordered_study(people=2).query("subject != 's1' or condition != 'b' or trial < 14")
    methods = " ".join(fit(rows, ORDER, fixed={"gain": 1}).describe().methods)
    assert "slope (0 to 2), noise (0.02 to 2) and power (0 to 1)" in methods
    assert "We left out 1 cell with fewer than 16 trials" in methods


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ("stimulus = stimulus - 10\nresponse = response - 10", {"models": ["bls"]}, "bls needs positive stimuli"),
        (None, {"models": ["kalman"]}, "Set `data.order`"),
        (None, {"models": ["lien"]}, "unknown model, 'lien'. Did you mean `line`?"),
        (None, {"fixed": {"slope": 3}}, "`slope` cannot be fixed at 3: its bounds are 0 and 2"),
        (None, {"fixed": {"wm": 0.1}}, "`fixed.wm` has no effect"),
        (None, {"fixed": {"line": {"wm": 0.1}}}, "no parameter `wm`"),
        (None, {"d0": 1}, "`d0` has no effect"),
        (None, {"seed": 3}, "`seed` cannot affect this run"),
        ("subject = trial // 6", {}, "too few trials"),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, change, settings, message):
    rows = ordered_study(people=1)
    with pytest.raises(percept.InputError) as refusal:
        fit(rows.eval(change) if change else rows, **settings)
    assert message in str(refusal.value) and not list(tmp_path.glob("runs/*"))


def test_a_run_predicts_and_simulates(no_figures):
    run = fit(ordered_study(people=2), ORDER, models=["line", "irm"])
    p = run.table("parameters").query("model == 'line' and subject == 's1' and condition == 'b'")
    slope, gain, noise, power = p.value
    centre = run.table("trials").query("subject == 's1' and condition == 'b'").stimulus.mean()
    mean = gain * (centre + slope * (np.array([4, 20]) - centre))
    found = run.predict([4, 20], "s1", "b", "line")
    assert found["mean"].tolist() == pytest.approx(mean)
    assert found.sd.tolist() == pytest.approx(noise * centre * (mean / centre) ** power)
    mixed = run.predict([20, 5, 4], ["s1", "s0", "s1"], "b", "line")
    assert mixed["mean"][[2, 0]].tolist() == pytest.approx(mean) and mixed.subject.tolist() == ["s1", "s0", "s1"]
    assert len(run.predict([4, 20])) == 2 * 4 * 2

    simulated, predicted = run.simulate(model="irm", seed=1), run.predict(model="irm")
    assert simulated.stimulus.equals(run.table("trials").stimulus)
    assert ((simulated.response - predicted["mean"]) / predicted.sd).abs().median() == pytest.approx(0.67, abs=0.12)
    pd.testing.assert_frame_equal(simulated, run.simulate(model="irm", seed=1))
    assert not simulated.equals(run.simulate(model="irm", seed=2))
    for arguments, message in [
        (([1], "s9"), "no subject 's9'"),
        (([-1],), "positive"),
        (([1], None, None, "x"), "no model"),
    ]:
        with pytest.raises(percept.InputError, match=message):
            run.predict(*arguments)
