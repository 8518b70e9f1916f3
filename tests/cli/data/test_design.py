from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter, ValidationError
from scipy import stats

import percept
from percept.paradigms.comparisons import design_tests
from percept.paradigms.magnitude.source import stored_study
from percept.paradigms.magnitude.study import study_from_trials
from percept.paradigms.magnitude.summary import DataSummary, data_methods
from percept.runner import files
from tests.cli.data.samples import assert_reads_as, read, refusal, trials

FRAME = trials(subjects=("1", "2", "10")).assign(trial=lambda frame: frame.index % 40 + 1)
PEOPLE = "subject,group,age\n1,old,71\n2,young,\n10,young,24.5\n"


def with_people(text=PEOPLE, name="people.csv"):
    Path(name).write_text(text, encoding="utf-8")
    return {"subjects": name, "columns": {"group": "group"}, "covariates": "age"}


def test_dropped_trials_stay_in_the_history():
    frame = FRAME.assign(valid=FRAME.index != 3).astype({"response": object})
    frame.loc[[5, 7, 9], "response"] = [None, "12?", 900]
    frame.loc[11, "stimulus"] = 9000
    frame.loc[13, "condition"] = "catch"
    rules = ["valid = 1", "condition != catch"]
    study = read(frame, order="rows", keep=rules, unreadable="drop", outliers="drop")
    assert list(study.shown.stimulus) == list(FRAME.stimulus.drop(11))
    assert list(np.flatnonzero(study.shown.response.isna())) == [3, 5, 7, 9, 12]
    assert list(study.shown.cell[[3, 12]]) == [1, -1]
    assert list(study.shown.sequence.unique()) == [0, 1, 2]
    assert_reads_as(study, FRAME.drop([3, 5, 7, 9, 11, 13]))


