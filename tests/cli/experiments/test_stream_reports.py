import pickle
import subprocess
import sys

import jax
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import percept
from percept.experiments.stream import rival_tasks, tasks
from percept.experiments.stream.config import Config
from percept.paradigms.streaming import measures
from percept.paradigms.streaming.inspection import inspect_reports
from percept.paradigms.streaming.reports import read_reports
from percept.paradigms.streaming.settings import StreamSettings
from percept_models.streaming.phases import Design
from percept_models.streaming.renewal import Durations, Renewal
from percept_models.streaming.simulators import Mixture

DESIGN = Design((3.0, 9.0), 60)
LABELS = {"listener": "listener", "semitones": "semitones", "trial": "trial"}
PHASES = LABELS | {"percept": "percept", "onset": "onset_s", "duration": "duration_s"}
KEYS = LABELS | {"key": "key", "down": "down_s", "up": "up_s"}
RENEWAL = {"models": ["lognormal", "gamma"]}


def synthetic(model="lognormal", listeners=6, trials=4, stretch=1.0, seed=0):
    """A phase table from one of the models. `stretch` lengthens a renewal model's phases of two streams."""
    rng = np.random.default_rng(seed)
    if model == "mixture":
        phases = Mixture().play({"w_start": -5, "mean": -2.3, "sd": 1.3, "tau": 300}, DESIGN, rng, listeners * trials)
    else:
        shape, scale = (0.8, 5.0) if model == "lognormal" else (2.0, 3.0)
        scales = scale * np.array([[[2, 1], [1, 0.7]], [[1, 1], [0.7, 1]]]) * [1, stretch]
        values = Durations(np.full((2, 2, 2), shape), scales, np.array([0.05, 0.3]))
        phases = Renewal(model).play(values, DESIGN, rng, listeners * trials)
    listener, trial = np.divmod(phases.trial % (listeners * trials), trials)
    columns = {"listener": listener + 1, "semitones": np.array(DESIGN.semitones)[phases.separation], "trial": trial + 1}
    times = {"onset_s": phases.onset, "duration_s": phases.duration}
    return pd.DataFrame(columns | {"percept": np.where(phases.two, "two", "one")} | times)


def as_keys(table):
    return table.assign(key=table.percept, down_s=table.onset_s, up_s=table.onset_s + table.duration_s)


def as_samples(table, step_s):
    rows = table.merge(pd.Series(np.arange(0, 60, step_s), name="time_s"), how="cross")
    return rows.query("onset_s <= time_s < onset_s + duration_s").assign(p_seg=lambda own: (own.percept == "two") * 1)


def saved(table, columns=PHASES, **settings):
    table.to_csv("synthetic.csv", index=False)
    named = columns | ({"condition": "condition"} if "condition" in table else {})
    return {"path": "synthetic.csv", "trial_s": 60, "soa_ms": 125, "columns": named} | settings


def read(table, columns=PHASES, **settings):
    return read_reports(StreamSettings(**saved(table, columns, **settings)))


def run(table, **settings):
    return percept.stream(data=saved(table), quiet=True, **settings)


def test_every_form_and_order_gives_the_same_phases():
    table = read(synthetic()).table()
    table[["onset_s", "end"]] = (pd.concat([table.onset_s, table.onset_s + table.duration_s], axis=1) * 4).round() / 4
    table["duration_s"] = table.end - table.onset_s
    table = table.drop(columns="condition")
    expected = read(table).table()
    keys = as_keys(table).replace({"key": {"one": "F", "two": "j"}})
    keys["up_s"] = keys.up_s.where(keys.censored == 0)
    samples = table.merge(pd.Series(np.arange(0.125, 60, 0.25), name="time_s"), how="cross")
    samples = samples.query("onset_s < time_s < end").assign(p_seg=lambda rows: (rows.percept == "two") * 1)
    for other, columns, settings in (
        (table, PHASES, {}),
        (keys, KEYS, {"percepts": {"one": "f", "two": "j"}}),
        (samples, LABELS, {}),
    ):
        pd.testing.assert_frame_equal(read(other.sample(frac=1, random_state=0), columns, **settings).table(), expected)


