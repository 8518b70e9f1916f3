"""Labels: as typed, apart from padding."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.header import tidy
from percept.data.joined import Joined
from percept.data.wording import listed, others, quoted
from percept.errors import InputError

ONLY_LABEL = "all"
"""Stands for the subject or the condition where there is only one."""


def natural_order(label: str) -> tuple[str, str]:
    """A sort key that puts P2 before P10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(30), label.casefold()), label


def without_zeros(label: str) -> str:
    """A spreadsheet saves 007 as 7, and pandas may save it as 7.0."""
    return re.sub(r"(?<![\d.])0+(?=\d)|\s|[.,;]$", "", _whole(unicodedata.normalize("NFKC", label)))


def _whole(label: str) -> str:
    return re.sub(r"^([+-]?\d+)[.,]0{1,2}$", r"\1", label)


def read_labels(joined: Joined, role: str, used: np.ndarray) -> pd.Categorical:
    """Every row's label, or NaN for an unused row without one. Those of several columns are joined with a slash."""
    parts = [_column(joined, role, name, used) for name in joined.request.labels[role]]
    if not parts:
        joined.request.notices.append(f"data.columns.{role} is empty, so all rows count as one {role}.")
        return pd.Categorical.from_codes(np.zeros(len(used), np.int8), pd.Index([ONLY_LABEL]))
    return joined_labels(role, parts)


def joined_labels(role: str, parts: Sequence[pd.Categorical]) -> pd.Categorical:
    if len(parts) == 1:
        return parts[0]
    groups = pd.DataFrame(dict(enumerate(parts))).groupby(list(range(len(parts))), sort=False)
    _check_count(role, groups.ngroups)
    names = ["/".join(labels) for labels in groups.size().index]
    if twice := _alike(names, str):
        raise InputError(f"Two {role}s would both be called {quoted(twice[0])}. Take / out of the labels.")
    return pd.Categorical.from_codes(groups.ngroup().fillna(-1).astype(int), pd.Index(names))


def _check_count(role: str, count: int) -> None:
    limits.check(f"{role}s", count, limits.LABELS, f"Check data.columns.{role}.")


def _column(joined: Joined, role: str, name: str, used: np.ndarray) -> pd.Categorical:
    column, case = joined.text(name), joined.request.settings.case
    in_use = np.sort(pd.unique(column.codes[used]))
    _check_count(role, len(in_use))
    every = list(map(tidy, column.categories))
    names = {every[code]: code for code in in_use}
    for label, code in names.items():
        if not label or "\n" in label or len(label) > limits.LABEL_LENGTH:
            rows = used & (column.codes == code)
            fault = f"{quoted(label)} is too long for a label, or spans lines" if label else f"the {role} is empty"
            raise InputError(
                f"{joined.place(rows.argmax(), name)}: {fault}{others(rows.sum())}. "
                "Give every trial its label, or leave such rows out with data.keep."
            )

    def merged(label: str) -> str:
        return _whole(label).casefold()

    if case == "stop" and (alike := _alike(names, merged)):
        how = "in case" if alike[0].casefold() == alike[1].casefold() else "in how the number is written"
        places = (joined.place((used & (column.codes == names[label])).argmax(), name) for label in alike[:2])
        raise InputError(
            f"The {role}s {listed(alike)} differ only {how} ({'; '.join(places)}). Set data.case to merge "
            "if they are the same, or to keep if they are not."
        )
    if case == "merge":
        chosen = {merged(label): label for label in sorted(names, key=len)[::-1]}
        every = [chosen.get(merged(label), label) for label in every]
    if alike := _alike(dict.fromkeys(every[code] for code in in_use), without_zeros):
        joined.request.notices.append(f"{listed(alike)} look alike, but were read as different {role}s.")
    codes, distinct = pd.factorize(pd.Series([label or None for label in every], dtype="str"))
    return pd.Categorical.from_codes(codes, distinct)[column.codes]


def _alike(labels: Iterable[str], key: Callable[[str], str]) -> Sequence[str]:
    """The first group of labels that share a key, if any."""
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return next((group for group in groups.values() if len(group) > 1), [])
