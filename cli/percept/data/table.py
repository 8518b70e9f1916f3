"""The one reader of tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from percept.data.settings import TableSettings
from percept.errors import InputError


@dataclass(frozen=True)
class Table:
    rows: pd.DataFrame
    dropped: Mapping[str, int]
    files: Sequence[Path]
    notices: Sequence[str]


def read_table(
    settings: TableSettings, labels: Mapping[str, str | Sequence[str] | None], numbers: Mapping[str, str]
) -> Table:
    if settings.path is None or not settings.path.is_file():
        raise InputError(f"There is no file {settings.path}.")
    text = pd.read_csv(settings.path, dtype=str, keep_default_na=False)
    rows = pd.DataFrame({role: text[name].astype(float) for role, name in numbers.items()})
    for role, names in labels.items():
        rows[role] = text[names if isinstance(names, str) else names[0]] if names else "all"
    return Table(rows, {}, [settings.path], [])
