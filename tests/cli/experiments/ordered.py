"""A small synthetic study with an order, two groups and a covariate."""

import numpy as np
import pandas as pd

import percept

ANCHORED = """from percept_models.observers import Observer, Parameter

def estimate(p, cell):
    return p["weight"] * cell.stimulus + (1 - p["weight"]) * cell.low

anchored = Observer("anchored", {"weight": Parameter(low=0, high=1, start=0.7)}, estimate)
"""


def ordered_study(seed=0, people=8, trials=60):
    """Group "x" has a slope near 0.6 and group "y" near 0.9. Nobody has a memory, and the conditions are alike."""
    random = np.random.default_rng(seed)
    design = [[f"s{each}" for each in range(people)], ["a", "b"], range(trials)]
    rows = pd.MultiIndex.from_product(design, names=["subject", "condition", "trial"]).to_frame(index=False)
    person = rows.index // (2 * trials)
    slope = np.where(person % 2, 0.9, 0.6) + random.normal(0, 0.02, people)[person]
    stimulus = random.choice(np.linspace(6, 14, 9), len(rows))
    response = random.normal(10 + slope * (stimulus - 10), 0.5).round(3)
    return rows.assign(group=np.where(person % 2, "y", "x"), age=20 + person, stimulus=stimulus, response=response)


def fit(rows, data=(), **settings):
    rows.to_csv("study.csv", index=False)
    return percept.fit(**{"data": {"path": "study.csv", **dict(data)}, "models": ["line"], "quiet": True} | settings)
