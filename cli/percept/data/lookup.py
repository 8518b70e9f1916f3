"""A second file, with one row per subject, whose columns become those of each subject's rows."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from percept.data.files import find_files
from percept.data.header import Request, folded, tidy
from percept.data.joined import Joined
from percept.data.labels import without_zeros
from percept.data.settings import TableSettings
from percept.data.wording import file_name, listed, quoted
from percept.errors import InputError

_USUAL_KEYS = ("participant_id", "subject", "participant", "subject_id", "id")


class Subjects:
    def __init__(self, path: Path, settings: TableSettings) -> None:
        request = Request(TableSettings(path=path, encoding=settings.encoding, decimal=settings.decimal))
        self.files = find_files(path, [])
        self.table, self.name = Joined(self.files, request), file_name(path.name)
        self.is_exact = settings.case == "keep"

    def join(self, joined: Joined, names: Iterable[str]) -> None:
        """Add those of the named columns that the rows lack. A column of their own is never replaced."""
        subject, group = (list(joined.request.labels.get(role, ())) for role in ("subject", "group"))
        if not subject:
            raise InputError("data.subjects needs data.columns.subject, to say whose each row is.")
        theirs, have = subject, list(self.table.cells)
        if not all(folded(name) in have for name in subject):
            if len(subject) > 1:
                raise InputError(f"{self.name} needs the columns {listed(subject)}, which name each subject.")
            theirs = [next((name for name in _USUAL_KEYS if name in have), have[0])]
        listing = self._keys(self.table, theirs)
        if listing.dropna().duplicated().any():  # Each group may number its subjects from 1.
            shared = [name for name in group if folded(name) in have and folded(name) in joined.cells]
            subject, listing = subject + shared, self._keys(self.table, theirs + shared)
        listing = listing.dropna()
        if (again := listing.index[listing.duplicated()]).size:
            raise InputError(
                f"{self.table.place(again[0])} lists the subject {quoted(self.table.text(theirs[0])[again[0]])} "
                "twice. The file of data.subjects needs one row per subject."
            )
        keys = self._keys(joined, subject)
        rows = np.append(listing.index, -1)[pd.Index(listing).get_indexer(keys)]
        self.unlisted = (rows < 0) & keys.notna().to_numpy()
        self._subject, self._key = joined.text(subject[0]), theirs[0]
        for name in dict.fromkeys(map(folded, names)):
            if name not in joined.cells:
                joined.cells[name] = self.table.cells[name].astype(object).reindex(rows).to_numpy()
                joined.looked_up[name] = self.table, rows
            elif name in have and name not in map(folded, subject):
                joined.request.notices.append(f"{quoted(name)} was read from the trials, and not from {self.name}.")

    def _keys(self, table: Joined, names: Sequence[str]) -> pd.Series:
        """BIDS writes 01 as sub-01, and a spreadsheet saves it as 1."""

        def key(label: str) -> str | None:
            label = re.sub("^sub-", "", tidy(label))
            return (label if self.is_exact else without_zeros(label.casefold())) or None

        first, *more = (pd.Series(table.text(name).map(key), dtype="str") for name in names)
        return first.str.cat(more, sep="/") if more else first

    def require_listed(self, rows: np.ndarray) -> None:
        if (missing := rows & self.unlisted).any():
            labels = self._subject[missing].unique()
            raise InputError(
                f"Missing from {self.name}, in its column {quoted(self._key)}: subject {listed(labels)}. "
                "Give each subject a row there, or leave them out with data.keep."
            )
