import numpy as np
import pytest
from scipy import stats

from percept_models.fitting.folds import NO_FOLD, deal_responses, deal_units
from percept_models.fitting.likelihood import maximize
from percept_models.fitting.parameters import Parameter, Space
from percept_models.fitting.selection import select

GAMMA = {"shape": Parameter(0.01, 100, 1, log_offset=0), "scale": Parameter(0.001, 1000, 1, log_offset=0)}


@pytest.mark.parametrize("seed", range(8))
def test_a_gamma_fit_equals_scipys(seed):
    random = np.random.default_rng(seed)
    data = random.gamma(random.uniform(0.5, 8), random.uniform(0.1, 30), random.integers(5, 2000))
    fit = maximize(lambda p: stats.gamma.logpdf(data, p["shape"], scale=p["scale"]), GAMMA)
    shape, _, scale = stats.gamma.fit(data, floc=0)
    assert fit.converged
    assert fit.values == pytest.approx({"shape": shape, "scale": scale}, rel=2e-3)


def test_bounds_hold_and_are_flagged_and_fixed_values_stay_exact():
    parameters = {"mean": Parameter(0, 1, 0.5), "sd": Parameter(0.1, 10, 1, log_offset=0)}
    fit = maximize(lambda p: stats.norm.logpdf([2, 3, 4], p["mean"], p["sd"]), parameters, {"sd": 0.1})
    assert (fit.values, fit.at_bound) == ({"mean": 1, "sd": 0.1}, ("mean",))


def test_the_best_start_is_kept():
    def two_hills(p):
        return [np.logaddexp(-((p["x"] + 3) ** 2), 1 - (p["x"] - 3) ** 2)]

    assert maximize(two_hills, {"x": Parameter(-5, 5, (-3.2, 3.2))}).values["x"] == pytest.approx(3, abs=1e-2)


def test_a_likelihood_that_is_never_finite_is_a_failed_fit():
    fit = maximize(lambda p: [np.nan], {"x": Parameter(0, 1, 0.5)})
    assert not fit.converged and fit.log_likelihood == -np.inf


def test_impossible_declarations_are_refused():
    for arguments in [(1, 0, 0.5), (0, np.inf, 1), (0, 1, 2), (0, 1, 0.5, 0)]:
        with pytest.raises(ValueError):
            Parameter(*arguments)
    with pytest.raises(ValueError, match=r"bounds are 0\.01 and 100"):
        Space(GAMMA, {"shape": 200})


def test_folds_are_dealt_in_turn():
    assert deal_units([7, 2, 2, 9, 11], 3).tolist() == [1, 0, 0, 2, 0]
    assert deal_responses([0, 1, 0, 0, 1, 0], [1, 1, 0, 1, 1, 1], 2).tolist() == [0, 0, NO_FOLD, 1, 1, 0]


def test_group_selection_gives_the_worked_example():
    chosen = select([(0, -1, -3), (-2, 0, -1), (0, -4, -2), (0, -3, -5), (-1, -2, 0), (0, -2, -2)])
    assert chosen.alpha == pytest.approx([5.703633, 1.700894, 1.595472], abs=1e-6)
    assert chosen.risk == pytest.approx(0.499659, abs=1e-6)
    assert chosen.pxp == pytest.approx([0.621237, 0.191021, 0.187743], abs=1e-6)


@pytest.mark.parametrize("people", [1, 30, 5000])
def test_equal_evidence_favours_no_model_and_clear_evidence_one(people):
    assert select(np.zeros((people, 4))).pxp == pytest.approx(0.25)
    assert select(np.tile([0, -50, -50], (people + 20, 1))).pxp[0] > 0.999
