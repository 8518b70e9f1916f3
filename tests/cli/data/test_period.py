import numpy as np
import pandas as pd
import pytest

import percept


def test_too_long_a_period_does_not_hide_wrapped_errors():
    random = np.random.default_rng(0)
    stimulus = random.uniform(0, 180, 400)
    rows = {"subject": 1, "condition": "a", "stimulus": stimulus, "response": random.normal(stimulus, 12) % 180}
    pd.DataFrame(rows).to_csv("orientations.csv", index=False)
    with pytest.raises(percept.InputError, match=r"data\.period to 180"):
        percept.inspect(data={"path": "orientations.csv", "period": 360})
    found = percept.inspect(data={"path": "orientations.csv", "period": 180})
    assert found.cells.regression_index[0] == pytest.approx(0, abs=0.03)
