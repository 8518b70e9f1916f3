"""The paper's test of each swept H against each condition's observed difference from the reference."""

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.wording import MOST_TESTED
from percept.experiments.train.comparisons import COLUMNS, compare


def sweep_tests(points: pd.DataFrame, delta: np.ndarray, differences: pd.DataFrame) -> pd.DataFrame:
    """`delta` is points by subjects by networks, and `differences` the same subjects by conditions."""
    labels, rows = points.to_dict("records"), []
    for condition in differences.columns[:MOST_TESTED]:
        observed = np.broadcast_to(differences[condition].to_numpy()[:, None], (*delta.shape[:2], 1))
        tested = compare(delta, observed, "subject", crossed=True)
        rows += [label | {"condition": condition} | row for label, row in zip(labels, tested, strict=True)]
    return pd.DataFrame(rows, columns=["parameter", "condition", "h", *COLUMNS])
