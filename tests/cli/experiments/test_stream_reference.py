"""Real listeners' reports, against values from an independent implementation."""

import pytest

import percept

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def fit(reference_data):
    def run(study="rankin2015", **settings):
        trial_s, soa_ms = {"rankin2015": (240, 125), "snyder2009": (6.72, 120)}[study]
        data = {"path": reference_data / f"streaming/{study}_phases.csv", "trial_s": trial_s, "soa_ms": soa_ms}
        return percept.stream("stream-phases", data=data, fit=settings, quiet=True)

    return run


def check(run, model, score, tolerance, buildup=None):
    row = run.table("fit_scores").set_index("model").loc[model]
    assert row.held_out_score == pytest.approx(score, abs=tolerance)
    assert buildup is None or row.buildup_rmse == pytest.approx(buildup, abs=0.03)
    return row


def test_the_default_fit_to_rankins_listeners(fit):
    run = fit()
    assert len(run.table("phases")) == 13_062
    check(run, "lognormal", -1.789, 0.002, 0.08)
    gamma = check(run, "gamma", -1.913, 0.002, 0.08)
    assert (gamma.difference, gamma.difference_se) == pytest.approx((-0.12, 0.03), abs=0.005)
    assert check(run, "mixture", -1.84, 0.03, 0.14).difference_se == pytest.approx(0.03, abs=0.01)
    check(run, "competition", -2.22, 0.03, 0.19)
    later = run.table("fit_renewal").query("semitones == 5 and phase == 'later' and percept == 'one'")
    assert later[["shape", "scale"]].to_numpy().ravel() == pytest.approx([0.991, 2.996, 1.022, 5.145], abs=0.001)
    assert "in 0% of trials, and listeners in 29%" in run.finding


def test_a_lead_must_be_over_every_rival(fit):
    run = fit("snyder2009", models=["lognormal", "gamma", "mixture"])
    scores = run.table("fit_scores").set_index("model")
    assert scores.difference_high["gamma"] < 0 < scores.difference_high["mixture"]
    assert "lead over the mixture listener is not clear" in run.finding


def test_the_other_rows(fit):
    unfitted = {"free": [], "mixture": {"w_start": None, "mean": 0, "sd": 1, "semitones": 1.5, "hold": 6}}
    models = ["lognormal", "mixture", "competition"]
    run = fit(models=models, own_first_phase=False, competition={"published": "global"}, **unfitted)
    check(run, "lognormal", -1.816, 0.002, 0.19)
    check(run, "mixture", -2.75, 0.06, 0.25)
    check(run, "competition", -2.78, 0.08, 0.16)


def test_snyders_short_trials(fit):
    run = fit("snyder2009", free=["w_start", "sd"], score_trials=200, mixture={"mean": 0, "semitones": 1.5})
    assert len(run.table("phases")) == 976
    check(run, "lognormal", -0.665, 0.002)
    check(run, "mixture", -0.70, 0.02)
    assert any("125 ms" in caution for caution in run.summary["cautions"])


@pytest.mark.slow
def test_the_fitted_competition_model(fit):
    run = fit(models=["competition"], competition={"fitted": True})
    check(run, "competition", -1.92, 0.04, 0.19)
    assert run.table("fit_parameters").set_index("parameter").value["g"] < 0.03
