import doctest

import jax
import numpy as np
import pytest
import scipy.special
from hypothesis import given
from hypothesis import strategies as st

from percept_models.streaming import Prior, evidence, judge, judge_windows, judgment, special
from tests.plain import streaming as plain

X = np.array([0.1, 3.2, -0.4, 0.3, 2.7, 0, -0.2, 3.4, 0.5, -0.3, 2.9, 0.2])
TABLE = [
    (X, 0.1, -28.500766, -34.515311, -5.321398, -1.793736),
    (X, 1, -27.743209, -25.653367, 2.782989, 2.830055),
    (X, 10, -28.668755, -21.518384, 7.843518, 7.846616),
    (np.zeros(12), 1, -6.474555, -9.039504, -1.871802, -1.859675),
]
seeds = st.integers(0, 2**32)


def test_reference_values():
    x, w, one, two, margin, exact = map(np.array, zip(*TABLE, strict=True))
    with jax.enable_x64(True), jax.numpy_rank_promotion("raise"), jax.numpy_dtype_promotion("strict"):
        found = jax.jit(evidence)(x.T, np.full(4, 12), w, Prior())
    np.testing.assert_allclose(found, [one, two], atol=1e-6, rtol=0)
    np.testing.assert_allclose(judge_windows(x, w).margin, margin, atol=1e-6, rtol=0)
    np.testing.assert_allclose(list(map(plain.exact_log_bayes_factor, x, w)), exact, atol=1e-6, rtol=0)


@pytest.mark.parametrize("count", [60, pytest.param(1000, marks=pytest.mark.slow)])
def test_margins_equal_scikit_learns(count):
    rng = np.random.default_rng(0)
    for tones in (3, 8, 13, 20, 50):
        x, w = plain.random_windows(rng, count // 5, tones)
        expected = list(map(plain.scikit_learn_margin, x, w))
        np.testing.assert_allclose(judge_windows(x, w).margin, expected, atol=1e-8, rtol=0)


def test_decisions_mostly_agree_with_exact_enumeration():
    rng, agree = np.random.default_rng(0), []
    for tones in range(3, 15):
        x, w = plain.random_windows(rng, 50, tones)
        exact = np.array(list(map(plain.exact_log_bayes_factor, x, w)))
        agree.append(judge_windows(x, w).segregated == (exact > 0))
    assert np.mean(agree) >= 0.95


@given(seeds, st.integers(1, 64), st.floats(1e-6, 10), st.floats(0.01, 20), st.floats(0.01, 20), st.integers(1, 12))
def test_any_prior_gives_the_plain_margin(seed, tones, beta0, nu0, alpha0, sweeps):
    x, w = plain.random_windows(np.random.default_rng(seed), 1, tones)
    prior = Prior(beta0, nu0, alpha0, sweeps)
    assert judge_windows(x, w, prior).margin[0] == pytest.approx(plain.margin(x[0], w[0], **prior._asdict()), abs=1e-6)


@given(seeds, st.floats(-1000, 1000), st.floats(0.01, 100))
def test_order_origin_and_unit_do_not_matter(seed, origin, unit):
    rng = np.random.default_rng(seed)
    x, w = plain.random_windows(rng, 5, 17)
    moved = judge_windows(origin - unit * rng.permuted(x, axis=1), w / unit**2)
    np.testing.assert_allclose(moved.margin, judge_windows(x, w).margin, atol=1e-6)


@given(seeds, st.integers(1, 40), st.integers(1, 30))
def test_a_sequence_is_judged_by_its_latest_tones(seed, tones, window):
    rng = np.random.default_rng(seed)
    x, w = rng.normal(0, 3, (2, 3, tones)), 10 ** rng.normal(size=(3, tones))
    found = judge(x, w, window)
    np.testing.assert_allclose(found.margin[1, 2], plain.sliding_margins(x[1, 2], w[2], window), atol=1e-7)


def test_fewer_than_three_tones_are_integrated_whatever_the_margin():
    found = judge([0, 100] * 3, 1e4, window=2)
    assert found.margin[-1] > 0
    assert not found.segregated.any()


@pytest.mark.parametrize("tones", [8, 20, 200])
def test_single_precision_makes_the_same_decisions(tones):
    x, w = plain.random_windows(np.random.default_rng(0), 800_000 // tones, tones)
    assert np.mean(judge_windows(x, w, dtype=np.float32).segregated == judge_windows(x, w).segregated) >= 0.9999


def test_a_window_does_not_depend_on_its_batch():
    x, w = plain.random_windows(np.random.default_rng(0), 20_000, 20)
    together, alone = (judge_windows(x[part], w[part], dtype=np.float32) for part in (slice(None), slice(-7, None)))
    np.testing.assert_array_equal(together.margin[-7:], alone.margin)


def test_the_batch_shape_of_a_gpu_gives_the_same_margins(monkeypatch):
    x, w = plain.random_windows(np.random.default_rng(0), 3000, 20)
    on_cpu = judge_windows(x, w, dtype=np.float32)
    monkeypatch.setattr(jax, "default_backend", lambda: "gpu")
    np.testing.assert_allclose(judge_windows(x, w, dtype=np.float32).margin, on_cpu.margin, atol=1e-2)


def test_settings_and_sizes_do_not_recompile():
    judge_windows(X, 1)
    compiled = judgment.kernel._cache_size()
    judge(np.arange(500.0), 3, 64, Prior(1, 2, 3, 4))
    judge_windows(np.ones((9, 5)), 0.5)
    assert judgment.kernel._cache_size() == compiled


@pytest.mark.parametrize(
    ("tones", "w", "window", "cause"),
    [([], 1, 5, "not empty"), ([0, np.nan], 1, 5, "finite"), (X, 0, 5, "W should"), (X, 1, 0, "at least one")],
)
def test_bad_input_is_refused(tones, w, window, cause):
    with pytest.raises(ValueError, match=cause):
        judge(tones, w, window)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float32, 1e-5), (np.float64, 1e-12)])
def test_special_functions(dtype, tolerance):
    x = np.geomspace(1e-4, 1e4, 200).astype(dtype)
    with jax.enable_x64(True):
        digamma, lgamma = jax.jit(lambda x: (special.digamma(x), special.lgamma(x)))(x)
    np.testing.assert_allclose(digamma, scipy.special.digamma(x), atol=tolerance, rtol=tolerance)
    np.testing.assert_allclose(lgamma, scipy.special.gammaln(x), atol=tolerance, rtol=tolerance)


def test_examples():
    assert doctest.testmod(judgment) == (0, 2)
