import gzip
import json
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from scipy.io import savemat

import percept
from percept.data import limits
from tests.cli.data.samples import assert_reads_as, read, refusal, trials

FRAME = trials()
VECTORS = {name: column.to_numpy() for name, column in FRAME.items()}
RECORDS = FRAME.to_dict("records")
BY_POSITION = {"header": False, "columns": {"subject": 1, "condition": 2, "stimulus": 3, "response": 4}}

MATLAB = {
    "vectors": VECTORS | {"seed": 3, "levels": np.arange(5.0)},
    "column vectors": {name: values[:, None] for name, values in VECTORS.items()},
    "a struct of vectors": {"data": VECTORS, "screen": {"width": 1920, "gamma": np.eye(3)}},
    "a struct per trial": {"trials": FRAME.to_records(index=False)},
    "padded characters": VECTORS | {"subject": FRAME.subject.to_numpy(str)},
    "a cell array with a header": {"raw": np.array([list(FRAME), *FRAME.to_numpy()], object)},
}
JSON = {
    "a list of trials": json.dumps(RECORDS),
    "indented, with a byte-order mark": "\ufeff" + json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "inside an object": json.dumps({"version": "7.3", "trials": RECORDS}),
    "numbers as text": FRAME.astype(str).to_json(orient="records"),
    "columns": json.dumps(FRAME.to_dict("list")),
    "as pandas writes it": FRAME.to_json(),
    "with lists in it": json.dumps([{**record, "mouse": [{"x": 1}, {"x": 2}]} for record in RECORDS]),
}


@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("layout", MATLAB)
def test_matlab(layout, compressed):
    savemat("trials.mat", MATLAB[layout], do_compression=compressed)
    assert_reads_as(read(None, "trials.mat"), FRAME)


def test_a_matlab_matrix_is_read_by_position():
    frame = trials(subjects=(1, 2)).replace({"Vis/Mix": 1, "touch": 2})
    savemat("one.mat", {"data": frame.to_numpy(float)})
    assert "header: false" in refusal(None, "one.mat")
    expected = frame.astype({"subject": str, "condition": str})
    assert_reads_as(read(None, "one.mat", **BY_POSITION), expected)
    savemat("two.mat", {"data": frame.to_numpy(float), "gamma": np.eye(4)})
    assert "Set data.sheet" in refusal(None, "two.mat", **BY_POSITION)
    assert_reads_as(read(None, "two.mat", sheet="data", **BY_POSITION), expected)


def test_a_folder_of_matlab_files_that_each_name_their_subject_once():
    Path("raw").mkdir()
    for number, (subject, part) in enumerate(FRAME.groupby("subject")):
        savemat(f"raw/{number}.mat", {name: column.to_numpy() for name, column in part.items()} | {"subject": subject})
    assert_reads_as(read(None, "raw"), FRAME)


def test_matlab_files_that_cannot_be_read_say_why():
    savemat("uneven.mat", VECTORS | {"response": VECTORS["response"][1:]})
    assert "'response' has 119" in refusal(None, "uneven.mat")
    assert "version 7.3" in refusal(b"MATLAB 7.3".ljust(124) + b"\0\2IM" + bytes(500), "new.mat")
    assert "writetable" in refusal(Path("uneven.mat").read_bytes()[:900], "cut.mat")


@pytest.mark.parametrize("layout", JSON)
def test_json(layout):
    assert_reads_as(read(JSON[layout], "trials.json"), FRAME)


def test_json_lines_and_an_answer_inside_a_record():
    screen = {"subject": "007", "stimulus": "<p>Ready?</p>", "response": None}
    records = [screen, *({**record, "response": {"Q0": str(record["response"])}} for record in RECORDS)]
    text = "\n".join(map(json.dumps, records))
    assert_reads_as(read(text, "trials.jsonl", columns={"response": "response.Q0"}), FRAME)
    assert ".jsonl" in refusal(text, "trials.json")


def test_gzip_holds_any_format():
    assert_reads_as(read(gzip.compress(FRAME.to_csv(sep="\t").encode()), "trials.tsv.gz"), FRAME)
    packed = gzip.compress(json.dumps(RECORDS).encode())
    assert_reads_as(read(packed, "trials.json.gz"), FRAME)
    assert "cannot be unpacked" in refusal(packed[:-20], "cut.json.gz")


def test_limits_apply_to_the_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "BYTES", 50_000)
    monkeypatch.setattr(limits, "NESTED_BYTES", 20_000)
    assert "the limit is 50,000" in refusal(gzip.compress(b"1,2\n" * 20_000), "trials.csv.gz")
    assert "the limit is 20,000" in refusal(gzip.compress(json.dumps(RECORDS * 3).encode()), "trials.json.gz")
    savemat("trials.mat", {"data": {"stimulus": np.zeros(4000)}}, do_compression=True)
    assert "the limit is 20,000" in refusal(None, "trials.mat")


