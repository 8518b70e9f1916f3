import json
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import example, given
from hypothesis import strategies as st

from percept.runner import files


@given(st.lists(st.text("=+-@'\" ,\n\t07NAx.", min_size=1, max_size=5), min_size=1), st.floats(allow_nan=False))
@example(["007", "NA", "-1", "'=x", "=x", "True"], 0.1 + 0.2)
def test_a_table_reads_back_exactly(labels, value):
    table = pd.DataFrame({"label": labels, "value": value})
    pd.testing.assert_frame_equal(
        files.read_table(Path("t.csv"), files.write_table(Path("t.csv"), table)), table, check_exact=True
    )


def test_formulas_are_disarmed_and_signed_numbers_are_not():
    files.write_table(Path("t.csv"), pd.DataFrame({"label": ["=1+1", "@a", "-a", "-1", "+0.5"]}))
    assert Path("t.csv").read_text().split() == ["label", "'=1+1", "'@a", "'-a", "-1", "+0.5"]


def test_a_formula_in_a_header_is_disarmed_and_read_back():
    table = pd.DataFrame({"=1+1": ["007"], "'@a": [1], "-1": [2]})
    text_columns = files.write_table(Path("t.csv"), table)
    assert Path("t.csv").read_bytes().startswith(b"'=1+1,''@a,-1\n")
    pd.testing.assert_frame_equal(files.read_table(Path("t.csv"), text_columns), table)


def test_a_file_is_replaced_once_its_reader_lets_go(monkeypatch):
    replace, refusals = Path.replace, [PermissionError(), PermissionError()]

    def as_on_windows(partial, target):
        if refusals:
            raise refusals.pop()
        return replace(partial, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    files.write_text(Path("t.txt"), "new")
    assert Path("t.txt").read_bytes() == b"new"


def test_json_is_strict():
    assert json.loads(files.to_json([np.float32("nan"), np.inf, np.int64(1)])) == [None, "inf", 1]
