"""The six presets at full size, against two independent prototypes of the same reconstruction."""

from functools import cache

import numpy as np
import pytest
from pytest import approx

import percept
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


def test_verdicts(full):
    judged = claims.claims({preset: full(preset) for preset in claims.PARTS(quick=False)})
    assert [claim.verdict for claim in judged] == ["partly" if row in (1, 5, 11) else "holds" for row in range(15)]
