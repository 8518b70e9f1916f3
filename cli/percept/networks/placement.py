"""Where a study's magnitudes lie on the networks' scale."""

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.networks.settings import NetworkConfig
from percept.paradigms.magnitude.study import Study
from percept_models.sctrnn.ranges import Placement, find_ranges, place
from percept_models.sctrnn.regression import Trials


def trial_arrays(trials: pd.DataFrame) -> Trials:
    return Trials._make(trials[name].to_numpy() for name in Trials._fields)


def study_ranges(study: Study, config: NetworkConfig) -> np.ndarray:
    """Each cell's range. It depends on the stimuli alone."""
    if config.scale is not None:
        return np.zeros(len(study.cells), int)
    condition, _ = pd.factorize(study.cells.condition)
    return find_ranges(trial_arrays(study.trials), condition, study.cells.comparable.to_numpy())


def placement_for(trials: Trials, ranges: np.ndarray, config: NetworkConfig) -> Placement:
    if config.scale is None:
        return place(trials, ranges, config.model.sensor_variance)
    low, high = trials.stimulus.min(), trials.stimulus.max()
    if low < 0:
        raise InputError(f"`scale` puts the origin at 0, above the smallest stimulus, {low:g}. Leave `scale` out.")
    if config.scale < high:
        raise InputError(f"`scale` is {config.scale:g}, below the largest stimulus, {high:g}.")
    return Placement.fixed(len(ranges), config.scale, config.model.sensor_variance)
