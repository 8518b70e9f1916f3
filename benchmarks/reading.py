"""Reading data: python -m benchmarks.reading [forms] [scaling] [limits]"""

import gzip
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import pin_to_one_core, side_by_side

pin_to_one_core()

import numpy as np  # noqa: E402
import pandas as pd  # noqa: E402
import pyarrow as pa  # noqa: E402
import pyarrow.csv  # noqa: E402
from scipy.io import savemat  # noqa: E402

from percept.inspection import inspect  # noqa: E402

# A child's peak memory starts at its parent's, so this small process stands between them.
PEAK_MEMORY = """
import resource, subprocess, sys
child = subprocess.run(sys.argv[1:], capture_output=True, text=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
print(f"{peak:.0f} MB, exit {child.returncode}:", child.stderr[:60])
"""


def synthetic_trials(count, decimals=2):
    generator, row = np.random.default_rng(0), np.arange(count)
    stimulus = generator.choice(np.arange(10.0, 21.0), count)
    response = (4 + 0.7 * stimulus + generator.normal(0, 1.5, count)).round(decimals)
    return {"subject": row // 5000, "condition": row // 2500 % 2, "stimulus": stimulus, "response": response}


def write(path, columns):
    if path.suffix == ".mat":
        savemat(path, columns, do_compression=True)
    elif path.suffix == ".json":
        pd.DataFrame(columns).to_json(path, orient="records")
    else:
        with pa.output_stream(path) as file:
            pyarrow.csv.write_csv(pa.table(columns), file)
    return path


def command(*arguments):
    """The wall seconds of a new Python process, and what it printed."""
    start = time.perf_counter()
    printed = subprocess.check_output([sys.executable, *arguments], text=True, encoding="utf-8")
    return time.perf_counter() - start, printed.strip()


def forms(folder):
    """A million trials, beside `pandas.read_csv` of the same file."""
    for form, decimals in {"two decimals": 2, "full precision": 14}.items():
        path = write(folder / "trials.csv", synthetic_trials(1_000_000, decimals))
        seconds = side_by_side(
            {"theirs": lambda path=path: pd.read_csv(path), "ours": lambda path=path: inspect(data=path).summary}
        )
        ours = command("-m", "percept", "inspect", "--data", path, "--json")[0]
        theirs = command("-c", f"import pandas; pandas.read_csv({str(path)!r})")[0]
        print(
            f"{form}: inspect {seconds['ours']:.2f} s, {seconds['ours'] / seconds['theirs']:.1f} times read_csv; "
            f"as whole commands {ours:.2f} s, {ours / theirs:.1f} times"
        )


def scaling(folder):
    for suffix in ("csv", "csv.gz", "mat", "json"):
        paths = {count: write(folder / f"{count}.{suffix}", synthetic_trials(count)) for count in (50_000, 500_000)}
        few, many = side_by_side({n: lambda path=path: inspect(data=path) for n, path in paths.items()}, 2).values()
        print(f"{suffix}: 50,000 trials {few:.2f} s, 500,000 trials {many:.2f} s, ratio {many / few:.1f}")


def limits(folder):
    header, record = b"subject,condition,stimulus,response\n", json.dumps({"stimulus": 1, "response": 2}).encode()
    packed = {
        "2 GB of text.csv.gz": gzip.compress(header) + gzip.compress(b"1,1,10,12\n" * 1_000_000) * 200,
        "6 million rows.csv.gz": gzip.compress(header) + gzip.compress(b"1,1,10,12\n" * 1_000_000) * 6,
        "one line.csv.gz": gzip.compress(b"1," * 5_000_000) * 29,
        "250 MB.json.gz": gzip.compress((record + b",") * 100_000) * 80,
        "6 million records.json": b"[" + b"{}," * 6_000_000 + b"{}]",
        "a million columns.json": json.dumps([{f"k{number}": 1} for number in range(1_000_000)]).encode(),
    }
    for name in list(packed):
        (folder / name).write_bytes(packed.pop(name))
    write(folder / "400 MB.mat", {"data": {"stimulus": np.zeros(50_000_000)}})
    write(folder / "6 million rows.mat", dict.fromkeys(synthetic_trials(1), np.zeros(6_000_000, np.int8)))
    for path in sorted(folder.iterdir()):
        seconds, outcome = command("-c", PEAK_MEMORY, sys.executable, "-m", "percept", "inspect", "--data", path)
        print(f"{path.name}: {seconds:.1f} s, {outcome}")


if __name__ == "__main__":
    for part in (forms, scaling, limits):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with TemporaryDirectory() as scratch:
                part(Path(scratch))
