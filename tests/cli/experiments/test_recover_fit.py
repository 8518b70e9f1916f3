from pathlib import Path

import numpy as np
import pytest

import percept
from percept.experiments.recover.of_fit.tasks import resized
from percept_models.observers import Trials
from tests.cli.experiments.ordered import ANCHORED, fit, ordered_study
from tests.cli.helpers import table_bytes


def test_distinct_models_and_their_parameters_are_recovered():
    run = percept.recover(run=fit(ordered_study(), {"order": "rows"}, models=["line", "irm"]), quiet=True)
    right = run.table("confusion").query("true_model == model")
    assert (right.cells > 0.8).all() and (right.named > 0.8).all()
    own = run.table("recovery").query("parameter in ['slope', 'memory']")
    assert (own.cells == 208).all() and (own.rank_correlation > 0.8).all() and own.coverage.between(0.9, 0.99).all()
    assert {path.stem for path in run.path.glob("figures/*.png")} == {"confusion", "recovery"}


def test_a_planned_design_has_its_size_and_more_studies_leave_the_first_unchanged(no_figures):
    fitted = fit(ordered_study(people=2))
    one, two = (percept.recover(run=fitted, subjects=5, trials=[20, 120], studies=n, quiet=True) for n in (1, 2))
    assert one.table("refits").equals(two.table("refits").query("replicate == 0").reset_index(drop=True))
    slopes = two.table("recovery").query("parameter == 'slope'")
    assert slopes.cells.tolist() == [20, 20] and slopes.median_absolute_error.is_monotonic_decreasing
    assert table_bytes(percept.recover(two.file("config.yaml"), quiet=True)) == table_bytes(two)


def test_a_longer_design_repeats_the_sequence_from_its_start():
    longer = resized(Trials.of([1, 2, 3], [1, np.nan, 3]), 5)
    assert longer.stimulus.tolist() == [1, 2, 3, 1, 2, 3, 1] and np.flatnonzero(longer.first).tolist() == [0, 3, 6]


def test_a_users_model_needs_its_file_again_and_settings_for_networks_are_refused(no_figures):
    Path("mine.py").write_bytes(ANCHORED.encode())
    fitted = fit(ordered_study(people=2), models=["anchored"], model_files="mine.py")
    run = percept.recover(run=fitted, studies=1, model_files="mine.py", quiet=True)
    assert set(run.table("recovery").model) == {"anchored"}
    for settings, message in [
        ({}, "Give it again with --model"),
        ({"model_files": "mine.py", "true_h": 0.3}, "`true_h.*cannot affect"),
        ({"model_files": "mine.py", "trials": 5}, "too few"),
        ({"models": ["bls"]}, "no model 'bls'"),
    ]:
        with pytest.raises(percept.InputError, match=message):
            percept.recover(run=fitted, **settings)


def test_one_model_under_two_names_is_pointed_out_and_shares_every_pick(no_figures):
    Path("mine.py").write_bytes(ANCHORED.encode())
    fitted = fit(ordered_study(people=8).query("group == 'x'"), model_files="mine.py")
    assert any("line and anchored fit" in each for each in fitted.describe().cautions)
    run = percept.recover(run=fitted, studies=1, model_files="mine.py", quiet=True)
    assert (run.table("confusion")[["cells", "studies"]] == 0.5).all(axis=None)
    assert "1 study with 4 subjects and 60 trials per cell" in run.describe().methods[0]


def test_the_methods_describe_no_group_selection_for_one_subject(no_figures):
    fitted = fit(ordered_study(people=1), {"order": "rows"}, models=["line", "irm"])
    assert "random-effects" not in " ".join(percept.recover(run=fitted, studies=1, quiet=True).describe().methods)