@settings(max_examples=8)
@given(seed=st.integers(0, 999), restart=st.booleans())
def test_trial_numbers_undo_any_shuffle_of_the_rows(tmp_path_factory, seed, restart):
    frame = FRAME.assign(block=FRAME.index // 10 % 4, trial=FRAME.index % (10 if restart else 40))
    path = tmp_path_factory.mktemp("order") / "trials.csv"
    study = read(frame.sample(frac=1, random_state=seed), path, order="trial", sequence="block")
    assert list(study.shown.response) == list(FRAME.response)
    assert list(study.shown.sequence) == list(FRAME.index // 10)


def test_a_sequence_restarts_at_every_change_and_with_every_file():
    Path("raw").mkdir()
    frame = FRAME.assign(hand=np.where(FRAME.index // 10 % 2, "left", "right"))
    frame[:25].to_csv("raw/a.csv")
    frame[25:].to_csv("raw/b.csv")
    for order in ("rows", "trial"):
        sequence = read(None, "raw", order=order, sequence="hand").shown.sequence
        assert list(np.flatnonzero(np.diff(sequence)) + 1) == sorted([25, *range(10, 120, 10)])


def test_bad_trial_numbers_are_named():
    message = refusal(FRAME.assign(trial=FRAME.index % 20), order="trial")
    assert "row 22, column 'trial': the trial number 0 is repeated" in message
    assert "data.sequence" in message
    assert "'x' is no trial number" in refusal(FRAME.replace({"trial": {4: "x"}}), order="trial")
    assert "Correct data.order" in refusal(FRAME, order="nr")
    with pytest.raises(ValidationError, match="no effect"):
        read(FRAME, sequence="condition")


def test_practice_trials_may_have_numbers_of_their_own():
    practice = FRAME[:4].assign(condition="practice")
    study = read(pd.concat([practice, FRAME]), order="trial", keep="condition != practice")
    assert list(study.shown.stimulus) == list(FRAME.stimulus)


def test_subject_1_of_one_group_is_not_subject_1_of_the_other():
    young = trials(subjects=("1", "2"), seed=1).assign(group="young", age=lambda frame: 20 + frame.subject.astype(int))
    old = FRAME[:80].drop(columns="trial").assign(group="old", age=70)
    frame = pd.concat([old, young])
    study = read(frame, columns={"group": "group"}, covariates="age")
    assert_reads_as(study, frame.assign(subject=frame.group + "/" + frame.subject))
    assert study.group.to_dict() == {"old/1": "old", "old/2": "old", "young/1": "young", "young/2": "young"}
    assert "different people" in study.cautions[0]
    people = with_people(frame[["subject", "group", "age"]].drop_duplicates().to_csv(index=False))
    pd.testing.assert_frame_equal(read(frame.drop(columns="age"), **people).covariates, study.covariates)


@pytest.mark.parametrize(
    "text",
    [
        PEOPLE,
        "participant_id\tgroup\tage\nsub-01\told\t71\nsub-02\tyoung\tn/a\nsub-10\tyoung\t24.5\nsub-11\told\t80\n",
        "Who took part\n\nCode;Group;Age\n1.0;old;71\n2.0;young;NA\n10.0;young;24,5\n;;\n",
    ],
)
def test_the_columns_of_a_subjects_file_become_available(text):
    study = read(FRAME, **with_people(text))
    assert study.group.to_dict() == {"1": "old", "2": "young", "10": "young"}
    np.testing.assert_equal(study.covariates.age.to_numpy(), [71, np.nan, 24.5])
    assert_reads_as(read(FRAME, subjects="people.csv", keep="age < 30"), FRAME[80:])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PEOPLE + "2,old,80\n", "people.csv, row 5 lists the subject '2' twice"),
        (PEOPLE.replace("2,young,\n", ""), "Missing from people.csv, in its column 'subject': subject '2'"),
        (PEOPLE.replace("71", "over 70"), "people.csv, row 2, column 'age': 'over 70'"),
        (PEOPLE.replace("old", ""), "people.csv, row 2, column 'group': the group is empty"),
        (PEOPLE.replace("age", "years"), "no column 'age'"),
    ],
)
def test_a_faulty_subjects_file_is_named(text, cause):
    assert cause in refusal(FRAME, **with_people(text))


def test_an_unlisted_subject_is_not_dropped_in_silence():
    people = with_people(PEOPLE.replace("2,young,\n", ""))
    assert "Missing from" in refusal(FRAME, keep="age > 18", **people)
    assert "No trial is left of 1 subject: '2'." in read(FRAME, keep="subject != 2", **people).cautions


def test_a_covariate_has_one_value_per_subject():
    assert "varies within subject '1'" in refusal(FRAME, covariates="trial")


def test_cells_too_small_to_compare_are_named_and_left_out():
    frame = trials(repeats=12)
    narrow = frame[60:120].sort_values("stimulus")[6:14]
    study = read(pd.concat([frame[:4], narrow, frame[120:180].sort_values("stimulus")[::6], frame[180:]]))
    assert list(study.cells.comparable) == [False, False, True, True, True, True]
    assert study.by_subject(study.cells.regression_index).isna().sum(axis=1).to_dict() == {"007": 2, "NA": 0, "Zoë": 0}
    assert "subject '007' in condition 'Vis/Mix' (4 trials)" in study.describe().cautions[0]
    assert "this applied to 2 cells" in data_methods(study.describe())


@pytest.mark.parametrize("power", [0, 1])
def test_the_interval_of_an_index_covers_the_truth_whether_or_not_noise_grows(power):
    random = np.random.default_rng(0)
    subject, stimulus = np.repeat(np.arange(4000), 30), np.tile(np.geomspace(1, 8, 6), 20_000)
    response = 1 + 0.7 * stimulus + random.normal(0, 0.15 * stimulus**power)
    frame = pd.DataFrame({"subject": subject, "condition": "a", "stimulus": stimulus, "response": response})
    cells = study_from_trials(frame).cells
    assert 0.92 < ((cells.low < 0.3) & (cells.high > 0.3)).mean() < 0.97


def test_a_stored_study_comes_back_whole():
    frame = FRAME.assign(response=FRAME.response.mask(FRAME.index % 9 == 0).round(0))
    frame.loc[9, "condition"] = None
    study = read(frame, order="trial", unit="cm", **with_people(PEOPLE.replace("old", "007")))
    text = {name: files.write_table(Path(name), table) for name, table in study.tables().items()}
    summary = {"data": TypeAdapter(DataSummary).dump_python(study.describe(), mode="json")}
    run = SimpleNamespace(summary=summary, tables=text, file=Path, table=lambda n: files.read_table(Path(n), text[n]))
    again = stored_study(run)
    for name in ("shown", "trials", "cells", "covariates"):
        pd.testing.assert_frame_equal(getattr(again, name), getattr(study, name))
    assert (again.group.to_dict(), again.describe()) == (study.group.to_dict(), study.describe())


def test_a_summary_of_format_1_loses_its_folders():
    counts = {"trials": 9, "subjects": 1, "conditions": 1, "cells": 1, "stimulus_range": [1, 2], "dropped": {}}
    for source in ("/home/me/trials.csv", r"C:\me\trials.csv"):
        assert DataSummary.from_format1(counts | {"source": source}).name == "trials.csv"
    assert DataSummary.from_format1(counts | {"source": "the built-in synthetic study"}).synthetic


def test_the_methods_give_each_exclusion_its_criterion():
    frame = FRAME.copy()
    frame.loc[[5, 6, 7], "response"] = [np.nan, -1, 900]
    study = read(frame, keep="trial > 1", missing=-1, outliers="drop", unit="cm", **with_people())
    assert data_methods(study.describe()) == (
        "We analysed 114 trials from trials.csv: 3 subjects (1 in group old and 2 in group young) in 2 conditions, "
        "with stimuli from 15 to 65 cm. We excluded 3 rows that did not meet the criterion “trial > 1”, 1 row with no "
        "response, 1 row whose response was -1 (the code for a missing value) and 1 row whose response was negative "
        "or more than 3 times the largest stimulus (65)."
    )


def test_a_clinical_study_gives_the_tests_of_scipy(reference_data):
    folder = reference_data / "observers"
    design = {"subjects": folder / "shi2022_subjects.csv", "columns": {"group": "group"}, "covariates": "aq"}
    study = percept.inspect(data={"path": folder / "shi2022.csv", "order": "trial", **design})
    tests = design_tests(study.by_subject(study.cells.regression_index), study.group, study.covariates)
    tests = tests.set_index(["kind", "within", "second"])
    cells = pd.read_csv(folder / "shi2022.csv").dropna().groupby(["subject", "condition"])
    people = pd.read_csv(folder / "shi2022_subjects.csv", index_col="subject")
    people = people.join(cells.apply(lambda cell: 1 - stats.linregress(cell.stimulus, cell.response).slope).unstack())
    people["random - walk"] = people.random - people.walk
    autistic, control = (own for _, own in people.groupby("group"))
    for kind, name in [("group", "random"), ("group", "walk"), ("interaction", "random - walk")]:
        welch = stats.ttest_ind(autistic[name], control[name], equal_var=False)
        found = tests.loc[kind, name, "TD"]
        assert [found.p, found.low, found.high] == pytest.approx([welch.pvalue, *welch.confidence_interval()], abs=1e-9)
    for group, own in people.dropna().groupby("group"):
        found = tests.loc["covariate", "random", group]
        assert [found.effect, found.p] == pytest.approx(list(stats.pearsonr(own.aq, own.random)), abs=1e-9)
    assert (len(study.shown), study.shown.sequence.nunique()) == (26_000, 52)


def test_rows_that_were_sorted_are_doubted_as_an_order():
    assert not read(FRAME, order="rows").cautions
    assert "not sorted" in read(FRAME.sort_values(["subject", "stimulus"]), order="rows").cautions[0]
