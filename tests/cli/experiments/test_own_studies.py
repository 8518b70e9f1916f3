"""Default fits and matches at full size, on changes to the paper's data that should not matter and on other studies."""

import numpy as np
import pandas as pd
import pytest

import percept

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_figures")]
MAGNITUDES = ["stimulus", "response"]


@pytest.fixture(scope="module")
def paper(reference_data):
    return pd.read_csv(reference_data / "tsfasman2022/trials.csv")


def matches(rows, folder=None):
    data = {"path": rows, "outliers": "keep", "duplicates": "keep"}
    run = percept.train(data=data, quiet=True, out=folder and folder / "train")
    found = percept.sweep_h(run=run, reference="social", quiet=True, out=folder and folder / "sweep").headline
    print(run.headline, found)
    return [found["H_prior individual"], found["H_prior mechanical"]]


@pytest.fixture(scope="module")
def unchanged(paper, tmp_path_factory):
    return matches(paper, tmp_path_factory.mktemp("unchanged"))


def with_rows(rows, subject, stimulus, response):
    return pd.concat(
        [rows, pd.DataFrame({"subject": subject, "condition": "social", "stimulus": stimulus, "response": response})]
    )


def with_condition(rows, stimuli, responses):
    added = rows[rows.condition == "individual"].assign(condition="fourth")
    return pd.concat([rows, added.assign(stimulus=stimuli * added.stimulus, response=responses * added.response)])


CHANGES = {
    "a large stimulus": lambda rows: with_rows(rows, 0, [40], [36]),
    "a condition at three times the lengths": lambda rows: with_condition(rows, 3, 3),
    "a condition with larger responses": lambda rows: with_condition(rows, 1, 1.5),
    "another origin": lambda rows: rows.assign(**(rows[MAGNITUDES] + 10)),
    "a sitting of three trials": lambda rows: with_rows(rows, 99, [9.2, 10, 10.8], [8, 10, 13]),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_that_should_not_matter_leaves_h(paper, unchanged, change):
    assert matches(CHANGES[change](paper)) == pytest.approx(unchanged, rel=0.12)


def test_short_and_long_durations_are_fitted_together():
    random, cells = np.random.default_rng(0), []
    for subject in range(15):
        for name, (low, high) in {"short": (0.3, 0.8), "medium": (1.5, 4), "long": (6, 16)}.items():
            stimulus, centre = np.repeat(np.linspace(low, high, 7), 10), (low + high) / 2
            mean = centre + random.uniform(0.45, 0.95) * (stimulus - centre)
            trials = {"stimulus": stimulus, "response": mean * random.normal(1, 0.12, len(mean))}
            cells.append(pd.DataFrame({"subject": f"synthetic-{subject}", "condition": name, **trials}))
    run = percept.train(data=pd.concat(cells), quiet=True)
    print(run.headline)
    assert len(run.summary["ranges"]) == 3
    assert run.summary["r"] >= 0.95


@pytest.mark.parametrize(
    ("path", "columns", "settings", "r", "rmse"),
    [
        ("wu2025/dataAll.csv", "nPar curTask curDur curRpt", {"keep": "valid == 1"}, 0.980, 0.048),
        (
            "numberline/sessions",
            "Participant Task Ndots NumerosityResponse",
            {"keep": "Block > 2", "multiply": {"response": 100}},
            0.994,
            0.050,
        ),
    ],
)
def test_other_labs_studies_are_fitted(reference_data, path, columns, settings, r, rmse):
    columns = dict(zip(["subject", "condition", *MAGNITUDES], columns.split(), strict=True))
    run = percept.train(data={"path": reference_data / path, "columns": columns, **settings}, quiet=True)
    print(run.headline)
    assert run.summary["r"] >= r
    assert run.summary["rmse"] <= rmse


def test_shuffled_labels_rarely_differ_in_their_hidden_states(paper):
    random, p = np.random.default_rng(0), []
    for _ in range(20):
        labels = paper.groupby("subject").condition.transform(
            lambda own: own.map(dict(zip(own.unique(), random.permutation(own.unique()), strict=True)))
        )
        run = percept.train(data=paper.assign(condition=labels), quiet=True)
        p += percept.dynamics(run=run, quiet=True).table("tests").p.tolist()
    print(np.sum(np.less(p, 0.05)), "of", len(p))
    assert np.mean(np.less(p, 0.05)) <= 0.1


def test_a_doubled_spread_between_subjects_is_found(paper):
    means = paper.groupby(["subject", "condition"]).response.transform("mean")
    spread = (means - paper.groupby("condition").response.transform("mean")).where(paper.condition == "social", 0)
    run = percept.train(data={"path": paper.assign(response=paper.response + spread), "outliers": "keep"}, quiet=True)
    states = percept.dynamics(run=run, quiet=True)
    print(states.finding)
    tests = states.table("tests").query("step == 21 and second == 'social'")
    assert (tests.high < 0).all()
    assert "differs between conditions" in states.finding