def test_overlaps_gaps_and_the_delay_of_the_key():
    holds = pd.DataFrame({"key": ["one", "two", "one", "two"], "down_s": [2, 9, 20, 30], "up_s": [10, 18, 61, 30.3]})
    holds = holds.assign(listener=1, semitones=5, trial=1)
    phases = read(holds, KEYS).table()
    assert phases[["percept", "onset_s", "duration_s", "censored"]].to_numpy().tolist() == [
        ["one", 0, 10, 0],
        ["two", 10, 10, 0],
        ["one", 20, 40, 1],
    ]
    assert read(holds, KEYS, latency_s=0.5).table().duration_s.tolist() == [9.5, 10, 40]
    found = inspect_reports(StreamSettings(**saved(holds, KEYS)))
    assert "They clean to 3 phases" in found.finding
    assert dict(found.tables[1].rows)["Joined to the phase before"] == "1"


@pytest.mark.parametrize(
    ("spoil", "columns", "settings", "cause"),
    [
        (lambda t: t, PHASES, {"trial_s": 50}, "beyond the trial's end"),
        (as_keys, KEYS, {"trial_s": 50}, "beyond the trial's end"),
        (lambda t: as_keys(t).assign(up_s=t.duration_s), KEYS, {}, "released before it was pressed"),
        (lambda t: t.replace("two", "seg"), PHASES, {}, "unknown percept label 'seg'"),
        (lambda t: t.assign(onset_s=t.onset_s * 1000, duration_s=t.duration_s * 1000), PHASES, {}, "in milliseconds"),
        (lambda t: t, PHASES, {"trial_s": 60_000}, "write 60"),
        (lambda t: t, PHASES, {"trial_s": 600}, "No report goes beyond 60 s"),
        (lambda t: t, PHASES, {"trial_s": None}, "data.trial_s"),
        (lambda t: t, PHASES, {"soa_ms": None}, "data.soa_ms"),
        (lambda t: t, PHASES | {"onset": None}, {}, "durations with no onsets"),
        (lambda t: t.assign(onset_s=t.onset_s.drop(3)), PHASES, {}, "durations with no onsets"),
        (lambda t: t.drop(columns="onset_s"), PHASES, {}, "(?s)onset_s.*durations with no onsets"),
        (lambda t: t, PHASES, {"trial_s": 70}, "In 48 of 48 trials the reports stop"),
        (as_keys, KEYS, {"trial_s": 70}, "In 48 of 48 trials the reports stop"),
        (lambda t: t.query("onset_s + duration_s < 59.99"), PHASES, {}, "last report must be there too"),
        (lambda t: as_samples(t, 1), LABELS, {"trial_s": 70}, "In 48 of 48 trials the reports stop"),
        (lambda t: t.assign(duration_s=t.duration_s.drop(0)), PHASES, {}, "overlaps another phase"),
        (lambda t: t, PHASES | {"trial": None}, {}, "data.columns.trial"),
        (lambda t: t.assign(onset_s=t.onset_s - 1), PHASES, {}, "begins before the trial"),
        (lambda t: t.assign(duration_s=t.duration_s.clip(upper=0.1)), PHASES, {}, "keys were held down"),
        (lambda t: t.assign(semitones=t.semitones * 100), PHASES, {}, "Hertz and cents"),
        (lambda t: t, PHASES, {"percepts": {"one": "two"}}, "both one stream and two"),
        (lambda t: t, {}, {"trial_s": None}, "use the preset stream-phases"),
        (lambda t: t.assign(time_s=t.onset_s, p_seg=0.5), LABELS, {}, "a sampled report is 0"),
    ],
)
def test_believable_mistakes_are_refused(spoil, columns, settings, cause):
    with pytest.raises(percept.InputError, match=cause):
        percept.stream(data=saved(spoil(synthetic()), columns, **settings), dry_run=True)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"fluctuation": {"sd": 2}}, "fluctuation.sd"),
        ({"units": {"semitones": 1}}, "units.semitones"),
        ({"fit": RENEWAL | {"trials": 10}}, "fit.trials"),
        ({"fit": RENEWAL, "model": {"noise": 1}}, "model.noise"),
        ({"fit": {"competition": {"rounds": 1}}}, "fit.competition.rounds"),
        ({"fit": {"models": "mixture", "own_first_phase": False}}, "fit.own_first_phase"),
    ],
)
def test_a_setting_that_cannot_matter_is_refused(settings, key):
    with pytest.raises(percept.InputError, match=f"`{key}` cannot affect"):
        run(synthetic(), **settings)


