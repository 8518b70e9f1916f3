import tarfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import percept
from percept_models.streaming import Fluctuation, Listener, aba, intervals, listen

pytestmark = pytest.mark.usefixtures("no_figures")

SMALL = {"trials": 60, "score_trials": 200, "folds": 2}


def simulated_listeners(listeners=2, trials=40, w_start=-2.0, sd=0.6, soa_ms=120, tones=42):
    """Synthetic curves from the model itself, sampled once a triplet."""
    rng, rows = np.random.default_rng(5), []
    model = Listener(Fluctuation(sd=sd, w_start=w_start))
    for subject in range(listeners):
        for semitones in (3, 6, 12):
            p = listen(rng, model, aba(semitones / 1.5, tones), soa_ms / 10, trials).segregated.mean(axis=0)
            rows += [(subject, semitones, tone * soa_ms / 750, p[tone - 1]) for tone in range(3, tones + 1, 3)]
    return pd.DataFrame(rows, columns=["subject", "df_st", "time_s", "p_seg"])


def fit(table, soa_ms=120, columns=None, name="curves.csv", **settings):
    table.to_csv(name, index=False)
    return percept.stream(data={"path": name, "soa_ms": soa_ms, "columns": columns}, quiet=True, **settings)


@pytest.mark.parametrize(("w_start", "sd", "soa_ms", "tones"), [(-2.5, 0.8, 120, 42), (-1.2, 0.4, 80, 60)])
def test_the_fit_recovers_its_own_parameters(w_start, sd, soa_ms, tones):
    table = simulated_listeners(1, 3000, w_start, sd, soa_ms, tones).drop(columns="subject")
    run = fit(table, soa_ms, {"listener": None})
    summary = run.summary["fit"]
    assert summary["parameters"] == {"w_start": pytest.approx(w_start, abs=0.15), "sd": pytest.approx(sd, abs=0.08)}
    assert summary["tones"] == tones
    assert run.summary["headline"]["RMSE of the group means"] < 0.025
    assert run.summary["headline"]["RMSE of held-out listeners"] is None
    assert "nobody can be held out" in run.summary["cautions"][-1]
    assert run.describe().tables[0].header == ["Model", "Parameters", "Group means"]


def test_snyders_listeners(reference_data):
    data = {"path": reference_data / "streaming/snyder2009_buildup.csv", "soa_ms": 120}
    run = percept.stream("stream-fit", data=data, quiet=True)
    table, scores = run.table("fit"), run.table("fit_scores").set_index("model")
    assert len(table) == 84
    assert np.sqrt(np.mean((table.observed - table.fitted) ** 2)) == pytest.approx(scores.rmse["fitted"])
    assert scores.rmse["fitted"] <= 0.06
    assert scores.rmse.tolist()[1:] == pytest.approx([0.28, 0.089, 0.022], rel=0.04)
    assert (scores.held_out_rmse.drop("unfitted") > scores.rmse.drop("unfitted")).all()
    expected = {"w_start": pytest.approx(-2.46, abs=0.15), "sd": pytest.approx(0.82, abs=0.08)}
    assert run.summary["fit"]["parameters"] == expected
    delays = run.table("fit_latency")
    assert delays.latency_s.tolist() == [0, 0.96]
    assert delays.w_start.tolist() == pytest.approx([-2.46, -1.2], abs=0.15)
    assert "from -2.4 to -1.2" in run.finding


def test_a_known_delay_is_taken_off():
    table = simulated_listeners(1, 1000)
    prompt = fit(table, fit=SMALL).summary["fit"]["parameters"]
    table.assign(time_s=table.time_s + 0.64).to_csv("late.csv", index=False)
    late = percept.stream(data={"path": "late.csv", "soa_ms": 120, "latency_s": 0.64}, fit=SMALL, quiet=True)
    assert late.summary["fit"]["parameters"] == pytest.approx(prompt, abs=0.2)
    assert late.table("fit_latency").w_start[0] < prompt["w_start"] - 0.4


def test_an_estimate_at_a_bound_is_flagged_in_a_grid_too():
    simulated_listeners(sd=0, w_start=0).to_csv("curves.csv", index=False)
    data, settings = {"path": "curves.csv", "soa_ms": 120}, SMALL | {"free": "sd"}
    grid = percept.stream(data=data, fit=settings, grid={"seed": [0, 1]}, quiet=True)
    assert grid.table("fit_parameters").at_bound.all()
    assert grid.table("fit_parameters").se.notna().all()
    assert "at or near its lower bound" in (grid.path / "tables/grid.csv").read_text(encoding="utf-8")
    assert "at or near its lower bound" in grid.points[0].finding


def test_single_responses_are_averaged_into_curves():
    curves = simulated_listeners(trials=5)
    responses = pd.concat([curves.assign(p_seg=(curves.p_seg * 5 > trial + 0.5).astype(int)) for trial in range(5)])
    run = fit(responses, fit=SMALL)
    assert run.table("listeners").p.tolist() == pytest.approx(curves.p_seg.tolist())
    assert "420 single responses" in run.describe().methods[0]


