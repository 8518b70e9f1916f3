import jax
import numpy as np
import pytest
from scipy.special import ndtri

from percept_models.fitting.search import Search
from percept_models.streaming import Fluctuation, competition, fluctuate, judge
from percept_models.streaming import phases as reports
from percept_models.streaming.phases import Design, clean, from_steps
from percept_models.streaming.score import count, predict_from, score_parts
from percept_models.streaming.simulators import Competition, Mixture, fit_simulator
from tests.plain import streaming as plain


@pytest.mark.parametrize(
    ("name", "expected"), [("local", [0.815280, 0.695617, 0.859642]), ("global", [0.903907, 0.735217, 0.926952])]
)
def test_without_noise_the_competition_model_equals_the_authors_program(name, expected):
    circuit, df = competition.PUBLISHED[name]._replace(gamma=0), np.array([5.0])
    units, weights = competition.at_rest(np.array([0.5]), 1), competition.inhibition(circuit, df)
    with jax.enable_x64(True):
        step = jax.jit(competition.step)
        for tones in competition.pulses(400, 125):
            units = step(units, circuit, weights, np.tensordot(tones, competition.tuning(circuit, df), 1), 0.0)
    assert [float(np.asarray(each)[1, 0, 0]) for each in units[:3]] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["local", "global"])
def test_the_competition_kernel_switches_when_the_plain_loop_does(name):
    circuit, design, rng = competition.PUBLISHED[name], Design((3.0, 7.0), 14.7, 100), np.random.default_rng(0)
    starts = rng.uniform(0.2, 0.7, 64)
    noise = ndtri((rng.bit_generator.random_raw(3000 * 48).view(np.uint16).reshape(3000, 3, 64) + 0.5) / 2**16)
    two = [
        [plain.competition_trial(circuit, df, 100, starts[k], noise[:2940, :, k]) for k in range(2)] for df in (3, 7)
    ]
    expected = from_steps(np.array(two), 0.005, 14.7)
    found = competition.simulate(circuit, design, np.random.default_rng(0), 2)
    assert len(expected.onset) > 6
    np.testing.assert_allclose(found, expected, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "share", "one", "two", "cv"),
    [
        ("local", [0.15, 0.48, 0.91], [19, 5.6, 1.9], [3.7, 5.4, 18.8], 0.72),
        ("global", [0.29, 0.50, 0.74], [12.4, 6.8, 4.0], [5.3, 6.9, 11.6], 0.55),
    ],
)
def test_the_competition_models_durations_match_the_reference(name, share, one, two, cv):
    design = Design((2.0, 5.0, 11.0), 240)
    phases = clean(competition.simulate(competition.PUBLISHED[name], design, np.random.default_rng(0), 200), 240)
    assert (np.bincount(phases.separation, phases.duration * phases.two) / 48_000).tolist() == pytest.approx(
        share, abs=0.02
    )
    later = phases.select(~phases.first & ~phases.censored(240))
    cell = later.two * 3 + later.separation
    assert (np.bincount(cell, later.duration) / np.bincount(cell)).tolist() == pytest.approx(one + two, rel=0.08)
    at_five = later.duration[later.separation == 1]
    assert at_five.std() / at_five.mean() == pytest.approx(cv, abs=0.03)


@pytest.mark.parametrize(("unit", "mean", "hold"), [(0.25, -2.0, 1), (1.5, 0.0, 1), (1.5, 0.0, 3)])
def test_a_search_hears_nearly_what_the_mixture_listener_does(unit, mean, hold):
    model, design = Mixture(semitones_per_unit=unit, hold=hold), Design((1.0, 3.0, 9.0), 60)
    drift = Fluctuation(mean, 1.5, 200.0, -3.0)
    error, noise = np.random.default_rng(7).standard_normal((2, 3, 20, 359), np.float32)
    judged = judge(model.tones(design)[:, None] + 0.5 * error, 10 ** fluctuate(noise, 12.5, drift), 16).segregated
    times = np.arange(360) / 6 + 0.01

    def percepts(phases):
        return reports.buildup(clean(phases, 60), times, clean(phases, 60).trial, 60, 60)

    exact, quick = model.reports(judged, design), model.rehearse(drift._asdict(), design, 7, 20)
    assert np.mean(percepts(exact) == percepts(quick)) > 0.985


@pytest.mark.parametrize("model", [Mixture(), Competition()], ids=lambda model: model.name)
def test_every_simulator_fills_its_trials_and_repeats_its_noise(model):
    design, values = Design((2.0, 9.0), 20), Search(model.parameters).start
    phases = clean(model.play(values, design, np.random.default_rng(0), 70), 20)
    np.testing.assert_allclose(np.bincount(phases.trial, phases.duration), np.full(140, 20))
    assert np.diff(predict_from(phases, design).buildup.mean(axis=1)) > 0.1
    np.testing.assert_equal(model.rehearse(values, design, 3, 10), model.rehearse(values, design, 3, 10))


def test_one_call_fits_a_simulator_about_as_well_as_the_truth():
    model, design = Mixture(), Design((2.0, 9.0), 60)
    truth = {"w_start": -5, "mean": -2.6, "sd": 1.0, "tau": 500}
    phases, more = (clean(model.play(truth, design, np.random.default_rng(seed), 200), 60) for seed in (1, 2))
    start = clean(model.play(Search(model.parameters).start, design, np.random.default_rng(3), 200), 60)
    predictions = fit_simulator(model, phases, design)[1], predict_from(more, design), predict_from(start, design)
    fitted, true, unfitted = (score_parts(count(phases, design), each).sum() / len(phases.two) for each in predictions)
    assert unfitted + 0.1 < fitted == pytest.approx(true, abs=0.02)
