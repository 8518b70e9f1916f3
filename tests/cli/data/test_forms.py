import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from percept.data.column import as_numbers
from percept.errors import InputError
from tests.cli.data.samples import assert_reads_as, read, refusal, trials

FRAME = trials()
CLEAN = FRAME.to_csv(index=False)
HEADER, *ROWS = CLEAN.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


FORMS = {
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": FRAME.to_csv(index=False, sep="\t"),
    "aligned with spaces": FRAME.to_string(index=False),
    "byte-order mark and quotes": "\ufeff" + FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces before quotes": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "titles": lines("sep=,", '"Study 2\nby subject; final"', "", HEADER, *ROWS),
    "empty rows": lines("", HEADER, "", *ROWS[:9], ",,,", "  ", *ROWS[9:], "", ""),
    "padded header": lines(" Subject , CONDITION,Stimulus\xa0,response ", *ROWS),
    "padded values": CLEAN.replace(",", " , "),
    "index column": FRAME.to_csv(),
    "row names": lines(HEADER.replace(",", "\t"), *FRAME.to_csv(sep="\t", header=False).splitlines()),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators below the header": lines(HEADER, *(row + "," for row in ROWS)),
    "lists of one": FRAME.assign(response=FRAME.response.map("[{}]".format)).to_csv(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_everyday_form_reads_like_the_clean_file(form):
    study = read(FORMS[form])
    assert_reads_as(study, FRAME)
    assert not study.dropped


@given(
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    newline=st.sampled_from(["\n", "\r\n"]),
    order=st.permutations(list(FRAME)),
    label=st.text("ab7 ,;\"'/<=é\t", min_size=1).filter(lambda text: text == text.strip()),
)
def test_any_dialect_keeps_labels_and_numbers(tmp_path_factory, separator, decimal, newline, order, label):
    frame = FRAME.replace({"condition": {"touch": label}})
    text = frame[order].to_csv(index=False, sep=separator, decimal=decimal, lineterminator=newline)
    assert_reads_as(read(text, tmp_path_factory.mktemp("dialect") / "trials.csv"), frame)


@pytest.mark.parametrize(
    ("form", "decimal"), [("{:,.0f}", "point"), ("{:,.2f}", None), ("{:_.0f}", None), ("{:.3e}", None)]
)
def test_thousands_are_read_or_asked_about(form, decimal):
    frame = trials((600, 900, 1200, 1500), decimals=0)
    text = frame.assign(response=frame.response.map(form.format)).to_csv(index=False).replace("_", "\xa0")
    assert_reads_as(read(text, decimal=decimal), frame)
    if decimal:
        assert "data.decimal" in refusal(text)
        swapped = frame.assign(response=frame.response.map(form.format).str.replace(",", ".")).to_csv(sep=";")
        assert "data.decimal" in refusal(swapped)
        assert_reads_as(read(swapped, decimal="comma"), frame)


@given(cell=st.text("0123456789+-.eEinfxa_ ", max_size=7))
def test_a_cell_has_the_same_value_with_or_without_a_word_in_its_column(cell):
    def first(*cells):
        return as_numbers(pd.Series(cells, dtype="str"), np.zeros(len(cells), int), "point", str)[0]

    np.testing.assert_equal(first(cell, "0.5"), first(cell, "0.5", "none"))


def test_each_file_shows_its_own_decimal_mark():
    cells = pd.Series(["0.5", "1.250", "800", "1.250"])
    assert list(as_numbers(cells, np.array([0, 0, 1, 1]), "comma", str)) == [0.5, 1.25, 800, 1250]


def test_instruction_rows_and_repeated_headers_are_counted():
    study = read(lines(HEADER, "007,,,", "007,,,space", *ROWS[:40], HEADER, *ROWS[40:], "007,touch,15,None"))
    assert_reads_as(study, FRAME)
    assert study.dropped == {"not a trial (no stimulus)": 2, "repeated header": 1, "no response": 1}


def test_jspsych_screens_are_not_trials_even_when_a_button_was_pressed():
    screen = {"subject": "007", "stimulus": "<p>Ready,\nsteady</p>", "response": 0, "trial_type": "html-button"}
    study = read(pd.concat([pd.DataFrame([screen]), FRAME.assign(trial_type="slider")]))
    assert_reads_as(study, FRAME)
    assert study.dropped == {"not a trial (no stimulus)": 1}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("007,touch,15,about 12", "row 4, column 'response': 'about 12'"),
        ("007,touch,15,inf", "row 4, column 'response': 'inf'"),
        ("007,touch,15 cm,12 cm", "row 4, column 'stimulus'"),
        ("007,touch,,12", "row 4 has a response but no stimulus"),
        (",touch,15,12", "row 4, column 'subject'"),
        ("007,touch,15,12,5", "row 4 has 5 fields"),
        ("007;touch;15;12", "row 4 has 1 field where"),
        ('007,touch,15,"12', "row 4 opens a quote"),
        ("subject,condition,response,stimulus", "row 4 is a second header"),
        ("condition,subject,stimulus,response", "row 4 is a second header"),
    ],
)
def test_a_faulty_row_is_named(row, cause):
    assert cause in refusal(lines(HEADER, ROWS[0], "", row, *ROWS[1:]))


