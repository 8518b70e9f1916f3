"""Inspecting a million trials, beside `pandas.read_csv` of the same file: python -m benchmarks.reading [FORM...]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import pin_to_one_core, side_by_side

pin_to_one_core()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import pyarrow as pa  # noqa: E402
import pyarrow.csv  # noqa: E402

from percept.inspection import inspect  # noqa: E402

TRIALS = 1_000_000


def synthetic_trials(decimals):
    generator = np.random.default_rng(0)
    row = np.arange(TRIALS)
    stimulus = generator.choice(np.arange(10.0, 21.0), TRIALS)
    return {
        "subject": pa.array([f"P{number}" for number in range(200)]).take(row // 5000),
        "condition": pa.array(["alone", "robot"]).take(row // 2500 % 2),
        "stimulus": stimulus,
        "response": (4 + 0.7 * stimulus + generator.normal(0, 1.5, TRIALS)).round(decimals),
    }


def as_csv(columns):
    text = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns), text, pyarrow.csv.WriteOptions(quoting_style="none"))
    return text.getvalue().to_pybytes()


def with_gaps():
    columns = synthetic_trials(2)
    return as_csv(columns | {"response": pa.array(columns["response"], mask=np.arange(TRIALS) % 50 == 0)})


def shuffled():
    return as_csv(pa.table(synthetic_trials(2)).take(np.random.default_rng(1).permutation(TRIALS)))


def wide():
    generator = np.random.default_rng(1)
    times = {f"time_{number}": generator.random(TRIALS).round(4) for number in range(6)}
    return as_csv(synthetic_trials(2) | {"trial": np.arange(TRIALS) % 2500} | times)


FORMS = {
    "tidy": (lambda: as_csv(synthetic_trials(2)), {}),
    "full-precision": (lambda: as_csv(synthetic_trials(14)), {}),
    "whole-numbers": (lambda: as_csv(synthetic_trials(0)), {}),
    "missing-responses": (with_gaps, {}),
    "decimal-commas": (
        lambda: as_csv(synthetic_trials(2)).replace(b",", b";").replace(b".", b","),
        {"sep": ";", "decimal": ","},
    ),
    "shuffled-rows": (shuffled, {}),
    "eleven-columns": (wide, {}),
}


def measure(form, path):
    content, options = FORMS[form]
    path.write_bytes(content())
    seconds = side_by_side(
        {"read_csv": lambda: pd.read_csv(path, **options), "inspect": lambda: inspect(data=path).summary}, rounds=2
    )
    ratio = seconds["inspect"] / seconds["read_csv"]
    print(f"{form:18} read_csv {seconds['read_csv']:.2f} s   inspect {seconds['inspect']:.2f} s   ratio {ratio:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for form in sys.argv[1:] or FORMS:
            measure(form, Path(folder, "trials.csv"))
