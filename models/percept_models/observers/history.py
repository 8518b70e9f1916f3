"""How much neighbouring stimuli move a response, measured without any model."""

import numpy as np

from percept_models.fitting.parameters import Floats
from percept_models.observers.trials import Trials

LAGS = (-1, 1, 2, 3)
"""1 is the previous stimulus. The next one, at -1, cannot have been seen, and so is a control."""
DEGREE = 3


def history_weights(trials: Trials, responses: Floats, fewest: int) -> Floats:
    """Regresses each column of `responses`, which has a row per scored trial, on the stimuli at `LAGS`.

    The current stimulus enters as a cubic. Left out or taken as straight, it would pass for memory wherever
    neighbouring stimuli are alike. The weights are NaN if the trials cannot tell the lags apart, or if fewer than
    `fewest` have all their neighbours.
    """
    sequence, at = np.cumsum(trials.first), np.flatnonzero(trials.scored)
    neighbours = at[:, None] - np.array(LAGS)
    exists = (neighbours >= 0) & (neighbours < len(sequence))
    whole = (exists & (sequence[np.where(exists, neighbours, 0)] == sequence[at, None])).all(1)
    unknown = np.full((len(LAGS), responses.shape[1]), np.nan)
    if whole.sum() < fewest:
        return unknown
    extent = np.ptp(trials.stimulus)
    scaled = (trials.stimulus - trials.stimulus.mean()) / extent
    current, lagged = np.vander(scaled[at[whole]], DEGREE + 1), scaled[neighbours[whole]]
    lagged = lagged - current @ np.linalg.lstsq(current, lagged, rcond=1e-9)[0]
    if np.linalg.matrix_rank(lagged, tol=1e-6) < len(LAGS):
        return unknown
    return np.linalg.pinv(lagged) @ responses[whole] / extent