def test_sparse_samples_and_keys_that_are_often_let_go_early_are_read():
    assert read(as_samples(synthetic(), 5), LABELS).summary.cleaning.trials == 48
    keys = as_keys(synthetic()).query("listener == 1 or up_s < 57")
    assert read(keys, KEYS).summary.cleaning.trials >= 40


def test_inspecting_reports_imports_no_jax():
    code = f"import sys, percept; percept.inspect('stream', data={saved(synthetic())}); print('jax' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


@pytest.mark.usefixtures("no_figures")
def test_short_trials_test_the_share_once_and_say_that_later_phases_are_cut_short():
    table = pd.concat([synthetic(seed=seed).assign(condition=seed) for seed in (0, 1)]).query("onset_s < 9")
    table["duration_s"] = np.minimum(table.duration_s, 9 - table.onset_s)
    fitted = percept.stream(data=saved(table, trial_s=9), fit=RENEWAL, quiet=True)
    assert "early_share_two" not in set(fitted.table("tests").measure)
    assert "first 10 s" not in " ".join(fitted.describe().methods)
    assert any("understate" in caution for caution in fitted.summary["cautions"])


@pytest.mark.usefixtures("no_figures")
def test_pairs_of_conditions_that_are_not_tested_are_mentioned():
    table = synthetic(listeners=1, trials=3).query("semitones == 3")
    fitted = run(pd.concat([table.assign(condition=each) for each in range(11)]), fit={"models": "lognormal"})
    assert "Only the first 45 of the 55 pairs of conditions were tested." in fitted.summary["cautions"]


def test_swapped_percepts_are_doubted():
    assert not read(synthetic()).summary.cautions
    assert "swapped" in read(synthetic(), percepts={"one": "two", "two": "one"}).summary.cautions[0]


@pytest.mark.usefixtures("no_figures")
@pytest.mark.parametrize("model", ["lognormal", "gamma", "mixture"])
def test_synthetic_phases_are_won_by_the_model_that_made_them(model):
    fitted = run(synthetic(model, listeners=9, trials=12))
    assert fitted.table("fit_scores").model[0] == fitted.summary["comparison"]["best"] == model
    misses, shown = fitted.table("mixture_misses"), fitted.describe().tables[1].rows
    assert [row[2] == "too small" for row in shown] == list(misses.eval("abs(difference) < 0.003 and p_holm < 0.05"))


@pytest.mark.usefixtures("no_figures")
def test_a_held_out_listener_is_scored_from_the_others_alone():
    table = synthetic(listeners=2)
    changed = pd.concat([table[table.listener == 1], synthetic(listeners=2, stretch=3).query("listener == 2")])
    twins = pd.concat([table[table.listener == 1].assign(listener=name) for name in (1, 2)])
    alone, both = run(table[table.listener == 1], fit=RENEWAL), run(changed, fit=RENEWAL)
    assert run(twins, fit=RENEWAL).table("fit_scores").held_out_score.tolist() == pytest.approx(
        alone.table("fit_scores").score.tolist()
    )
    assert (both.table("fit_scores").held_out_score < both.table("fit_scores").score - 0.05).all()


def test_one_listener_gives_a_fit_and_a_whole_report_with_no_held_out_score():
    fitted = run(synthetic(listeners=1), fit={"trials": 10, "evaluations": 10, "score_trials": 20})
    scores = fitted.table("fit_scores")
    assert len(scores) == 4
    assert scores.held_out_score.isna().all()
    assert scores.score.notna().all()
    assert "no model is said to lead" in fitted.finding
    assert "Held out" not in fitted.describe().tables[0].header
    assert "fold" not in " ".join(fitted.describe().methods)
    assert {path.stem for path in fitted.path.glob("figures/*.png")} == {"durations", "listener_buildup", "listeners"}


