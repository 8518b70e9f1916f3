import numpy as np

from percept_models.sctrnn.arithmetic import exp, tanh


def test_tanh_is_right_to_single_precision():
    x = np.concatenate([np.linspace(-20, 20, 100_001), np.geomspace(1e-30, 1e30, 1000), [np.inf]]).astype(np.float32)
    np.testing.assert_allclose(tanh(x), np.tanh(x.astype(float)), rtol=5e-7)


def test_exp_is_right_to_single_precision():
    x = np.linspace(-40, 40, 100_001, dtype=np.float32)
    np.testing.assert_allclose(exp(x), np.exp(x.astype(float)), rtol=3e-6)


def test_exp_saturates_and_neither_hides_a_nan():
    x = np.float32([-np.inf, np.inf, np.nan])
    np.testing.assert_allclose(exp(x), np.exp([-40, 40, np.nan]), rtol=3e-6)
    assert np.isnan(tanh(x)[2])