def test_decimal_commas_that_split_a_number_are_not_read_as_a_column():
    split = [f"007,touch,{stimulus},{stimulus},5" for stimulus in range(10, 30)]
    assert "5 fields" in refusal(lines(HEADER, *split))
    assert "decimal commas" in refusal(lines(HEADER + ",", *split))


def test_quoted_line_breaks_in_a_large_file_split_no_row():
    frame = trials(repeats=400)
    assert_reads_as(read(frame.assign(note="a note that runs\n" * 8)), frame)


def test_a_header_that_was_sorted_into_the_data_loses_no_rows():
    assert "row 1 looks like data" in refusal(lines(*ROWS[:5], HEADER, *ROWS[5:]))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_are_asked_for(encoding):
    content = lines("A title", CLEAN).encode(encoding)
    assert "data.encoding" in refusal(content)
    assert_reads_as(read(content, encoding=encoding), FRAME)


def test_columns_by_position():
    assert "header: false" in refusal(lines(*ROWS))
    columns = {"subject": 1, "condition": 2, "stimulus": 3, "response": 4}
    assert_reads_as(read(lines(*ROWS), header=False, columns=columns), FRAME)


def test_parquet():
    FRAME.astype({"condition": "category"}).to_parquet("trials.parquet")
    assert_reads_as(read(None, "trials.parquet"), FRAME)
    assert "Parquet" in refusal(CLEAN, "text.parquet")


def test_a_workbook_asks_for_a_sheet_only_where_several_hold_data():
    with pd.ExcelWriter("one.xlsx") as book:
        pd.DataFrame({"notes": ["pilot"]}).to_excel(book, sheet_name="notes")
        FRAME.to_excel(book, sheet_name="all", index=False, startrow=2, startcol=1)
    assert_reads_as(read(None, "one.xlsx"), FRAME)
    frame = FRAME.replace("Vis/Mix", "sight")
    with pd.ExcelWriter("two.xlsx") as book:
        for condition, part in frame.groupby("condition"):
            part.drop(columns="condition").to_excel(book, sheet_name=condition, index=False)
    assert "'sight', 'touch'. Set data.sheet" in refusal(None, "two.xlsx")
    assert_reads_as(read(None, "two.xlsx", sheet=["sight", "touch"], columns={"condition": "sheet"}), frame)


def test_a_folder_is_joined_by_column_name_with_labels_from_file_names():
    folder = Path("raw [2024]")
    folder.mkdir()
    for (subject, part), separator in zip(FRAME.groupby("subject"), ",;\t", strict=True):
        shuffled = part.drop(columns="subject").sample(frac=1, axis=1, random_state=ord(separator))
        shuffled.to_csv(folder / f"sub-{subject}_day_1.csv", sep=separator, index=False)
    for name in (".hidden.csv", "~$open.xlsx", "session.log"):
        (folder / name).write_text("no table")
    for path in (folder, folder / "sub-*.csv"):
        assert_reads_as(read(None, path, file_name="sub-{subject}_*"), FRAME)
    assert "does not fit" in refusal(None, folder, file_name="P{subject}")
    assert "two ways" in refusal(None, folder, file_name="sub-{subject}_{day}")