@pytest.mark.usefixtures("no_figures")
def test_a_listener_who_never_switches_is_kept_and_a_lone_separation_is_not_scored():
    steady = pd.DataFrame({"listener": 7, "semitones": [3, 5], "trial": 1, "percept": "one", "onset_s": 1.0})
    fitted = run(pd.concat([synthetic(), steady.assign(duration_s=59)]), fit=RENEWAL)
    own = fitted.table("listener_measures").set_index("listener").loc["7"]
    assert (own.first_phase_s, own.share_two, own.phases) == (60, 0, 2)
    assert fitted.table("held_out").query("listener == '7'").phases.tolist() == [1, 1]
    assert any(caution.startswith("1 of") for caution in fitted.summary["cautions"])


@pytest.mark.parametrize(
    ("shift", "design", "test"), [(0, "paired", stats.ttest_rel), (6, "independent", stats.ttest_ind)]
)
def test_conditions_are_fitted_apart_and_compared_over_listeners(shift, design, test, request):
    if shift:
        request.getfixturevalue("no_figures")
    longer = synthetic(stretch=2, seed=1).eval(f"listener = listener + {shift}")
    fitted = run(pd.concat([synthetic().assign(condition="hold"), longer.assign(condition="split")]), fit=RENEWAL)
    tests, people = fitted.table("tests").set_index("measure"), fitted.table("listener_measures").groupby("condition")
    expected = test(*(own.share_two for _, own in people), **({"equal_var": False} if shift else {}))
    assert (tests.design["share_two"], tests.p["share_two"]) == (design, pytest.approx(expected.pvalue))
    assert tests.high["later_two_s"] < 0 < tests.high["later_one_s"]
    assert f"of two streams is {-tests.effect['later_two_s']:.2f} s longer in 'split' than in 'hold'" in fitted.finding
    assert tests.p_holm.min() == pytest.approx(5 * tests.p.min())
    if not shift:
        assert "Condition: split" in (fitted.path / "figures/durations_2.svg").read_text(encoding="utf-8")
    scale = fitted.table("fit_renewal").query("model == 'lognormal' and phase == 'later' and percept == 'two'")
    assert scale.groupby("condition").scale.mean().tolist() == pytest.approx([4.25, 8.5], rel=0.2)


def test_conditions_that_do_not_differ_raise_few_false_alarms():
    null = pd.concat([synthetic(listeners=400, trials=2, seed=seed).assign(condition=seed) for seed in (0, 1)])
    people = measures.by_listener(measures.by_separation(read(null)))
    studies = people.groupby((people.listener.astype(int) - 1) // 8)
    p = np.concatenate([measures.condition_tests(study, ["0", "1"]).p for _, study in studies])
    assert 0.01 < np.mean(p < 0.05) < 0.09


def test_a_separation_that_one_condition_lacks_makes_no_difference():
    table = synthetic()
    lacking = table[(table.listener > 2) | (table.semitones == 3)]
    for other in (lacking, table[table.semitones == 3]):
        reports = read(pd.concat([table.assign(condition="a"), other.assign(condition="b")]))
        tests = measures.condition_tests(measures.by_listener(measures.by_separation(reports)), ["a", "b"])
        assert tests.effect.tolist() == pytest.approx([0] * 5)


def test_searches_resume_exactly(monkeypatch):
    sizes = {"trials": 8, "evaluations": 9}
    fit = sizes | {"folds": 2, "score_trials": 70, "competition": sizes | {"fitted": True, "rounds": 2}}
    planned = tasks.plan(Config(data=saved(synthetic()), fit=fit | {"models": ["mixture", "competition"]})).tasks
    for task in planned[:2]:
        results = []
        for seconds in (10**9, 4000):
            monkeypatch.setattr(rival_tasks, "CHUNK_SECONDS", seconds)
            state = task.start()
            for chunk in range(task.chunks):
                state = pickle.loads(pickle.dumps(task)).advance(state, chunk)
                state = jax.tree.unflatten(jax.tree.structure(task.start()), map(np.array, jax.tree.leaves(state)))
            results.append(task.finish(state))
        assert task.chunks > 4
        np.testing.assert_equal(*results)
