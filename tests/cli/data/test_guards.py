from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.cli.data.samples import assert_reads_as, read, refusal, trials

FRAME = trials()


def changed(rows, value, column="response", frame=FRAME):
    frame = frame.copy()
    frame.loc[rows, column] = value
    return frame


@pytest.mark.parametrize("factor", [1000, 10, 1 / 2.54, 0.01])
def test_responses_in_other_units(factor):
    frame = FRAME.assign(response=FRAME.response * factor)
    assert "data.multiply.response" in refusal(frame)
    assert_reads_as(read(frame, multiply={"response": 1 / factor}), FRAME)
    assert_reads_as(read(frame, units="keep", outliers="keep"), frame)


@pytest.mark.parametrize("columns", [["response"], ["stimulus", "response"]])
def test_one_subject_in_other_units(columns):
    frame = FRAME.copy()
    frame.loc[frame.subject == "NA", columns] /= 1000
    assert "data.units" in refusal(frame)


@pytest.mark.parametrize("code", [0, -1, 99, 999])
def test_a_pile_of_placeholders(code):
    rows = FRAME.index[::9]
    frame = changed(rows, code)
    assert f"data.missing to [{code}]" in refusal(frame)
    for choice in ({"missing": [code]}, {"placeholders": "drop"}):
        study = read(frame, **choice)
        assert_reads_as(study, FRAME.drop(rows))
        assert list(study.dropped.values()) == [len(rows)]
    assert_reads_as(read(frame, placeholders="keep"), frame)


def test_a_thin_sprinkling_of_zeros_is_a_pile_too():
    frame = trials(repeats=40)
    assert "exactly 0" in refusal(changed(frame.index[::150], 0, frame=frame))


@pytest.mark.parametrize(("column", "value"), [("response", 509), ("response", -1), ("stimulus", 650)])
def test_one_wild_value(column, value):
    frame = changed(7, value, column)
    assert f"row 9: the {column} {value}" in refusal(frame)
    assert_reads_as(read(frame, outliers="drop"), FRAME.drop(7))
    assert_reads_as(read(frame, outliers="keep"), frame)


def test_negative_stimuli_need_no_offset():
    frame = FRAME.assign(stimulus=FRAME.stimulus - 40, response=FRAME.response - 40)
    assert_reads_as(read(frame), FRAME)
    study = read(frame, offset=40)
    assert_reads_as(study, FRAME)
    assert study.trials.stimulus.min() == 15


def test_a_cell_with_one_stimulus_value():
    frame = changed(range(20), 40, "stimulus")
    assert "'007' in condition 'Vis/Mix' has only one stimulus value" in refusal(frame)
    assert_reads_as(read(frame, flat_cells="drop"), FRAME[20:])


def test_labels_that_differ_only_in_case():
    frame = changed(FRAME.index[-20:], "Touch", "condition")
    assert "'touch', 'Touch' differ only in case" in refusal(frame)
    assert_reads_as(read(frame, case="merge"), FRAME)
    assert_reads_as(read(frame, case="keep"), frame)


@pytest.mark.parametrize("period", [180, 360, np.pi, 2 * np.pi])
def test_wrapped_errors(period):
    frame = trials(np.arange(12) * period / 12)
    frame["response"] = frame.stimulus + np.random.default_rng(0).normal(0, period / 20, len(frame))
    wrapped = frame.assign(response=frame.response % period)
    assert f"data.period to {str(period)[:4]}" in refusal(wrapped)
    assert_reads_as(read(wrapped, period=period), frame)
    assert_reads_as(read(wrapped, wrapping="keep"), wrapped)


COPIES = {
    "pasted below": lambda frame: pd.concat([frame, frame]),
    "each row twice": lambda frame: pd.concat([frame, frame]).sort_index(),
    "shuffled": lambda frame: pd.concat([frame, frame]).sample(frac=1, random_state=0),
    "one subject again": lambda frame: pd.concat([frame, frame[:40]]),
    "one numbered trial": lambda frame: frame.assign(trial=frame.index).iloc[[*frame.index, 5]],
}


@pytest.mark.parametrize("decimals", [0, 2])
@pytest.mark.parametrize("copy", COPIES)
def test_rows_read_twice(copy, decimals):
    frame = COPIES[copy](trials(decimals=decimals))
    assert "data.duplicates" in refusal(frame.to_csv())
    assert_reads_as(read(frame, duplicates="keep"), frame)


