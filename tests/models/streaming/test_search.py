import numpy as np
import pytest

from percept_models.fitting.parameters import Parameter
from percept_models.fitting.search import Search, bound_near

PARAMETERS = {
    "x": Parameter(-8, 8, start=0, step=-1),
    "y": Parameter(0, 3, start=0, step=-0.3),
    "scale": Parameter(0.1, 1000, start=1, log_offset=0),
}


def distance(p):
    return np.linalg.norm([p["x"] + 2, p["y"] - 0.7, np.log(p["scale"] / 30)])


@pytest.mark.parametrize("rounds", [1, 3])
def test_a_paused_search_ends_where_an_unbroken_one_does(rounds):
    calls, search = [], Search(PARAMETERS, evaluations=400, rounds=rounds)

    def cost(values):
        calls.append(values)
        return distance(values)

    whole, paused = search.advance(cost), search.advance(cost, budget=25)
    while paused.values is None:
        paused = search.advance(cost, paused.costs, budget=25)
    assert whole.converged
    assert whole.values == pytest.approx({"x": -2, "y": 0.7, "scale": 30}, rel=0.02)
    assert (paused.costs.tolist(), paused.values) == (whole.costs.tolist(), whole.values)
    assert len(calls) == 2 * len(whole.costs)


def test_a_search_keeps_to_its_evaluations_and_its_fixed_values():
    found = Search(PARAMETERS, {"y": 2.0}, evaluations=5, rounds=2).advance(distance)
    assert (len(found.costs), found.values["y"], found.converged) == (10, 2.0, False)
    fixed = {"x": 1, "y": 1, "scale": 1}
    assert Search(PARAMETERS, fixed).advance(distance).values == fixed


def test_an_optimum_beyond_a_bound_is_flagged():
    values = Search(PARAMETERS).advance(lambda p: distance(p | {"x": p["x"] - 20})).values
    assert [bound_near(PARAMETERS[name], value) for name, value in values.items()] == ["upper", "", ""]
    assert bound_near(PARAMETERS["y"], 0.05) == "lower"
