import numpy as np
from scipy import stats

from percept_models.statistics.slopes import critical_t


def test_critical_t_equals_scipys():
    for freedoms, tolerance in [([*range(1, 300), 1000, 10_000], 1e-9), ([100_000, 5_000_000], 1e-6)]:
        np.testing.assert_allclose(list(map(critical_t, freedoms)), stats.t.ppf(0.975, freedoms), rtol=tolerance)
