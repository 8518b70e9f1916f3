import pickle
from dataclasses import replace

import jax
import numpy as np
import pytest

from percept_models.sctrnn import training
from percept_models.sctrnn.evaluation import Trials, evaluate
from percept_models.sctrnn.network import STEPS, Constants, Stacked, unstack
from percept_models.sctrnn.regression import regression_index
from percept_models.sctrnn.training import FAST, PAPER, Training
from tests.plain import sctrnn as plain


def run(job, between=lambda state: state):
    state = job.start()
    for chunk in range(job.chunks):
        state = between(job.advance(state, chunk))
    return job.finish(state)


def score(network, trials):
    """The NLL, and the r and RMSE of the model's regression indices against the data's."""
    result = evaluate(network, trials, 0, (), Constants())
    human, model = regression_index(*trials), regression_index(trials.cell, trials.stimulus, result.reproduction)
    return result.nll.mean(), np.corrcoef(human, model)[0, 1], np.sqrt(np.mean((human - model) ** 2))


@pytest.fixture(autouse=True)
def one_network_per_group(monkeypatch):
    monkeypatch.setattr(training, "group_width", lambda: 1)


@pytest.fixture
def short(small_trials):
    return Training(small_trials, 4, 0, ((0,),), FAST._replace(steps=30))


def test_the_fast_recipe_learns_each_cells_regression_index(short):
    (fit,) = training.train(short.trials, seed=0)
    nll, r, rmse = score(fit.network, short.trials)
    assert not fit.diverged
    assert r > 0.98
    assert rmse < 0.06
    assert fit.loss[-1] == pytest.approx(nll, abs=0.02)


def test_the_paper_recipe_is_adam_on_the_whole_loss(short):
    # So precise a sensor leaves no posterior noise to differ.
    job = replace(short, recipe=PAPER._replace(steps=20), constants=Constants(sensor_variance=1e-14))
    network = unstack(Stacked._make(values[0] for values in job.start().network))
    noise = np.zeros((600, STEPS))

    def epoch(state, _):
        loss, gradient = jax.value_and_grad(plain.textbook_loss)(state[0], *job.trials, noise, job.constants)
        updates, moments = plain.ADAM.update(gradient, state[1])
        return (jax.tree.map(jax.numpy.add, state[0], updates), moments), loss / (600 * 21)

    (expected, _), losses = jax.jit(lambda: jax.lax.scan(epoch, (network, plain.ADAM.init(network)), length=20))()
    (fit,) = run(job)
    np.testing.assert_allclose(fit.loss, losses, atol=1e-4)
    jax.tree.map(lambda ours, theirs: np.testing.assert_allclose(ours, theirs, atol=1e-4), fit.network, expected)


def test_saving_the_state_between_chunks_changes_nothing(short, monkeypatch):
    monkeypatch.setattr(training, "CHUNK_WORK", 1e6)
    assert short.chunks > 3
    resumed = run(pickle.loads(pickle.dumps(short)), lambda state: jax.tree.map(np.array, state))
    jax.tree.map(np.testing.assert_array_equal, resumed, run(short))


def test_each_seed_and_identity_gives_another_network(short):
    jobs = [short, replace(short, seed=1), replace(short, identities=((1,),)), replace(short, identities=((0, 0),))]
    assert len({run(job)[0].network.w_rec.tobytes() for job in jobs}) == len(jobs)


def test_in_a_wide_group_a_network_does_not_depend_on_the_others(short, monkeypatch):
    (alone,) = run(short)
    monkeypatch.setattr(training, "group_width", lambda: 3)
    (first,), both = run(short), run(replace(short, identities=((0,), (1,))))
    jax.tree.map(np.testing.assert_array_equal, both[0], first)
    assert first.loss[-1] == pytest.approx(alone.loss[-1], abs=0.1)
    assert len(both) == 2
    assert not np.allclose(both[1].network.w_rec, first.network.w_rec)


@pytest.mark.parametrize(("steps", "points"), [(1, 1), (30, 30), (250, 100)])
def test_the_loss_curve_covers_every_step(short, steps, points):
    (fit,) = run(replace(short, recipe=FAST._replace(steps=steps)))
    assert len(fit.step) == len(fit.loss) == points
    assert fit.step[-1] == steps
    assert not fit.diverged


@pytest.mark.parametrize("rate", [10, 1e6, 1e38])
def test_divergence_is_reported(short, rate):
    assert run(replace(short, recipe=short.recipe._replace(rate=rate)))[0].diverged


def test_other_numbers_do_not_recompile(short):
    run(short)
    before = training._train_group._cache_size()
    fewer = Trials._make(column[:500] for column in short.trials)
    run(replace(short, trials=fewer, seed=5, recipe=FAST._replace(steps=7, rate=1), constants=Constants(3, 0.01)))
    assert training._train_group._cache_size() == before