@pytest.mark.parametrize(("name", "advice"), [("a.rda", "write.csv"), ("a.SAV", "Export"), ("a.bin", "export it")])
def test_other_formats_are_told_how_to_export(name, advice):
    assert advice in refusal(b"\x1f\x8b\0\xff", name)


def test_descriptions_and_copies_beside_the_tables_are_skipped():
    Path("raw").mkdir()
    FRAME.to_csv("raw/trials.csv")
    FRAME.to_csv("raw/trials.csv.gz")
    Path("raw/trials.json").write_text('{"TaskName": "hold"}', encoding="utf-8")
    assert_reads_as(read(None, "raw"), FRAME)


@pytest.mark.parametrize("name", ["trials.xlsx", "trials.parquet", "trials.json"])
def test_text_follows_the_decimal_mark_and_stored_numbers_do_not(name):
    frame = trials((1.125, 1.5, 2.25), decimals=3)
    typed = frame.assign(response=frame.response.map("{:.3f}".format).str.replace(".", ","))
    typed, frame = typed[frame.response >= 1], frame[frame.response >= 1]
    getattr(typed, {"xlsx": "to_excel", "parquet": "to_parquet", "json": "to_json"}[name.split(".")[1]])(name)
    assert "data.decimal" in refusal(None, name)
    assert_reads_as(read(None, name, decimal="comma"), frame)


def test_text_with_thousands_among_stored_numbers():
    frame = trials((400, 600, 1000), decimals=0)
    frame.assign(stimulus=frame.stimulus.replace(1000, "1.000")).to_excel("trials.xlsx")
    assert "'1.000' may mean 1 or 1000" in refusal(None, "trials.xlsx")
    assert_reads_as(read(None, "trials.xlsx", decimal="comma"), frame)


def test_an_error_cell_stops_a_workbook_as_it_does_a_csv():
    frame = FRAME.astype({"response": object})
    frame.loc[[3, 4], "response"] = ["#DIV/0!", "#N/A"]
    frame.to_excel("trials.xlsx", index=False)
    for content, name in [(None, "trials.xlsx"), (frame, "trials.csv")]:
        assert "row 5, column 'response': '#DIV/0!'" in refusal(content, name)
        assert read(content, name, unreadable="drop").dropped == {"no response": 1, "unreadable response": 1}


def test_merged_labels_apply_to_all_their_rows():
    FRAME.set_index(["subject", "condition", FRAME.index]).to_excel("trials.xlsx")
    assert openpyxl.load_workbook("trials.xlsx").active.merged_cells.ranges
    assert_reads_as(read(None, "trials.xlsx"), FRAME)


def test_unused_parquet_columns_of_any_type_do_no_harm():
    table = pa.Table.from_pandas(FRAME.assign(raw=b"\xff\xfe", trace=[[1, 2]] * len(FRAME)))
    table = table.append_column("id", pa.array([uuid.UUID(int=row).bytes for row in FRAME.index], pa.uuid()))
    pyarrow.parquet.write_table(pa.concat_tables([table, table]), "trials.parquet")
    assert_reads_as(read(None, "trials.parquet", duplicates="drop"), FRAME)


@pytest.mark.parametrize(
    "change",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
        lambda frame: frame.astype(object),
        lambda frame: frame.astype("category"),
        lambda frame: frame.astype({"response": "float32"}),
        lambda frame: frame.assign(response=frame.response.astype(str).map(Decimal)),
        lambda frame: frame.set_index(["subject", "condition"]),
        lambda frame: frame.assign(when=pd.Timestamp("2024-01-01", tz="UTC"), wait=pd.Timedelta(1), fine=True),
        lambda frame: frame.assign(bin=pd.cut(frame.response, 3), month=pd.Period("2024-01"), nothing=None),
    ],
)
def test_a_data_frame_reads_like_its_file(change):
    frame = FRAME.assign(response=FRAME.response.mask(FRAME.index == 7))
    found = percept.inspect(data=change(frame))
    assert_reads_as(found, frame.dropna())
    assert found.dropped == {"no response": 1}


def test_a_data_frame_is_not_called_a_file():
    assert "from a data frame." in percept.inspect(data=FRAME).finding
    with pytest.raises(percept.InputError, match="a data frame has no column") as error:
        percept.inspect(data=FRAME.set_axis(range(4), axis=1))
    assert "parquet" not in str(error.value)
    assert "header" not in str(error.value)


def test_a_data_frame_has_the_same_guards():
    with pytest.raises(percept.InputError, match="other units"):
        percept.inspect(data=FRAME.assign(response=FRAME.response * 1000))
