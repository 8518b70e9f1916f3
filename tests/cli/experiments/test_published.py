"""The analyses and the claims on the authors' own networks."""

import shutil

import numpy as np
import pandas as pd
import pytest

import percept
from percept.fetching import store_networks
from percept.papers.tsfasman2022 import claims, own_tests
from tests.models.sctrnn.conftest import paper_folder, published_networks  # noqa: F401


def analysed(networks, source, folder):
    shutil.copy(source / "trials.csv", folder)
    train = store_networks(networks, folder / "trials.csv", folder / "train")
    sweep = percept.sweep_h(run=train, reference="social", h_prior=[0.7, 0.4, 0.2, 0.1, 0.05], out=folder / "sweep")
    return {"train": train, "sweep-h": sweep, "dynamics": percept.dynamics(run=train, out=folder / "dynamics")}


@pytest.fixture(scope="module")
def parts(published_networks, paper_folder, tmp_path_factory):  # noqa: F811
    return analysed(published_networks, paper_folder, tmp_path_factory.mktemp("published"))


def test_the_published_distances_and_components(parts, reference_data):
    run, keys = parts["dynamics"], ["network", "condition", "step"]
    published = pd.read_csv(reference_data / "tsfasman2022/published/distances.csv").set_index(keys).distance
    assert (run.table("distances").set_index(keys).distance / published).between(0.98, 1.02).all()
    assert run.summary["share"] == pytest.approx(0.83, abs=0.01)
    tests = run.table("tests").query("first == 'individual' and second == 'social'")
    expected = np.array([[0.051, -0.014, 0.117], [-0.019, -0.046, 0.008]])
    assert tests[["effect", "low", "high"]].to_numpy() == pytest.approx(expected, abs=0.005)
    assert tests.p.tolist() == pytest.approx([0.12, 0.17], abs=0.04)
    assert "does not clearly differ" in run.summary["finding"]


def test_the_runs_make_the_papers_tests(parts):
    """Those that involve the networks differ a little from lme4's, with the draws of the posterior noise."""
    found = own_tests(parts).chi_square.tolist()
    assert found[:3] == pytest.approx([4.6095, 1.3183, 1.9897], abs=0.5)
    assert found[3:6] == pytest.approx([6.8523, 4.55, 11.634], abs=0.001)
    assert found[6:] == pytest.approx([0.1446, 0.6104, 36.726, 7.762, 18.306, 16.664], rel=0.05, abs=0.1)


def test_every_claim_holds_but_that_on_hidden_states_only_partly(parts):
    assert [claim.verdict for claim in claims(parts)] == ["holds"] * 5 + ["partly"]
    assert claims({"train": parts["train"]})[-1].verdict == "not tested"


def test_networks_that_confuse_their_cells_fail_the_claims(published_networks, paper_folder, tmp_path, no_figures):  # noqa: F811
    broken = [network._replace(initial_states=network.initial_states[::-1]) for network in published_networks[:3]]
    verdicts = [claim.verdict for claim in claims(analysed(broken, paper_folder, tmp_path))]
    assert verdicts == ["holds", "does not hold", "does not hold", "holds", "does not hold", "does not hold"]


def test_recovery(parts, no_figures):
    power = percept.recover(run=parts["train"], studies=2000).table("power")
    assert power["median"].tolist() == pytest.approx([0.4, 0.2, 0.1], rel=0.1)
    assert power.coverage.between(0.92, 0.98).all()
    assert power.estimates_low.tolist() == pytest.approx([0.28, 0.15, 0.083], rel=0.1)
    assert power.estimates_high.tolist() == pytest.approx([0.77, 0.27, 0.125], rel=0.15)
