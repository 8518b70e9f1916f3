"""Held-out scores and mean parameters on six public data sets, against an independent implementation's."""

import pytest

import percept

MODELS = ["line", "log_observer", "bls", "bls_gauss", "irm", "kalman", "two_state"]
IN_ORDER = {"order": "rows", "sequence": "condition"}
DATA = {
    "tsfasman2022": {"path": "tsfasman2022/trials.csv", **IN_ORDER},
    "wu2025": {
        "path": "wu2025/dataAll.csv",
        "columns": {"subject": "nPar", "condition": "curTask", "stimulus": "curDur", "response": "curRpt"},
        "keep": "valid == 1",
        "order": "rows",
    },
    "numberline": {
        "path": "numberline/sessions",
        "columns": {
            "subject": "Participant",
            "condition": "Task",
            "stimulus": "Ndots",
            "response": "NumerosityResponse",
        },
        "multiply": {"response": 100},
        "keep": "Block > 2",
        "order": "rows",
    },
    "acerbi2012": {"path": "observers/acerbi2012.csv", "order": "rows", "sequence": "run"},
    "glasauer2021": {"path": "observers/glasauer2021.csv", **IN_ORDER},
    "shi2022": {"path": "observers/shi2022.csv", **IN_ORDER},
}
# The line's score, the others' minus that, and the highest pxp.
SCORES = {
    "tsfasman2022": ([-1.804, -0.004, -0.073, -0.014, -0.094, -0.073, -0.028], "line", 1.00),
    "wu2025": ([0.370, 0.000, -0.012, -0.002, -0.030, -0.021, -0.006], "bls_gauss", 0.61),
    "numberline": ([-3.950, 0.052, 0.109, 0.153, 0.019, 0.038, 0.104], "bls_gauss", 0.95),
    "acerbi2012": ([1.012, 0.000, -0.011, 0.000, 0.000, 0.006, 0.009], "two_state", 0.38),
    "glasauer2021": ([0.317, 0.006, -0.023, 0.014, 0.017, 0.031, 0.049], "two_state", 0.98),
    "shi2022": ([0.414, 0.005, -0.027, 0.009, -0.003, 0.004, 0.023], "two_state", 0.81),
}
MEANS = [("line", "slope"), ("bls", "wm"), ("bls_gauss", "wm"), ("irm", "memory")]
MEDIANS = [("kalman", "q"), ("two_state", "v")]
PARAMETERS = {
    "tsfasman2022": [0.640, 0.195, 0.12, 0.283, 0.60, 1.22],
    "wu2025": [0.581, 0.160, 0.16, 0.383, 0.34, 1.11],
    "numberline": [0.820, 0.360, 0.20, 0.258, 1.12, 1.88],
    # The other implementation has 0.07 for bls_gauss, which is what subject 2's lower optimum, at 0.026, gives.
    "acerbi2012": [0.643, 0.101, 0.08, 0.311, 0.41, 1.00],
    "glasauer2021": [0.712, 0.226, 0.13, 0.630, 0.056, 0.85],
    "shi2022": [0.761, 0.171, 0.10, 0.409, 0.38, 0.99],
}

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("name", DATA)]


def settings(reference_data, name):
    return {"data": DATA[name] | {"path": reference_data / DATA[name]["path"]}, "models": MODELS, "quiet": True}


def test_held_out_scores(reference_data, no_figures, name):
    scores = percept.crossval(**settings(reference_data, name)).table("scores").set_index("model")
    expected, favourite, pxp = SCORES[name]
    line, *others = scores.log_likelihood
    assert [line, *(each - line for each in others)] == pytest.approx(
        expected, abs=0.01 if name == "numberline" else 0.005
    )
    assert (scores.pxp.idxmax(), scores.pxp.max()) == (favourite, pytest.approx(pxp, abs=0.1))


def test_parameters(reference_data, no_figures, name):
    values = percept.fit(**settings(reference_data, name)).table("parameters").groupby(["model", "parameter"]).value
    assert values.mean()[MEANS].tolist() == pytest.approx(PARAMETERS[name][:4], abs=0.01)
    assert values.median()[MEDIANS].tolist() == pytest.approx(PARAMETERS[name][4:], rel=0.1)