def test_the_smallest_settings_give_a_fit_and_smaller_ones_are_refused():
    least = {"trials": 1, "score_trials": 1, "evaluations": 5, "folds": 2}
    free = ["w_start", "sd", "mean", "tau", "semitones_per_unit"]
    assert fit(simulated_listeners(), fit=least | {"free": free}).table("fit_parameters").parameter.tolist() == free
    for key, value in least.items():
        with pytest.raises(percept.InputError, match=f"fit.{key}"):
            fit(simulated_listeners(), fit=least | {key: value - 1})


def test_a_fit_of_format_1_claims_no_range_of_delays():
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall("runs", [each for each in archive if each.name.startswith("stream-fit")], filter="data")
    report = percept.load_run("stream-fit").describe()
    assert "key delay" not in str(report.methods) + str(report.tables)
    assert "buildup curves from" in report.methods[0]
    assert "/" not in report.methods[0]


def test_a_held_out_listener_is_predicted_from_the_others_alone():
    table = simulated_listeners()
    table.loc[table.subject == 1, "p_seg"] /= 2
    both = fit(table, fit=SMALL).table("held_out").set_index(["listener", "model"]).rmse
    alone = fit(table[table.subject == 0].sample(frac=1, random_state=0), fit=SMALL).table("fit")
    held_out = table.p_seg[table.subject == 1].to_numpy()
    for model in ("fitted", "exponential"):
        assert both["1", model] == pytest.approx(np.sqrt(np.mean((held_out - alone[model]) ** 2)))


def test_listeners_with_separations_of_their_own_are_not_scored():
    table = simulated_listeners().query("(subject == 0) == (df_st == 6)")
    summary = fit(table, fit=SMALL).summary
    assert summary["headline"]["RMSE of held-out listeners"] is None
    assert any("2 of 2 listeners have no held-out error" in caution for caution in summary["cautions"])


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda t: t.assign(p_seg=t.p_seg * 100), "Percentages must be divided"),
        (lambda t: t.assign(time_s=t.time_s * 1000), "Milliseconds must be divided"),
        (lambda t: t.assign(time_s=t.time_s / 1000), "Check the units"),
        (lambda t: t.assign(time_s=t.time_s - 1), "time_s >= 0"),
        (lambda t: t.assign(df_st=t.df_st * 100), "Hertz and cents"),
        (lambda t: t.assign(subject=1), "repeats the listener"),
        (lambda t: pd.concat([t, t.iloc[[20]]]), "repeats the listener"),
        (lambda t: t.assign(p_seg=0), "no buildup to fit"),
        (lambda t: t.drop(columns="p_seg"), "p_seg"),
    ],
)
def test_believable_mistakes_are_refused(spoil, cause):
    with pytest.raises(percept.InputError, match=cause):
        fit(spoil(simulated_listeners()))


def test_curves_of_the_other_percept_are_doubted():
    table = simulated_listeners()
    summary = fit(table.assign(p_seg=1 - table.p_seg), fit=SMALL).summary
    assert any("fall with time" in caution for caution in summary["cautions"])
    assert any("poorly" in caution for caution in summary["cautions"])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--data curves.csv", "data.soa_ms"),
        ("stream-fit", "--data"),
        ("--set data.soa_ms=120", "--data"),
        ("--data curves.csv --set data.soa_ms=120 --set data.latency_s=400", "write 0.4"),
        ("--data curves.csv --set data.soa_ms=120 --set fit.models=gamma", "it is for reports"),
        ("stream-map --data curves.csv", "only the fit uses data"),
        ("--data curves.csv --set data.soa_ms=0.12", "write 120"),
        ("--data curves.csv --set data.soa_ms=800", "never hears two streams"),
    ],
)
def test_data_and_its_timing_go_together(cli, words, cause):
    simulated_listeners().to_csv("curves.csv", index=False)
    result = cli("stream", *words.split())
    assert result.exit_code == 2
    assert cause in " ".join(result.output.split())


def test_against_van_noorden_and_rankin(reference_data):
    people = pd.read_csv(reference_data / "streaming/vannoorden1975_boundaries.csv")
    settings = {"w": [0.1, 10], "soa_ms": people.soa_ms.tolist(), "scan_w": []}
    model = percept.stream("stream-map", map=settings, quiet=True).table("boundaries").set_index("w").boundary_semitones
    assert np.sqrt(np.mean((model["10"].to_numpy() - people.fission_st) ** 2)) == pytest.approx(0.5, abs=0.1)
    assert [model["0.1"].min(), model["0.1"].max()] == pytest.approx([5.7, 9.3], abs=0.2)

    rows = pd.read_csv(reference_data / "streaming/rankin2015_durations.csv")
    rows = rows.query("df_st == 5 and subject != 1 and is_first == 0")
    relative = (rows.duration_s / rows.groupby(["subject", "percept"]).duration_s.transform("mean")).to_numpy()
    fits = intervals.fit_continuous(relative)
    assert (len(relative), relative.std()) == pytest.approx((1930, 0.89), abs=0.01)
    assert intervals.advantage(fits["lognormal"], fits["gamma"]).value == pytest.approx(0.057, abs=0.001)
