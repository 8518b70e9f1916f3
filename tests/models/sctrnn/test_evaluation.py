import numpy as np
import pandas as pd
import pytest

from percept_models.sctrnn import evaluation
from percept_models.sctrnn.evaluation import evaluate, sweep
from percept_models.sctrnn.network import STEPS, Constants
from percept_models.sctrnn.regression import regression_index
from tests.plain import sctrnn as plain


def plain_evaluation(network, trials, noise, readout="trained"):
    mean, variance, _, _ = plain.forward(network, trials.cell, trials.stimulus, noise, Constants())
    errors = plain.ramp(trials.response)[:, 1:] - mean[:, :-1]
    nll = (0.5 * np.log(2 * np.pi * variance[:, :-1]) + errors**2 / (2 * variance[:, :-1])).mean(1)
    reproduction = mean[:, 21] - mean[:, 0] if readout == "paper" else mean[:, 20] + 1
    return np.array([reproduction / 2, nll, (mean[:, 20] + 1) / 2, variance[:, 20] / 4])


@pytest.mark.parametrize(("shape", "readout"), [((16, 256), "paper"), ((1, 32_768), "trained")], ids=["cpu", "gpu"])
def test_without_sampling_it_matches_plain_numpy(random_network, small_trials, monkeypatch, shape, readout):
    monkeypatch.setattr(evaluation, "call_shape", lambda: shape)
    few, order = small_trials.take(slice(30)), np.arange(9000) % 30
    expected = plain_evaluation(random_network(0), few, np.zeros((30, STEPS)), readout)[:, order]
    result = evaluate(random_network(0), few.take(order), 0, (), Constants(), sample=False, readout=readout)
    np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5)


def test_draws_average_to_the_expectation(random_network, small_trials):
    noise = np.random.default_rng(0).normal(size=(400, STEPS))
    draws = plain_evaluation(random_network(0), small_trials.take(np.full(400, 4)), noise)
    # The draws of this trial straddle two calls of the kernel.
    result = np.array(evaluate(random_network(0), small_trials.take(slice(5)), 0, (), Constants(), 1000))[:, 4]
    assert (np.abs(result - draws.mean(1)) < 4 * draws.std(1) / np.sqrt(400)).all()


def test_a_sweep_gives_the_indices_of_many_independent_draws(random_network, small_trials):
    network, pairs = random_network(0), [(1, 1), (0.1, 1), (np.inf, 1), (1, np.inf)]
    swept = sweep(network, small_trials, 3, (1,), Constants(), *np.transpose(pairs), draws=4)
    for reproduction, (h_prior, h_sensor) in zip(swept, pairs, strict=True):
        single = evaluate(network, small_trials, 3, (1,), Constants(h_prior=h_prior, h_sensor=h_sensor), draws=100)
        ours, expected = (regression_index(*small_trials[:2], each) for each in (reproduction, single.reproduction))
        np.testing.assert_allclose(ours, expected, atol=0.006)
    for seed, identity in [(4, (1,)), (3, (2,))]:
        assert not np.array_equal(sweep(network, small_trials, seed, identity, Constants(), [1], [1], 4)[0], swept[0])


def test_each_cell_has_its_own_sensor_variance(random_network, small_trials):
    def reproduction(variance):
        return evaluate(random_network(0), small_trials, 0, (), Constants(sensor_variance=variance)).reproduction

    expected = np.where(small_trials.cell == 2, reproduction(0.1), reproduction(0.001))
    np.testing.assert_allclose(reproduction(np.array([0.001, 0.001, 0.1, 0.001])), expected, atol=1e-6)


def test_other_counts_and_settings_do_not_recompile(random_network, small_trials):
    evaluate(random_network(0), small_trials, 0, (), Constants())
    before = evaluation._measure._cache_size()
    evaluate(random_network(1), small_trials.take(slice(17)), 1, (2,), Constants(3, 0.1, 2, np.inf), draws=3)
    assert evaluation._measure._cache_size() == before


def test_published_networks_fit_as_published(paper_trials, published_networks):
    results = [
        evaluate(each, paper_trials, 0, (n,), Constants(), readout="paper") for n, each in enumerate(published_networks)
    ]
    nll = np.array([result.nll.mean() for result in results])
    human = regression_index(*paper_trials)
    model = np.array([regression_index(*paper_trials[:2], result.reproduction) for result in results])
    assert [nll.mean(), nll.max(), nll.min()] == pytest.approx([-1.354, -1.330, -1.363], abs=0.002)
    assert np.corrcoef(human, model)[0, 1:].mean() == pytest.approx(0.982, abs=0.001)
    assert np.sqrt(((model - human) ** 2).mean(1)).mean() == pytest.approx(0.044, abs=0.001)


def test_a_published_network_gives_the_published_sweep(paper_folder, paper_trials, published_networks):
    published = pd.read_csv(paper_folder / "published/sweep.csv").query("network == 0 and parameter == 'prior'")
    expected = published.groupby("h").delta.mean()
    social = paper_trials.take(paper_trials.cell % 3 == 2)
    swept = sweep(
        published_networks[0], social, 0, (), Constants(), expected.index, np.ones(len(expected)), readout="paper"
    )
    index = pd.Series(
        [regression_index(social.cell // 3, social.stimulus, each).mean() for each in swept], expected.index
    )
    np.testing.assert_allclose(index - index[1.0], expected, atol=0.005)