def test_a_quoted_cell_of_lines_with_as_many_commas_as_columns():
    for note in ("<p>a, b, c, d, e</p>\n<p>f, g, h, i, j</p>\n", "1,2,3,4,5\n6,7,8,9,10\n1,2,3,4,5"):
        assert_reads_as(read(FRAME.assign(note=note)), FRAME)


def test_two_stray_quotes_do_not_swallow_the_rows_between_them():
    rows = [row + (',"' if number in (4, 5) else ",") for number, row in enumerate(ROWS)]
    assert "row 6 opens a quote" in refusal(lines(HEADER + ",note", *rows))


def test_typed_slips_are_counted_in_one_message():
    text = lines(HEADER, *ROWS, "007,touch,15,12+", "007,touch,15,q", "007,touch,15,q", "007,touch,1o,12")
    message = refusal(text)
    assert "3 rows hold '12+', 'q'" in message
    assert "'1o'" in message
    assert_reads_as(read(text, unreadable="drop"), FRAME)


NUMBERED = FRAME.assign(trial=FRAME.index).to_csv(index=False).splitlines()


@pytest.mark.parametrize(
    "rows",
    [
        [*NUMBERED, "", "Zoë,touch,40,41,Mean", "Zoë,touch,18,12,SD"],
        [*NUMBERED[:41], "007,touch,40,41,mean:", "007,touch,18,12,St. Dev.", *NUMBERED[41:]],
        [*NUMBERED[:41], "Average,,40,41,", *NUMBERED[41:], "Average,,40,41,"],
        [*NUMBERED, "Zoë,touch,Median,41,", "Zoë,touch,N,120,"],
        ["," + row for row in NUMBERED] + ["M,Zoë,touch,40,41,60", "SD,Zoë,touch,18,12,35"],
    ],
)
def test_summary_rows_are_dropped_and_counted(rows):
    if rows[0].startswith(","):
        rows = ["note" + rows[0], *rows[1:]]
    study = read(lines(*rows))
    assert_reads_as(study, FRAME)
    assert study.dropped == {"summary row": 2}


def test_labels_that_are_also_statistics_are_kept():
    frame = trials(subjects=("AB", "SD")).replace({"Vis/Mix": "min", "touch": "max"}).assign(sex="M")
    for rows in (frame, frame.sample(frac=1, random_state=0)):
        assert_reads_as(read(rows), frame)


@pytest.mark.parametrize("ending", [",,,0", "Zoë,touch,,12"])
def test_an_unfinished_last_row_is_named(ending):
    study = read(lines(HEADER, *ROWS, ending, ""))
    assert_reads_as(study, FRAME)
    assert study.cautions == ["trials.csv, row 122 was left out as unfinished."]


@pytest.mark.parametrize("content", ["\n", "\ufeff", "subject,welcome.keys\nP9,space\n"])
def test_a_sitting_that_ended_before_its_trials_is_skipped_and_named(content):
    Path("raw").mkdir()
    Path("raw/a.csv").write_text(content, encoding="utf-8")
    FRAME.to_csv("raw/b.csv")
    study = read(None, "raw")
    assert_reads_as(study, FRAME)
    assert "'a.csv'" in study.cautions[0]
    FRAME[:40].rename(columns={"response": "answer"}).to_csv("raw/c.csv")
    assert "c.csv has no column 'response'" in refusal(None, "raw")


@pytest.mark.parametrize("ending", ["Zoë,to", "Zoë,touch,65,5"])
def test_a_file_that_ends_within_a_row_gives_no_part_of_a_number(ending):
    study = read(lines(*NUMBERED) + ending)
    assert_reads_as(study, FRAME)
    assert "row 122 was left out" in study.cautions[0]


@given(edits=st.lists(st.tuples(st.integers(0, 700), st.sampled_from('",; \t\n\r#-0x')), max_size=5))
def test_a_damaged_file_is_read_or_explained(tmp_path_factory, edits):
    text = lines(HEADER, *ROWS[:30])
    for at, character in edits:
        text = text[:at] + character + text[at + 1 :]
    try:
        study = read(text, tmp_path_factory.mktemp("damaged") / "trials.csv")
    except InputError as error:
        assert "trials.csv" in str(error) or "data." in str(error)
    else:
        assert study.cells.regression_index.notna().all()
