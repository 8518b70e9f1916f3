"""How a run's files are written and read back."""

from __future__ import annotations

import hashlib
import json
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

# A spreadsheet runs a cell that starts like this as a formula. Signed numbers are harmless.
FORMULA = r"^(?![-+]\d*\.?\d+$)(?='*[-=+@\t\r])"
DISARMED = r"^'(?='*[-=+@\t\r])"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Write to the yielded path. Whatever happens, `path` is whole: the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        _move(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _move(partial: Path, path: Path) -> None:
    """Windows refuses to replace a file for as long as a reader, such as a virus scanner, has it open."""
    for _ in range(20):
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    partial.replace(path)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def to_json(values: object) -> str:
    """Strict JSON, which has no NaN (written as null) and no infinity (written as "inf")."""
    lax = json.dumps(values, default=lambda array: array.tolist())
    strict = json.loads(lax, parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get)
    return json.dumps(strict, indent=2) + "\n"


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    import numpy as np

    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    import numpy as np

    with path.open("rb") as file, np.load(file) as arrays:
        return dict(arrays)


def write_table(path: Path, table: pd.DataFrame) -> list[str]:
    """Returns the columns that hold text, which `read_table` needs to keep `007` and `NA` as they are."""
    from pandas.api.types import infer_dtype

    kinds = ("string", "categorical", "mixed", "mixed-integer")
    text_columns = [name for name in table if infer_dtype(table[name]) in kinds]
    guarded = {}
    for name in text_columns:
        labels = table[name].astype("str")
        guarded[name] = _relabel(labels, FORMULA, "'")
    with replacing(path) as partial:
        table.assign(**guarded).rename(columns=_disarm).to_csv(partial, index=False, lineterminator="\n")
    return text_columns


def read_table(path: Path, text_columns: list[str]) -> pd.DataFrame:
    import pandas as pd

    table = pd.read_csv(
        path,
        dtype=dict.fromkeys([*text_columns, *map(_disarm, text_columns)], "str"),
        keep_default_na=False,
        na_values=[""],
    ).rename(columns=lambda name: re.sub(DISARMED, "", name))
    return table.assign(**{name: _relabel(table[name], DISARMED, "") for name in text_columns})


def _disarm(name: object) -> str:
    return re.sub(FORMULA, "'", str(name))


def _relabel(labels: pd.Series, pattern: str, replacement: str) -> pd.Series:
    changed = {label: re.sub(pattern, replacement, label) for label in labels.dropna().unique()}
    return labels if all(old == new for old, new in changed.items()) else labels.map(changed)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