@pytest.mark.parametrize("name", ["a copy.csv", "b.xlsx"])
def test_a_copied_file_is_noticed_though_its_name_makes_it_another_subject(name):
    Path("raw").mkdir()
    part = FRAME[:40].drop(columns="subject")
    part.to_csv("raw/a.csv", index=False)
    (part.to_excel if name.endswith("xlsx") else part.to_csv)(f"raw/{name}", index=False)
    assert "has the same rows as" in refusal(None, "raw", file_name="{subject}")


@settings(max_examples=60)
@example(seed=0, levels=range(1, 10), repeats=40, noise=0.03, order="sorted", numbered=True)
@given(
    seed=st.integers(0, 999),
    levels=st.sampled_from([range(1, 10), range(2, 6), range(10, 101, 10), range(20, 181, 20), range(0, 11)]),
    repeats=st.sampled_from([2, 6, 40]),
    noise=st.sampled_from([0.03, 0.08, 0.15]),
    order=st.sampled_from(["shuffled", "fixed", "sorted"]),
    numbered=st.booleans(),
)
def test_no_guard_fires_on_whole_number_answers(tmp_path_factory, seed, levels, repeats, noise, order, numbered):
    frame = trials(levels, repeats, seed=seed)
    if order == "fixed":
        frame["stimulus"] = np.resize(levels, len(frame))
    scatter = np.random.default_rng(seed).normal(0, noise * max(levels), len(frame))
    frame["response"] = (0.85 * frame.stimulus + 0.15 * np.mean(levels) + scatter).round().clip(0)
    if order == "sorted":
        frame = frame.sort_values(list(frame))
    if numbered:
        frame["trial"] = np.arange(len(frame)) % (2 * len(levels))
    assert_reads_as(read(frame, tmp_path_factory.mktemp("whole") / "trials.csv"), frame)


DURATIONS = trials((500, 900, 1300, 1700), repeats=6, decimals=0)


@pytest.mark.parametrize("deadline", [2000, 2500, 3000, 4000, 5000])
def test_timeouts_stored_as_the_deadline(deadline):
    rows = DURATIONS.index[::13]
    frame = changed(rows, deadline, frame=DURATIONS)
    assert f"data.missing to [{deadline}]" in refusal(frame)
    assert_reads_as(read(frame, missing=deadline), DURATIONS.drop(rows))


def test_answers_at_the_end_of_a_slider_are_no_deadline():
    frame = DURATIONS.assign(response=(DURATIONS.response * 1.25).clip(upper=1800))
    assert (frame.response == 1800).sum() > 10
    assert_reads_as(read(frame), frame)


def test_kept_placeholders_do_not_switch_off_the_dropping_of_wild_values():
    rows = FRAME.index[::9]
    assert_reads_as(read(changed(rows, 999), placeholders="keep", outliers="drop"), FRAME.drop(rows))


@pytest.mark.parametrize("digits", [17, 400])
def test_a_held_key_gives_a_wild_value(digits):
    frame = changed(7, "7" * digits, frame=FRAME.astype(object))
    assert "more than 3 times the largest stimulus" in refusal(frame)
    assert_reads_as(read(frame, outliers="drop"), FRAME.drop(7))
    assert "cannot be fitted" in refusal(frame, outliers="keep")


@pytest.mark.parametrize("shift", [-20, -40, -60, -1000])
def test_signed_stimuli_have_the_same_guards_wherever_zero_lies(shift):
    signed = FRAME.assign(stimulus=FRAME.stimulus + shift, response=FRAME.response + shift)
    assert_reads_as(read(signed), FRAME)
    for column in ("stimulus", "response"):
        for wild in (40 + shift - 200, 40 + shift + 200):
            frame = changed(7, wild, column, signed)
            assert f"row 9: the {column} {wild}" in refusal(frame)
            assert_reads_as(read(frame, outliers="drop"), FRAME.drop(7))
    assert "exactly 999" in refusal(changed(signed.index[::9], 999, frame=signed))
    assert "other units" in refusal(signed.assign(response=signed.response / 57.3))


def test_a_code_among_positive_stimuli_does_not_make_them_signed():
    rows = FRAME.index[::9]
    assert "the stimulus -1 is negative" in refusal(changed(rows, -1, "stimulus"))
    assert_reads_as(read(changed(rows, -1, "stimulus"), outliers="drop"), FRAME.drop(rows))


