"""The analyses and the claims on the authors' own networks."""

import shutil

import pandas as pd
import pytest

import percept
from percept.experiments.train.imported import store_networks
from percept.papers.tsfasman2022 import claims
from tests.models.sctrnn.conftest import paper_folder, published_networks  # noqa: F401


def analysed(networks, source, folder):
    shutil.copy(source / "trials.csv", folder)
    train = store_networks(networks, folder / "trials.csv", folder / "train")
    sweep = percept.sweep_h(
        run=train, reference="social", h_prior=[0.7, 0.4, 0.2, 0.1, 0.05], resamples=1000, out=folder / "sweep"
    )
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
    assert tests.first_larger.tolist() == [10, 1]


def test_the_runs_make_the_papers_tests(parts):
    """Those that involve the networks differ a little from lme4's, with the draws of the posterior noise."""
    fit = parts["train"].table("tests").set_index("fixed_effect").chi_square
    assert fit["contrast"].tolist() == pytest.approx([6.8523, 4.55, 11.634], abs=0.001)
    assert fit["source"].tolist() == pytest.approx([4.6095, 1.3183, 1.9897], abs=0.5)
    sweep = parts["sweep-h"].table("tests").query("parameter == 'prior'").set_index(["condition", "h"]).chi_square
    tested = [("mechanical", 0.4), ("individual", 0.1), ("individual", 0.4), ("individual", 0.05)]
    assert sweep[tested].tolist() == pytest.approx([0.1446, 0.6104, 36.726, 7.762], rel=0.03, abs=0.1)
    states = parts["dynamics"].table("tests").query("first == 'individual' and second == 'social'")
    assert states.chi_square.tolist() == pytest.approx([18.306, 16.664], rel=0.03)


def test_every_claim_holds(parts):
    assert [claim.verdict for claim in claims(parts)] == ["holds"] * 6
    assert claims({"train": parts["train"]})[-1].verdict == "not tested"


def test_networks_that_confuse_their_cells_fail_the_claims(published_networks, paper_folder, tmp_path, no_figures):  # noqa: F811
    broken = [network._replace(initial_states=network.initial_states[::-1]) for network in published_networks[:3]]
    verdicts = [claim.verdict for claim in claims(analysed(broken, paper_folder, tmp_path))]
    assert verdicts == ["holds", "does not hold", "does not hold", "holds", "does not hold", "does not hold"]


@pytest.mark.slow
def test_recovery_at_full_size(parts):
    power = percept.recover(run=parts["train"]).table("power")
    assert power["median"].tolist() == pytest.approx([0.4, 0.2, 0.1], rel=0.1)
    assert power.coverage.between(0.88, 0.98).all()
    assert power.estimates_low.tolist() == pytest.approx([0.28, 0.15, 0.083], rel=0.1)
    assert power.estimates_high.tolist() == pytest.approx([0.77, 0.27, 0.125], rel=0.15)
