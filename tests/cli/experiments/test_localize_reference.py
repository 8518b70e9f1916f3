"""The presets at full size, against two independent prototypes of the same reconstruction."""

from functools import cache

import numpy as np
import pytest
from pytest import approx

import percept
from percept.papers import children
from percept.papers import daee2014 as claims

pytestmark = pytest.mark.slow
LATE, FAILED, LAST = (140e3, 150e3), (120e3, 300e3), (2.9e6, 3e6)


@pytest.fixture(scope="module")
def full(tmp_path_factory):
    folder = tmp_path_factory.mktemp("presets")
    return cache(lambda preset: percept.localize(preset, out=folder / preset, quiet=True))


def rewards(run, agents, *period):
    return approx([run.curves[agent].reward(*period).mean() for agent in agents], abs=0.01)


def shares(measure, sources, *period):
    return approx([measure(source, *period).mean() for source in sources], abs=0.03)


def thousands_to_shares(run, agent):
    return run.table("shares").query("agent == @agent").step.to_numpy() / 1000


def test_two_sensors(full):
    run, owners = full("localize"), ["visual", "auditory", "joint"]
    mos = run.curves["mos"]
    assert rewards(run, ["mos", "lus", *owners]) == [0.695, 0.705, 0.658, 0.578, 0.612]
    assert rewards(run, ["mos", "lus"], *LATE) == [0.724, 0.725]
    assert shares(mos.acceptance, owners[:2], *LATE) == [0.511, 0.374]
    assert shares(mos.dominance, owners, 5e3, 10e3) == [0.53, 0.31, 0.15]
    assert shares(mos.dominance, owners, *LATE) == [0.33, 0.18, 0.49]
    assert 55e3 <= run.summary["crossover"]["mos"] <= 90e3


def test_failure(full):
    run = full("localize-failure")
    mos = run.curves["mos"]
    assert shares(mos.dominance, mos.owners, *FAILED) == [0.137, 0.506, 0.357]
    for period, expected in {(90e3, 100e3): 0.55, (100e3, 105e3): 0.78, (290e3, 300e3): 0.41}.items():
        assert shares(mos.acceptance, ["visual"], *period) == [expected]
    assert rewards(run, ["lus", "mos"], *FAILED) == [0.473, 0.530]
    assert shares(run.curves["lus"].dominance, ["joint"], *FAILED) == [0.544]


@pytest.mark.parametrize(
    ("alpha", "accepted", "earliest", "latest"),
    [(0.05, 0.57, 105e3, 150e3), (0.25, 0.38, 15e3, 27e3), (0.45, 0.26, 4500, 7000), (0.8, 0.09, 3000, 4500)],
)
def test_alpha(full, alpha, accepted, earliest, latest):
    run, agent = full("localize-alpha"), f"mos alpha={alpha}"
    assert shares(run.curves[agent].acceptance, ["visual"], *LATE) == [accepted]
    assert earliest <= run.summary["crossover"][agent] <= latest


def test_noise(full):
    run = full("localize-noise")
    mos = run.curves["mos"]
    assert rewards(run, ["mos", "visual", "joint", "noise"]) == [0.685, 0.679, 0.581, 0.13]
    lead = np.convolve((mos.points - run.curves["visual"].points).sum(axis=0), np.ones(50))[: len(mos.ends)]
    assert mos.ends[np.flatnonzero(lead <= 0)[-1] + 1] == approx(0.92e6, abs=0.1e6)
    assert mos.crossover(50_000).value == approx(1.96e6, abs=0.15e6)
    assert shares(mos.acceptance, mos.owners[:3], *LAST) == [0.54, 0.48, 0.35]
    assert shares(mos.dominance, ["noise"], 0, 10e3) == [0.16]
    noise = [mos.dominance("noise", *period).mean() for period in [(), (450e3, 550e3), LAST]]
    assert noise == approx([0.028, 0.022, 0.032], abs=0.003)


