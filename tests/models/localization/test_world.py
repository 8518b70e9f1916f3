import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.localization.exact import exact_rewards, likelihood, observe
from percept_models.localization.life import Life
from percept_models.localization.trials import BLOCK, draw, random_bits
from percept_models.localization.world import Sensor, World


def test_exact_rewards_of_the_default_world():
    exact = exact_rewards(World())
    found = [exact.observer, exact.joint, *exact.sensors.values(), exact.random]
    assert found == pytest.approx([0.74264, 0.74317, 0.68120, 0.60440, 0.12778], abs=5e-6)


@given(st.lists(st.none() | st.floats(0, 50), min_size=1, max_size=3), st.integers(2, 12), st.integers(1, 6))
def test_no_policy_beats_the_best_joint_one(variances, positions, width):
    sensors = tuple(Sensor(str(number), variance) for number, variance in enumerate(variances))
    exact = exact_rewards(World(sensors, positions, width))
    assert max(exact.observer, *exact.sensors.values()) <= exact.joint + 1e-12 <= 1 + 2e-12
    assert min(exact.sensors.values()) >= exact.random - 1e-12


def test_readings_follow_their_likelihood():
    world = World((Sensor("visual", 3), Sensor("noise")), positions=8)
    targets, readings, _ = (np.asarray(part)[0] for part in draw(world, 0, range(1), 0))
    for seen, chance in zip(readings, [likelihood(3, 8), np.full((8, 8), 1 / 8)], strict=True):
        observed, expected = np.bincount(seen * 8 + targets, minlength=64), chance.ravel() * BLOCK / 8
        assert (np.abs(observed - expected) < 4 * np.sqrt(expected) + 2).all()


def test_a_sensor_fails_at_its_step_and_disturbs_no_other():
    perfect = World((Sensor("visual", 0), Sensor("auditory", 5)), positions=1000)
    failing = World((Sensor("visual", 0, fails_at=BLOCK + 11), perfect.sensors[1], Sensor("noise")), 1000)
    before, after = (np.asarray(draw(world, 0, range(1), 1).readings)[0] for world in (perfect, failing))
    assert np.flatnonzero(before[0] != after[0])[0] == 10
    np.testing.assert_array_equal(before[1], after[1])


def test_the_observer_weighs_the_sensors_that_still_work():
    world = World((Sensor("visual", 3, fails_at=2), Sensor("auditory", 5, fails_at=3), Sensor("noise")))
    assert observe(world, np.array([[8] * 3, [0] * 3, [29] * 3])).tolist() == [5, 0, 15]


def test_the_simulated_observer_earns_its_exact_reward_before_and_after_a_failure():
    world = World((Sensor("visual", 2, fails_at=100_001), Sensor("auditory", 7)), 20, 3)
    rewards = Life(None, world, 200_000, 100_000, with_observer=True).run().counts.observer_points[0] / 300_000
    assert rewards == pytest.approx([exact_rewards(world, done).observer for done in (0, 100_000)], abs=0.004)


def test_the_random_bits_are_those_of_jax():
    key = jax.random.key(12345)
    np.testing.assert_array_equal(random_bits(jax.random.key_data(key), 100), jax.random.bits(key, (100,), "uint32"))
