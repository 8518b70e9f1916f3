import pandas as pd
import pytest
import yaml
from pydantic import ValidationError

from percept.data import limits
from percept.data.settings import TableSettings
from percept.data.table import read_table
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.study import study_from_trials
from tests.cli.data.samples import assert_reads_as, read, refusal, trials

FRAME = trials().assign(Block=lambda frame: frame.index % 4, valid=lambda frame: frame.index % 7 > 0)


@pytest.mark.parametrize(
    ("rules", "query"),
    [
        (["block>1"], "Block > 1"),
        (["Block <= 2", "valid = 1"], "Block <= 2 and valid"),
        (["valid == true"], "valid"),
        (["Block in [0, 3.0]"], "Block in [0, 3]"),
        (["subject not in ['007', NA]"], "subject == 'Zoë'"),
        (["condition != Vis/Mix"], "condition == 'touch'"),
    ],
)
def test_keep(rules, query):
    study = read(FRAME, keep=rules)
    assert_reads_as(study, FRAME.query(query))
    assert sum(study.dropped.values()) == len(FRAME) - len(study.trials)


@pytest.mark.parametrize("rule", ["Block > 1 and valid = 1", "__import__('os').getcwd()", "Block > two", "1 < x < 3"])
def test_keep_takes_only_comparisons(rule):
    with pytest.raises(ValidationError):
        TrialSettings(keep=[rule])


@pytest.mark.parametrize(
    ("rule", "cause"),
    [("Block > 9", "No row passes"), ("condition != Touch", "only in case"), ("Blok > 1", "no column 'Blok'")],
)
def test_a_rule_that_cannot_be_meant_stops(rule, cause):
    assert cause in refusal(FRAME, keep=[rule])


def test_a_missing_column_gives_a_config_that_works_once_filled_in():
    message = refusal(FRAME.rename(columns={"response": "answer"}))
    assert "'answer', 'Block', 'valid'" in message
    config = yaml.safe_load(message.split("\n\n")[1].replace("COLUMN", "answer"))["data"]
    assert_reads_as(read(None, config.pop("path"), **config), FRAME)


def test_two_columns_of_one_name_are_not_guessed_between():
    assert "several columns" in refusal(FRAME.rename(columns={"Block": "response"}))


def test_conditions_from_several_columns_or_none():
    joined = FRAME.assign(condition=FRAME.condition + "/" + (FRAME.Block > 1).astype(str))
    assert_reads_as(read(FRAME.assign(late=FRAME.Block > 1), columns={"condition": ["condition", "late"]}), joined)
    pooled = read(FRAME, columns={"subject": None, "condition": None})
    assert_reads_as(pooled, FRAME.assign(subject="all", condition="all"))


def test_cells_are_in_natural_order_whatever_the_order_of_rows():
    frame = trials(subjects=("P10", "P2", "P1")).iloc[20:]
    study = read(frame)
    assert list(study.cells.subject) == ["P1", "P1", "P2", "P2", "P10"]
    pd.testing.assert_frame_equal(study_from_trials(frame.sample(frac=1, random_state=0)).cells, study.cells)
    assert list(study.cells.subject[study.trials.cell]) == list(frame.subject)


def test_any_table_can_be_read():
    FRAME.to_csv("table.csv", index=False)
    table = read_table(TableSettings(path="table.csv", keep="Block = 1"), {"who": "subject"}, {"p": "response"})
    assert table.rows.iloc[0].to_dict() == {"who": "007", "p": FRAME.response[1]}
    assert table.where(0) == "table.csv, row 3"


@pytest.mark.parametrize(
    ("limit", "value"),
    [("BYTES", 999), ("ROWS", 99), ("LABELS", 2), ("VALUES", 99), ("COLUMNS", 5), ("LINE_LENGTH", 20)],
)
def test_limits(monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert f"the limit is {value}" in refusal(FRAME)


def test_a_stray_cell_far_out_in_a_sheet_is_refused_unread():
    with pd.ExcelWriter("far.xlsx") as book:
        FRAME.to_excel(book)
        book.sheets["Sheet1"]["XFD90000"] = 1
    assert "XFD90000" in refusal(None, "far.xlsx")


def test_the_row_names_of_r_do_not_hide_a_header():
    message = refusal(FRAME.set_axis(["pp", "task", "shown", "made", "Block", "valid"], axis=1).to_csv(quoting=2))
    assert "Its columns are 'pp', 'task', 'shown'" in message


def test_the_starter_config_offers_no_text_as_the_stimulus():
    frame = FRAME.rename(columns={"stimulus": "length"}).assign(stimulus="<p>line</p>")
    assert "stimulus: COLUMN" in refusal(frame.drop(columns="subject"))
    assert "hold numbers are" in refusal(frame.assign(trial_type="slider"))


def test_a_subject_who_loses_every_trial_is_named():
    frame = FRAME.assign(response=FRAME.response.mask(FRAME.subject == "NA"))
    assert "No trial is left of 1 subject: 'NA'." in read(frame).cautions


def test_streaks_of_yes_and_no_are_not_copies():
    rows = [("a", time, int(time > 5 + trial % 5)) for trial in range(40) for time in range(30)]
    pd.DataFrame(rows, columns=["who", "time", "p"]).to_csv("table.csv", index=False)
    assert len(read_table(TableSettings(path="table.csv"), {"who": "who"}, {"t": "time", "p": "p"}).rows) == 1200
