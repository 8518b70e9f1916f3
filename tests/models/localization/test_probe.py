from dataclasses import replace

import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.localization import life as life_module
from percept_models.localization.agents import Agent
from percept_models.localization.exact import observe
from percept_models.localization.explanation import explain
from percept_models.localization.learning import Learner
from percept_models.localization.life import Life
from percept_models.localization.probe import Probe, largest_conflict
from percept_models.localization.trials import BLOCK
from percept_models.localization.world import Sensor, World
from tests.plain import localization as plain

WORLD = World()
READINGS = np.indices((30, 30))
VISION, HEARING = np.eye(30)[READINGS]
SWITCHER = 0.625 * VISION + 0.375 * HEARING
OBSERVER = np.eye(30)[observe(WORLD, READINGS.reshape(2, -1))].reshape(30, 30, 30)


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        (VISION, [1.756, 1, 1.756, np.nan, np.nan]),
        (SWITCHER, [1.958, 0.625, 4.339, 1, 1]),
        (OBSERVER, [1.416, 0.625, 1.415, 0.015, 0.005]),
        ((SWITCHER + OBSERVER) / 2, [1.708, 0.625, 3.228, 0.508, 0.502]),
        (np.full((30, 30, 30), 1 / 30), [8.655, 0.5, 8.655, 12.062, 4.039]),
    ],
    ids=["vision", "switcher", "observer", "half of each", "newborn"],
)
def test_fixed_policies(policy, expected):
    sd, weight, switching, _ = Probe(WORLD, (0, 4, 8)).answers(policy)
    assert [sd[0], weight[2], sd[2], *switching[1:]] == pytest.approx(expected, abs=0.001, nan_ok=True)
    assert np.isnan([weight[0], switching[0]]).all()


def test_benchmarks():
    found = Probe(WORLD).benchmarks()
    assert [found[name].sd for name in ("best sense", "maximum likelihood", "observer")] == pytest.approx(
        [1.756, 1.385, 1.416], abs=0.001
    )
    assert found["observer"].weight == pytest.approx(0.625, abs=0.001)


def test_a_sense_so_noisy_that_the_ends_help_it_is_no_gain_from_two():
    found = Probe(World((Sensor("visual", 30), Sensor("auditory", 1e6)))).benchmarks()
    assert found["best sense"].sd < found["visual readings"].sd - 0.1


def test_switching_has_a_peak_at_each_stimulus():
    errors = Probe(WORLD, (8,)).answers(SWITCHER).errors[0]
    peaks = np.flatnonzero((errors[1:-1] > errors[:-2]) & (errors[1:-1] > errors[2:]) & (errors[1:-1] > 0.01)) + 1 - 29
    assert peaks.tolist() == [-4, 4]
    assert errors.sum() == pytest.approx(1)
    assert errors @ np.arange(-29, 30) == pytest.approx(8 * (0.625 - 0.5), abs=1e-3)


@given(st.integers(3, 12), st.tuples(st.floats(0.1, 20), st.floats(0.1, 20)), st.integers(1, 8), st.integers(0, 99))
def test_any_policy_is_measured_as_by_the_plain_version(positions, variances, conflict, seed):
    conflict = min(conflict, largest_conflict(positions))
    policy = np.random.default_rng(seed).dirichlet(np.full(positions, 0.2), (positions, positions))
    world = World(tuple(map(Sensor, "va", variances)), positions)
    found = np.ravel(Probe(world, (conflict,)).answers(policy)[:3])
    assert found == pytest.approx(plain.probe(policy, variances, conflict), nan_ok=True)
    swapped = Probe(replace(world, sensors=world.sensors[::-1]), (conflict,)).answers(policy.swapaxes(0, 1))
    assert [swapped.sd[0], 1 - swapped.weight[0]] == pytest.approx(found[:2])


@pytest.mark.parametrize("agent", [Agent(), Agent("ucb1", (1,)), Agent("upper", (1, 0))])
def test_the_policy_is_the_decision_in_each_state(agent):
    memory = Life(agent, WORLD, 4000).run().memory
    chances, by_joint = (each[0] for each in Learner(agent, WORLD).policy(memory))
    for readings in [(3, 4), (15, 12), (29, 0)]:
        decision = explain(agent, WORLD, memory, readings)
        assert np.flatnonzero(chances[readings]).tolist() == decision.best
        assert by_joint[readings] == pytest.approx(np.mean([decision.owners[a] == "joint" for a in decision.best]))
    assert chances.sum(axis=-1) == pytest.approx(1)


def test_probing_changes_no_life_and_sees_exactly_the_steps_lived(monkeypatch):
    monkeypatch.setattr(life_module, "BLOCKS_PER_CHUNK", 1)
    life, probe = Life(Agent(), WORLD, BLOCK + 2000), Probe(WORLD)
    ages = (1, 2500, BLOCK, BLOCK + 1, life.steps)
    probed, bare = replace(life, probe=probe, ages=ages).run(), life.run()
    jax.tree.map(np.testing.assert_array_equal, probed[:2], bare[:2])
    for number, age in enumerate(ages):
        policy = Learner(Agent(), WORLD).policy(replace(life, steps=age).run().memory)
        np.testing.assert_array_equal(probed.probed.sd[0, number], probe.answers(policy.chances[0]).sd)
