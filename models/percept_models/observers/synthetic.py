"""A synthetic study with an order and two groups, whose truth is known."""

import numpy as np

from percept_models.observers.fitter import Fitter
from percept_models.observers.response import Stage
from percept_models.observers.sequential import two_state
from percept_models.observers.trials import Trials

GROUPS = {"A": 1.0, "B": 2.5}
"""Each group's typical `v`: group B expects stimuli to vary more, and so leans on its prior less."""
CONDITIONS = {"short": (0.4, 1.0), "long": (0.8, 2.0)}
"""The range of durations, in seconds. A person has the same parameters in both."""
PEOPLE_IN_A_GROUP = 12
LEVELS, REPEATS = 7, 20


def synthetic_study(seed: int = 0) -> dict[str, np.ndarray]:
    """Two-state observers who reproduce durations. The columns have a row per trial, in presentation order."""
    random = np.random.default_rng(seed)
    labels, values, cells = [], [], []
    for person, group in enumerate(np.repeat(list(GROUPS), PEOPLE_IN_A_GROUP)):
        v, q, gain, noise = np.array([GROUPS[group], 0.3, 1, 0.12]) * np.exp(random.normal(0, [0.4, 0.5, 0.05, 0.2]))
        for condition, (low, high) in CONDITIONS.items():
            stimulus = random.permutation(np.tile(np.linspace(low, high, LEVELS).round(3), REPEATS))
            labels.append((f"synthetic-{person + 1:02}", group, condition))
            values.append([v, q, gain, noise, 0.7])
            cells.append(Trials.of(stimulus, stimulus))
    simulated = Fitter(two_state, Stage(lapse=0)).simulate(np.array(values), cells, random.spawn(len(cells)))
    subject, group, condition = np.repeat(labels, LEVELS * REPEATS, axis=0).T
    return {
        "subject": subject,
        "group": group,
        "condition": condition,
        "stimulus": np.concatenate([trials.stimulus for trials in simulated]),
        "response": np.concatenate([trials.response for trials in simulated]).round(3),
    }
