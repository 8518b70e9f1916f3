import jax
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept_models.sctrnn.batches import draw_randomness, stratify, take_block
from percept_models.sctrnn.evaluation import Trials

BLOCK = 32
RANDOMNESS = draw_randomness(np.random.default_rng(0), np.random.default_rng(1), BLOCK)
take_blocks = jax.jit(jax.vmap(take_block, (None, None, 0, None)))


def mean_weights(count, batch, steps):
    """Each trial's weight in the gradient, averaged over steps. A trial's response is its number."""
    trials = Trials(np.arange(count) % 5 // 2, np.random.default_rng(0).random(count), np.arange(count))
    strata, total = stratify(trials, batch, BLOCK), 0
    for block in range(strata.blocks):
        (_, _, number), weight, _ = take_blocks(strata, RANDOMNESS, np.arange(steps), block)
        total += np.bincount(np.ravel(number).astype(int), np.ravel(weight), count)
    return total / steps


@given(count=st.integers(1, 4 * BLOCK))
def test_a_full_batch_holds_every_trial_once(count):
    np.testing.assert_array_equal(mean_weights(count, count, 1), np.ones(count))


@given(count=st.integers(BLOCK, 500), batch=st.integers(10, BLOCK))
def test_small_batches_weigh_all_trials_equally(count, batch):
    np.testing.assert_allclose(mean_weights(count, batch, 4000), 1, atol=0.05)


def test_the_noise_of_a_trial_is_standard_normal_and_new_at_each_step(small_trials):
    _, _, noise = take_blocks(stratify(small_trials, BLOCK, BLOCK), RANDOMNESS, np.arange(4000), 0)
    one_trial = np.asarray(noise)[:, :, 0]
    assert len(np.unique(one_trial, axis=0)) == 4000
    assert one_trial.mean() == pytest.approx(0, abs=0.02)
    np.testing.assert_allclose(np.cov(one_trial.T), np.eye(21), atol=0.08)


def test_a_small_cell_beside_a_huge_one_is_in_every_batch():
    cell = np.repeat([0, 1], [10_000, 100])
    strata = stratify(Trials(cell, np.ones(len(cell)), np.ones(len(cell))), BLOCK, BLOCK)
    (cells, _, _), weight, _ = take_blocks(strata, RANDOMNESS, np.arange(100), 0)
    assert cells.sum(1).min() >= 2
    np.testing.assert_array_equal(weight.sum(1), len(cell))
