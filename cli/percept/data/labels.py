"""Labels: as typed, apart from padding."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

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


def read_labels(joined: Joined, role: str, used: np.ndarray) -> pd.Categorical:
    """The labels of the used rows. Those of several columns are joined with a slash."""
    parts = [_column(joined, role, name, used) for name in joined.request.labels[role]]
    if not parts:
        joined.request.notices.append(f"data.columns.{role} is empty, so all rows count as one {role}.")
        return pd.Categorical.from_codes(np.zeros(used.sum(), np.int8), [ONLY_LABEL])
    codes, names = parts[0]
    for more_codes, more_names in parts[1:]:
        codes, pairs = pd.factorize(codes.astype(np.int64) * len(more_names) + more_codes)
        _check_count(role, len(pairs))
        names = [f"{names[pair // len(more_names)]}/{more_names[pair % len(more_names)]}" for pair in pairs]
        if twice := _alike(names, str):
            raise InputError(f"Two {role}s would both be called {quoted(twice[0])}. Take / out of the labels.")
    return pd.Categorical.from_codes(codes, names)


def _check_count(role: str, count: int) -> None:
    limits.check(f"{role}s", count, limits.CELLS, f"Check data.columns.{role}.")


def _column(joined: Joined, role: str, name: str, used: np.ndarray) -> tuple[np.ndarray, list[str]]:
    text = joined.text(name)
    text = text if used.all() else text.filter(used)
    _check_count(role, len(text[: 2 * limits.CELLS].unique()))  # early, if it is the wrong column
    codes, spellings = _encode(text)
    _check_count(role, len(spellings))
    names = [tidy(label) for label in spellings.to_pylist()]
    for code, label in enumerate(names):
        if not label or "\n" in label or len(label) > limits.LABEL_LENGTH:
            rows = np.flatnonzero(used)[codes == code]
            fault = f"{quoted(label)} is too long for a label, or spans lines" if label else f"the {role} is empty"
            raise InputError(
                f"{joined.place(rows[0])}, column {quoted(name)}: {fault}{others(len(rows))}. "
                "Give every trial its label, or leave such rows out with data.keep."
            )
    case = joined.request.settings.case
    if case == "merge":
        first = {label.casefold(): label for label in reversed(names)}
        names = [first[label.casefold()] for label in names]
    elif case == "stop" and (alike := _alike(dict.fromkeys(names), str.casefold)):
        row = np.flatnonzero(used)[(codes == names.index(alike[1])).argmax()]
        raise InputError(
            f"The {role}s {listed(alike)} differ only in case ({joined.place(row)}). Set data.case to merge "
            "if they are the same, or to keep if they are not."
        )
    if alike := _alike(dict.fromkeys(names), _without_zeros):
        joined.request.notices.append(f"{listed(alike)} look alike, but were read as different {role}s.")
    renumbered, distinct = pd.factorize(np.array(names, object))
    return codes if len(distinct) == len(names) else renumbered[codes], list(distinct)


def _encode(text: pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """A number for each row's label, and the labels. In long runs, only the first row of each is looked up."""
    if sum(len(run.values) for run in pc.run_end_encode(text[:1000]).chunks) > 100:
        encoded = text.dictionary_encode().combine_chunks()
        return encoded.indices.to_numpy(), encoded.dictionary
    runs = pc.run_end_encode(text).chunks
    lengths = np.concatenate([np.diff(run.run_ends.to_numpy(), prepend=0) for run in runs])
    encoded = pa.chunked_array([run.values for run in runs]).dictionary_encode().combine_chunks()
    return np.repeat(encoded.indices.to_numpy(), lengths), encoded.dictionary


def _without_zeros(label: str) -> str:
    """A spreadsheet saves 007 as 7, and pandas may save it as 7.0."""
    return re.sub(r"(?<![\d.])0+(?=\d)|\.0+$|\s", "", label)


def _alike(labels: Iterable[str], key: Callable[[str], str]) -> Sequence[str]:
    """The first group of labels that share a key, if any."""
    groups = defaultdict(list)
    for label in labels:
        groups[key(label)].append(label)
    return next((group for group in groups.values() if len(group) > 1), [])