@pytest.mark.parametrize(
    ("preset", "agent", "thousands"),
    [
        ("localize-bounds", "mos", [8, 17, 24, 39, 75]),
        ("localize-bounds", "lus", [6, 11, 16, 24, 47]),
        ("localize-bounds", "joint", [38, 81, 115, 197, np.nan]),
        ("localize-noise", "mos", [12, 36, 70, 231, 1364]),
        ("localize-noise", "lus", [6, 18, 41, 192, 1061]),
    ],
)
def test_steps_to_shares(full, preset, agent, thousands):
    assert thousands_to_shares(full(preset), agent) == approx(thousands, rel=0.15, abs=2, nan_ok=True)


def test_bounds(full):
    run, agents = full("localize-bounds"), ["mos", "mos chebyshev", "mos bernstein", "mos chebyshev alpha=0.4"]
    assert rewards(run, agents, 0, 150e3) == [0.695, 0.637, 0.595, 0.685]
    assert run.summary["crossover"][agents[-1]] is None


def test_power_set(full):
    lus = full("localize-power-set").curves["lus"]
    useful = ["visual+auditory", "visual", "auditory", "joint"]
    assert shares(lus.dominance, useful, *LAST) == [0.409, 0.300, 0.155, 0.090]
    noisy = [owner for owner in lus.owners if owner not in useful]
    assert sum(lus.dominance(owner, *LAST).mean() for owner in noisy) == approx(0.046, abs=0.03)


# SD at conflict 0; weight and index at 4; weight and index at 8; weight at 12; the joint space's dominance.
PROBED = {
    "mos": [
        [3.009, 0.482, 1.753, 0.484, 1.071, 0.496, 0.021],
        [2.075, 0.637, 1.037, 0.635, 0.930, 0.617, 0.121],
        [1.887, 0.588, 0.934, 0.580, 0.955, 0.566, 0.255],
        [1.631, 0.593, 0.695, 0.523, 1.003, 0.481, 0.410],
        [1.528, 0.583, 0.497, 0.477, 0.958, 0.404, 0.519],
        [1.464, 0.604, 0.300, 0.491, 0.840, 0.353, 0.569],
    ],
    "lus": [
        [2.449, 0.618, 1.463, 0.640, 1.327, 0.664, 0.042],
        [1.886, 0.626, 0.791, 0.632, 1.140, 0.643, 0.111],
        [1.644, 0.618, 0.499, 0.623, 0.980, 0.633, 0.205],
        [1.538, 0.618, 0.327, 0.625, 0.832, 0.624, 0.341],
        [1.496, 0.619, 0.219, 0.622, 0.653, 0.614, 0.481],
        [1.474, 0.620, 0.143, 0.622, 0.447, 0.608, 0.598],
    ],
}


def test_development(full):
    run = full("localize-development")
    probe = run.table("probe").pivot(index=["agent", "age"], columns="conflict")
    columns = [("sd", 0), ("weight", 4), ("switching", 4), ("weight", 8), ("switching", 8), ("weight", 12)]
    for agent, expected in PROBED.items():
        assert probe.loc[agent, [*columns, ("joint_dominance", 0)]].to_numpy() == approx(np.array(expected), abs=0.005)
    assert 45e3 <= run.summary["gain_age"]["mos"] <= 55e3
    assert 15e3 <= run.summary["gain_age"]["lus"] <= 20e3
    assert run.table("probe_contrast").query("age == 300_000").sd.tolist() == approx([1.28, 1.12], abs=0.06)
    verdicts = [claim.verdict for claim in children.claims(run)]
    assert verdicts == ["holds", "holds", "does not hold", "partly", "does not hold", "does not hold"]


def test_verdicts(full):
    judged = claims.claims({preset: full(preset) for preset in claims.STEPS})
    assert [claim.verdict for claim in judged] == ["partly" if row in (0, 1, 5, 11) else "holds" for row in range(15)]
