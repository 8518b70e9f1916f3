import numpy as np
import pandas as pd
import pytest

from percept_models.sctrnn.evaluation import Trials
from percept_models.sctrnn.network import Network, initial_network


@pytest.fixture(scope="session")
def paper_folder(reference_data):
    return reference_data / "tsfasman2022"


@pytest.fixture(scope="session")
def golden(paper_folder):
    return dict(np.load(paper_folder / "golden.npz"))


@pytest.fixture(scope="session")
def paper_trials(paper_folder):
    rows = pd.read_csv(paper_folder / "trials.csv")
    cell = rows.groupby(["subject", "condition"]).ngroup().to_numpy()
    return Trials(cell, rows.stimulus.to_numpy() / 21.5, rows.response.to_numpy() / 21.5)


@pytest.fixture(scope="session")
def published_networks(paper_folder):
    def read(file):
        drive = file["x_to_h/W"][:, 0], file["h_to_h/W"], file["x_to_h/b"] + file["h_to_h/b"]
        readouts = (file[f"h_to_{head}/{part}"][0] for head in "yv" for part in "Wb")
        return Network(*drive, *readouts, file["initial_states/W"])

    return [read(np.load(path)) for path in sorted(paper_folder.glob("upstream/results/**/network-final.npz"))]


@pytest.fixture(scope="session")
def small_trials():
    """A synthetic study of four cells, whose regression indices are about 0.1, 0.3, 0.5 and 0.7."""
    random = np.random.default_rng(0)
    cell, stimulus = random.integers(4, size=600), random.uniform(0.3, 0.7, 600)
    return Trials(cell, stimulus, 0.5 + (0.9 - 0.2 * cell) * (stimulus - 0.5) + random.normal(0, 0.04, 600))


@pytest.fixture(scope="session")
def random_network():
    """Makes a network for `small_trials` from a seed. It is sure enough of itself for H to matter."""

    def make(seed, units=7):
        states = np.random.default_rng(seed).normal(size=(4, units)).astype(np.float32)
        return initial_network(seed, units, 4)._replace(initial_states=states, b_var=np.float32(-5))

    return make
