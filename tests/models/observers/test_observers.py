"""The contract that every observer keeps, and the values that each must give."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from percept_models.fitting.likelihood import differences
from percept_models.observers import OBSERVERS, Fitter, Stage, Trials, fit, kernels
from percept_models.observers.batch import Batch
from percept_models.observers.sequential import steady_weights
from tests.plain import observers as plain

VALUES = {"slope": 0.7, "wm": 0.15, "width": 0.3, "memory": 0.3, "v": 1, "q": 0.2}
VALUES |= {"gain": 1.05, "noise": 0.1, "power": 0.5}
EXAMPLE = Trials.of([8, 12, 6, 14, 10, 7], [8.9, 11.2, 7.4, np.nan, 10.8, 19])
WORKED = [-12.117778, -12.092996, -13.565835, -13.808905, -12.194671, -12.185199, -12.041395]
LONGEST = 120


@pytest.fixture(params=OBSERVERS)
def fitter(request):
    return Fitter(OBSERVERS[request.param], longest=LONGEST)


def values_of(fitter, cells=1):
    return np.tile([float(VALUES[name]) for name in fitter.parameters], (cells, 1))


def slopes(fitter, trials, values=None):
    values = values_of(fitter) if values is None else values
    return Batch(fitter.observer, fitter.stage, [trials], LONGEST).slopes(values, np.zeros(1, int))


def simulated(fitter, cells, seed=0):
    random = np.random.default_rng(seed)
    designs = [Trials.of(each, each, np.arange(LONGEST) == 50) for each in random.uniform(5, 15, (cells, LONGEST))]
    return fitter.simulate(values_of(fitter, cells), designs, random.spawn(cells))


def test_the_worked_example(fitter):
    assert slopes(fitter, EXAMPLE).value == pytest.approx(WORKED[list(OBSERVERS).index(fitter.name)], abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_values_and_gradients_equal_plain_numpys_anywhere_in_the_bounds(fitter, seed):
    random, space = np.random.default_rng(seed), fitter.space
    (trials,) = simulated(fitter, 1, seed)
    own = random.random(LONGEST) < 0.7
    trials = replace(trials, own=own).scoring(own & (random.random(LONGEST) < 0.9))
    values = space.from_search(random.uniform(space.low, space.high))

    def terms(at):
        return plain.log_likelihoods(fitter.name, dict(zip(fitter.parameters, at, strict=True)), trials)

    found, scores = slopes(fitter, trials, values[None]), differences(terms, space, values)
    assert found.value[0] == pytest.approx(terms(values).sum(), abs=1e-8)
    assert found.gradient[0] == pytest.approx(scores.sum(0), rel=1e-4, abs=1e-5)
    assert found.information[0] == pytest.approx(scores.T @ scores, rel=1e-4, abs=1e-5)


def test_simulations_follow_the_predicted_mean_and_sd(fitter):
    fitter = replace(fitter, stage=Stage(lapse=0))
    cells = simulated(fitter, 60)
    predicted = fitter.predict(values_of(fitter, 60), cells)
    errors = np.ravel([(trials.response - each.mean) / each.sd for trials, each in zip(cells, predicted, strict=True)])
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.035)


def test_a_fit_reaches_scipys_best_and_does_not_depend_on_the_unit(fitter):
    (trials,) = simulated(fitter, 1)
    in_ms = replace(trials, stimulus=1000 * trials.stimulus, response=1000 * trials.response)
    fits = fitter.fit([trials, in_ms])
    assert fits.log_likelihood[0] >= plain.fit(fitter.name, trials)[1] - 1e-3
    assert fits.log_likelihood[1] == pytest.approx(fits.log_likelihood[0] - LONGEST * np.log(1000), abs=1e-4)
    assert fits.values[1] == pytest.approx(fits.values[0], rel=1e-2)
    assert (fits.low <= fits.values).all() and (fits.values <= fits.high).all()


def test_a_held_out_response_changes_nothing_in_its_fold(fitter):
    (trials,), fold = simulated(fitter, 1), np.arange(LONGEST) % 5
    changed = replace(trials, response=np.where(fold == 2, 1.3 * trials.response, trials.response))
    before, after = (fitter.held_out([each], [fold])[0] for each in (trials, changed))
    assert ((before.mean == after.mean) == (fold == 2)).all()


def test_an_intervals_ends_lie_where_the_profile_has_fallen_far_enough():
    (trials,) = simulated(Fitter(OBSERVERS["line"], longest=LONGEST), 1)
    free = fit("line", trials.stimulus, trials.response)
    for name in ("slope", "noise"):
        for end in free.intervals[name]:
            pinned = fit("line", trials.stimulus, trials.response, fixed={name: end})
            assert free.log_likelihood - pinned.log_likelihood == pytest.approx(2.0, abs=0.04)


def test_without_lapses_a_line_on_signed_stimuli_is_least_squares():
    random = np.random.default_rng(0)
    stimulus = random.uniform(-40, 30, LONGEST)
    response = 3 + 0.6 * stimulus + random.normal(0, 5, LONGEST)
    found = fit("line", stimulus, response, lapse=0)
    (slope, intercept), covariance = np.polyfit(stimulus, response, 1, cov=True)
    assert found.mean == pytest.approx(intercept + slope * stimulus, abs=1e-3)
    assert found.intervals["slope"] == pytest.approx(
        slope + np.array([-1.98, 1.98]) * covariance[0, 0] ** 0.5, abs=1e-3
    )
    with pytest.raises(ValueError, match="needs positive stimuli"):
        fit("bls", stimulus, response)


def test_cells_of_every_size_compile_at_most_four_times():
    random = np.random.default_rng(0)
    cells = [Trials.of(each, each + 0.1) for each in (random.uniform(5, 15, n) for n in range(10, 2100, 130))]
    before = kernels.slopes._cache_size()
    for selection in (cells, cells[3:9]):
        Fitter(OBSERVERS["line"], longest=2090).fit(selection, thorough=False)
    assert 1 < kernels.slopes._cache_size() - before <= 4


@pytest.mark.parametrize("name", ["kalman", "two_state"])
def test_the_steady_weights_are_those_that_the_filter_reaches(name):
    step = plain._filtered(name, VALUES, np.r_[np.zeros(200), 1, 0], np.arange(202) == 0)
    use, learn = steady_weights(name, {key: VALUES[key] for key in OBSERVERS[name].parameters}).values()
    assert step[-2:] == pytest.approx([use, learn * (1 - use)])


def test_acerbis_published_fit(reference_data):
    rows = pd.read_csv(reference_data / "observers/acerbi2012.csv").query("subject == 2")
    batch = Batch(OBSERVERS["bls_gauss"], Stage(), [Trials.of(rows.stimulus, rows.response)])
    # His prior has a mean of its own, and his lapses cover two seconds.
    for length, block in batch.blocks.items():
        cell = block.cell._replace(mean=np.array([0.701460]))
        batch.blocks[length] = block._replace(cell=cell, log_lapsing=np.log([0.01 / 2]))
    values = np.array([[0.0903025, 0.137370 / 0.701460, 1 / (1 + 0.0308777**2), 0.0308777, 1]])
    assert batch.slopes(values, np.zeros(1, int)).value[0] == pytest.approx(2084.898, abs=1e-3)


def test_qu_and_shis_published_fits(reference_data):
    rows = pd.read_csv(reference_data / "observers/glasauer2021.csv")
    theirs = pd.read_csv(reference_data / "observers/glasauer2021_two_state.csv")
    rows = rows[rows.condition.shift(-1) == "random"]  # Their copy has its labels one row out.
    cells = [Trials.of(own.stimulus, own.response) for _, own in rows.groupby("subject")]
    means = np.array([trials.stimulus.mean() for trials in cells])
    values = np.c_[theirs.v, theirs.q, np.exp(theirs["shift"]), theirs.sigma / means, 0 * means]
    fitter = Fitter(OBSERVERS["two_state"], Stage(lapse=0, d0=0.1), {"power": 0})
    scores = [each.log_likelihood.sum() for each in fitter.predict(values, cells)]
    assert scores == pytest.approx(theirs.log_likelihood.tolist(), abs=1e-3)
    fits, agree = fitter.fit(cells), theirs.subject != 2
    assert fits.values[agree, :2] == pytest.approx(values[agree, :2], abs=2e-3)
    assert (fits.log_likelihood - theirs.log_likelihood)[~agree].item() == pytest.approx(0.27, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("file", ["tsfasman2022/trials.csv", "observers/glasauer2021.csv"])
def test_in_every_cell_the_likelihood_is_at_least_scipys(reference_data, file, fitter):
    groups = pd.read_csv(reference_data / file).groupby(["subject", "condition"])
    cells = [Trials.of(rows.stimulus, rows.response) for _, rows in groups]
    scipys = np.array([plain.fit(fitter.name, trials)[1] for trials in cells])
    assert (fitter.fit(cells).log_likelihood >= scipys - 0.1).all()


@pytest.mark.parametrize(("name", "unit"), [("bls", 1e-20), ("bls_gauss", 1e20)])
def test_single_precision_finds_the_same_fit_in_any_unit_and_despite_a_wild_response(name, unit, monkeypatch):
    fitter = Fitter(OBSERVERS[name], longest=LONGEST)
    cells = [
        replace(each, stimulus=unit * each.stimulus, response=unit * each.response) for each in simulated(fitter, 3)
    ]
    cells[0].response[7] *= 1e30
    exact = fitter.fit(cells)
    monkeypatch.setattr("percept_models.observers.fitter.LONG_CELL", LONGEST)
    quick = fitter.fit(cells)
    assert not np.array_equal(quick.low, exact.low)
    assert quick.log_likelihood == pytest.approx(exact.log_likelihood, abs=1e-4)
    assert np.array(quick[:3]) == pytest.approx(np.array(exact[:3]), rel=0.01, abs=0.002)
