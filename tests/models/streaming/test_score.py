import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from percept_models.streaming import phases as reports
from percept_models.streaming.phases import Design, Phases, clean
from percept_models.streaming.renewal import Durations, Renewal
from percept_models.streaming.score import Chances, count, predict_from, score_parts
from tests.plain import streaming as plain

LOGNORMAL, GAMMA = Renewal("lognormal"), Renewal("gamma")


def as_phases(trials):
    rows = [(number, 0, *phase) for number, trial in enumerate(trials) for phase in trial]
    return Phases._make(
        np.array([row[k] for row in rows], kind) for k, kind in enumerate((int, int, bool, float, float))
    )


def durations(first, later, q):
    """Each of `first` and `later` is a (shape, scale) for one stream and for two."""
    return Durations(*np.moveaxis([[first, later]], -1, 0), np.array([q]))


@st.composite
def trial(draw):
    """In quarters of a second, which often fall on the edges of bins."""
    steps = st.tuples(st.booleans(), st.integers(0, 4), st.integers(1, 40))
    phases, end = [], 0
    for two, gap, length in draw(st.lists(steps, min_size=1, max_size=5)):
        phases.append((two, end + gap / 4, length / 4))
        end += (gap + length) / 4
    return phases


def test_the_worked_example():
    design = Design((5.0,), 20)
    phases = clean(as_phases([[(0, 1.2, 4.9), (1, 6.1, 0.3), (0, 6.4, 2.5), (1, 9, 3), (0, 12, 8)]]), 20)
    assert (phases.duration.tolist(), phases.censored(20).tolist()) == ([9, 3, 8], [False, False, True])
    model = LOGNORMAL.predict(durations([(1, 12)] * 2, [(1, 4)] * 2, 0.1), design)
    parts = score_parts(count(phases, design), model)[0]
    assert parts.tolist() == pytest.approx([-0.1054, -1.3070, -1.4101, -1.3630], abs=5e-5)
    assert parts.sum() == pytest.approx(-4.1855, abs=5e-5)


@given(st.lists(trial(), min_size=1, max_size=4))
def test_cleaning_and_scoring_equal_the_plain_loops(trials):
    design, hazard = Design((5.0,), 56), np.random.default_rng(0).uniform(0.1, 0.9, (1, 2, 2, 8))
    expected, phases = [plain.clean(each, 56) for each in trials], clean(as_phases(trials), 56)
    np.testing.assert_equal(phases, as_phases(expected))
    np.testing.assert_equal(clean(phases, 56), phases)
    score = score_parts(count(phases, design), Chances(hazard, np.array([0.3]))).sum()
    assert score == pytest.approx(sum(plain.trial_score(each, 56, hazard[0], 0.3) for each in expected if each))


@given(st.lists(st.tuples(st.integers(0, 1), st.booleans(), st.integers(0, 12), st.integers(0, 6)), min_size=1))
def test_a_percept_is_reported_while_exactly_one_key_is_down(holds):
    number, two, down, length = map(np.array, zip(*holds, strict=True))
    held, found = np.zeros((2, 2, 20), bool), np.zeros((2, 2, 20), bool)
    for hold in holds:
        held[hold[0], int(hold[1]), hold[2] : hold[2] + hold[3]] = True
    phases = reports.from_holds(number, 0 * number, two, down * 1.0, down * 1.0 + length)
    for each, _, percept, onset, duration in zip(*phases, strict=True):
        found[each, int(percept), int(onset) : int(onset + duration)] = True
    np.testing.assert_equal(found, held & ~held[:, ::-1])
    assert len(phases.onset) == (np.diff(found.astype(int), prepend=0) == 1).sum()


def test_sampled_reports_change_midway():
    zeros = np.zeros(4, int)
    phases = reports.from_samples(zeros, zeros, np.array([0, 1, 1, 0], bool), np.array([1.0, 2, 3, 5]), 6)
    assert (phases.onset.tolist(), phases.duration.tolist()) == ([0, 1.5, 4], [1.5, 2.5, 2])


@pytest.mark.parametrize(
    ("first", "expected"),
    [((2, 2), [0.0894, 0.2549, 0.5207, 0.6278, 0.5990]), ((3, 3), [0.0048, 0.0296, 0.1397, 0.3955, 0.5741])],
)
def test_renewal_buildup_matches_the_reference(first, expected):
    curve = GAMMA.buildup(durations([first] * 2, [(2, 2), (2, 3)], 0), np.array([1.0, 2, 4, 8, 16]))
    assert curve[0].tolist() == pytest.approx(expected, abs=0.001)


@pytest.mark.parametrize(("model", "shape", "scale"), [(LOGNORMAL, 0.6, 4), (GAMMA, 3, 1.5)])
def test_a_renewal_model_predicts_and_recovers_its_own_trials(model, shape, scale):
    design = Design((5.0,), 30)
    truth = durations([(shape, 3 * scale), (shape, 2 * scale)], [(shape, scale), (shape, 1.5 * scale)], 0.3)
    phases = model.play(truth, design, np.random.default_rng(0), 4000)
    exact, simulated = model.predict(truth, design), predict_from(phases, design)
    np.testing.assert_allclose(simulated.buildup, exact.buildup, atol=0.03)
    np.testing.assert_allclose(simulated.survival[..., :40], exact.survival[..., :40], atol=0.03)
    np.testing.assert_allclose(simulated.hazard[..., :4], exact.hazard[..., :4], atol=0.03)
    for fitted, true in zip(model.fit(phases, design), truth, strict=True):
        np.testing.assert_allclose(fitted, true, rtol=0.1)


def test_kaplan_meier_equals_scipys():
    rng = np.random.default_rng(0)
    lengths, censored, times = rng.integers(1, 20, 200) * 1.0, rng.random(200) < 0.3, np.arange(0.5, 18, 0.5)
    expected = stats.ecdf(stats.CensoredData.right_censored(lengths, censored)).sf.evaluate(times)
    np.testing.assert_allclose(reports.kaplan_meier(lengths, censored, times), expected)


def test_a_thin_class_borrows_from_its_percept_and_then_from_both():
    design = Design((5.0,), 100)
    lengths = np.random.default_rng(0).uniform(1, 5, 14)
    phases = clean(as_phases([zip(np.arange(14) % 2, lengths.cumsum() - lengths, lengths, strict=True)]), 100)
    scale = LOGNORMAL.fit(phases, design).scale[0]
    assert scale[0, 0] == pytest.approx(np.exp(np.log(lengths[::2]).mean()), rel=1e-3)
    assert scale[1, 0] == pytest.approx(np.exp(np.log(lengths[2::2]).mean()), rel=1e-3)
    assert np.ptp(LOGNORMAL.fit(clean(phases.select(np.arange(6)), 100), design).scale) == 0


@pytest.mark.parametrize("model", [LOGNORMAL, GAMMA])
def test_trials_without_a_switch_are_fitted(model):
    design, phases = Design((5.0,), 60), as_phases([[(0, 0, 60)]] * 3)
    predicted = model.predict(model.fit(phases, design), design)
    assert predicted.hazard[0, 0, 0, :6].max() < 0.01
    assert np.isfinite(predicted.buildup).all()