def test_one_low_estimator_is_named_and_the_others_stay_guarded():
    frame = FRAME.assign(response=FRAME.response.where(FRAME.subject != "NA", FRAME.response / 6))
    assert "data.units_checked to ['NA']" in refusal(frame)
    assert_reads_as(read(frame, units_checked="NA"), frame)
    frame.loc[frame.condition.eq("touch") & frame.subject.eq("Zoë"), "response"] /= 1000
    assert "subject 'Zoë'" in refusal(frame, units_checked="NA")


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (FRAME.response / 1000, "(probably 1000)"),
        (FRAME.response / 2.54, "(probably 2.54)"),
        (FRAME.response / 5, "No usual change of unit"),
        ((FRAME.response - FRAME.stimulus).abs(), "No usual change of unit"),
        (FRAME.response - FRAME.stimulus, "seems to hold errors"),
    ],
)
def test_a_factor_is_suggested_only_for_a_real_change_of_unit(response, advice):
    assert advice in refusal(FRAME.assign(response=response))


def own_ranges(factors):
    factor = FRAME.subject.map(dict(zip(FRAME.subject.unique(), factors, strict=True)))
    return FRAME.assign(stimulus=FRAME.stimulus * factor, response=FRAME.response * factor)


@pytest.mark.parametrize(("factors", "odd"), [([1, 8, 64], "Zoë"), ([1, 60, 64], "007")])
def test_ranges_far_apart_are_allowed_by_name_and_the_others_stay_guarded(factors, odd):
    frame = own_ranges(factors)
    assert f"data.units_checked to ['{odd}']" in refusal(frame)
    assert_reads_as(read(frame, units_checked=odd), frame)
    frame.loc[frame.subject == "NA", "response"] /= 10
    assert "responses of subject 'NA'" in refusal(frame, units_checked=odd)


def test_a_wild_answer_does_not_hide_in_another_subjects_range():
    sound = own_ranges([1, 4, 16])
    frame = changed(7, 509, frame=sound)
    assert_reads_as(read(sound), sound)
    assert "more than 3 times the largest stimulus in the subject's range" in refusal(frame)
    assert_reads_as(read(frame, outliers="drop"), sound.drop(7))
    assert_reads_as(read(frame, outliers="keep"), frame)


@pytest.mark.parametrize("respelled", ["young.", "\uff59oung", "you ng"])
def test_group_labels_that_look_alike_are_named(respelled):
    frame = FRAME.assign(age=FRAME.subject.map({"007": "young", "NA": respelled, "Zoë": "old"}))
    study = read(frame, columns={"group": "age"})
    assert study.cautions == [f"'young', {respelled!r} look alike, but were read as different groups."]
    assert not read(frame.replace(respelled, "young"), columns={"group": "age"}).cautions


@pytest.mark.parametrize(("code", "missing"), [(-99, []), (-1, [-1, "timeout"])])
def test_a_code_in_a_covariate_is_named(code, missing):
    frame = FRAME.assign(age=FRAME.subject.map({"007": 20, "NA": code, "Zoë": 31}))
    assert f"'age' is {code} for subject 'NA'" in read(frame, covariates="age", missing=missing).cautions[0]


def test_a_label_that_was_saved_as_a_decimal_number():
    frame = trials(subjects=("1", "2"))
    mixed = frame.assign(subject=frame.subject.where(frame.condition == "touch", frame.subject + ".0"))
    assert "'1.0', '1' differ only" in refusal(mixed)
    assert_reads_as(read(mixed, case="merge"), frame)


@pytest.mark.parametrize("decimals", [0, 2])
@pytest.mark.parametrize("copy", COPIES)
def test_dropping_copies_leaves_the_original(copy, decimals):
    frame = trials(decimals=decimals)
    study = read(COPIES[copy](frame), duplicates="drop")
    assert_reads_as(study, frame)
    assert copy == "shuffled" or list(study.trials.response) == list(frame.response)


@pytest.mark.parametrize("seed", range(5))
def test_round_numbers_above_the_stimuli_are_no_deadline(seed):
    frame = trials(range(20, 101, 10), repeats=10, seed=seed)
    guess = frame.response * np.random.default_rng(seed).lognormal(0.1, 0.2, len(frame))
    frame["response"] = np.where(guess > 100, (guess / 50).round() * 50, (guess / 5).round() * 5)
    assert_reads_as(read(frame), frame)
