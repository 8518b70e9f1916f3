"""A user's own model, from its file to a report."""

import hashlib
from pathlib import Path

import pytest

import percept
from percept_models.observers import Observer, Parameter
from tests.cli.experiments.ordered import ANCHORED, fit, ordered_study
from tests.cli.helpers import table_bytes

RETURN = 'return p["weight"] * cell.stimulus + (1 - p["weight"]) * cell.low'


def write(body=RETURN):
    text = "import jax.numpy as jnp, numpy as np\n" + ANCHORED.replace(RETURN, body)
    Path("mine.py").write_bytes(text.encode())
    return "mine.py"


def test_it_is_fitted_and_recorded_and_the_run_opens_without_it(no_figures):
    run = fit(ordered_study(people=2), model_files=write())
    scores = run.table("fits").pivot(index=["subject", "condition"], columns="model", values="log_likelihood")
    assert scores.anchored.tolist() == pytest.approx(scores.line.tolist(), abs=1e-4)  # With a gain, both are any line.
    assert run.summary["winner"] is None
    assert run.manifest["models"]["anchored"]["sha256"] == hashlib.sha256(Path("mine.py").read_bytes()).hexdigest()
    assert set(run.predict([10], model_file="mine.py").model) == {"line", "anchored"}

    Path("mine.py").unlink()
    assert "“anchored” is our own, from mine.py" in percept.redraw(run).read_text(encoding="utf-8")
    with pytest.raises(percept.InputError, match="model_file="):
        run.predict([10], model="anchored")
    with pytest.raises(percept.InputError, match="has changed"):
        run.predict([10], model_file=write("return cell.stimulus"))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ('return p["wieght"] * cell.stimulus', "mine.py, line 5: KeyError: 'wieght'"),
        ("shorter = cell.stimulus[1:]\n    return shorter", "mine.py, line 6: in the model anchored, it must return"),
        ("z = jnp.log(cell.stimulus - 10)\n    return z", "mine.py, line 5: in the model anchored, the likelihood"),
        ("z = np.sqrt(cell.stimulus - 10)\n    return z", "mine.py, line 5: in the model anchored, the likelihood"),
        ("return cell.stimulus * np.nan", "mine.py, line 5: in the model anchored, its estimates"),
        ('return jnp.where(cell.stimulus > 14 * p["weight"], 12, 8)', "do not change smoothly with `weight`"),
        ("return jnp.roll(cell.stimulus, 1)", "depends on the order of trials"),
        ('assert p["weight"] > 0.6\n    return p["weight"] * cell.stimulus', "mine.py, line 5: AssertionError"),
    ],
)
def test_a_mistake_points_at_its_line(cli, body, message):
    ordered_study(people=1).to_csv("study.csv", index=False)
    result = cli("fit", "--data", "study.csv", "--model", write(body), "--set", "models=anchored")
    assert result.exit_code == 2 and message in " ".join(result.stderr.split())


def test_a_cell_whose_fit_fails_is_named_and_never_averaged(no_figures):
    import jax.numpy as jnp

    def estimate(p, cell):
        return jnp.where(cell.high > 14.5, jnp.nan, cell.mean + p["weight"] * (cell.stimulus - cell.mean))

    rows = ordered_study(people=4)
    rows.loc[0, ["stimulus", "response"]] = 15, 13
    run = fit(rows, models=["line", Observer("fragile", {"weight": Parameter(0, 1, 0.5)}, estimate)])
    assert run.table("fits").query("status == 'failed'")[["model", "subject"]].values.tolist() == [["fragile", "s0"]]
    assert run.table("means").query("parameter == 'weight'").subjects.tolist() == [3, 4]
    assert run.table("models").log_likelihood.diff()[1] == pytest.approx(0, abs=1e-6)
    assert any("fragile failed" in each and "'s0' in condition 'a'" in each for each in run.describe().cautions)


@pytest.mark.slow
def test_it_works_in_every_command_on_a_cluster(no_figures):
    pytest.importorskip("distributed")
    shared = {"model_files": write(), "cluster": "local", "jobs": 1, "quiet": True}
    run = fit(ordered_study(people=2), **shared)
    assert table_bytes(run) == table_bytes(fit(ordered_study(people=2), model_files="mine.py"))
    assert "anchored" in set(percept.crossval(data="study.csv", models=["line"], **shared).table("scores").model)
    assert "anchored" in set(percept.recover(run=run, studies=1, **shared).table("confusion").model)
