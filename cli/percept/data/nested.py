"""JSON and MATLAB files, which hold a tree of named values with a table somewhere in it."""

import json
import math
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from itertools import islice

import numpy as np
import pandas as pd

from percept.data import limits
from percept.data.delimited import decoded
from percept.data.header import Request, Source, find_header, source_from
from percept.data.wording import listed, quoted
from percept.errors import InputError

_REMEDY = "Save the trials as CSV."
_FROM_MATLAB = "In MATLAB, save vectors with save(..., '-v7'), or export a table with writetable."
_COMPRESSED = 15


def read_json(content: bytes, name: str, request: Request) -> Iterator[Source]:
    limits.check(f"bytes in {name}", len(content), limits.NESTED_BYTES, _REMEDY)
    limits.check(f"values in {name}", sum(map(content.count, (b",", b"{", b"["))), limits.SLOW_VALUES, _REMEDY)
    text = decoded(content, name, request)
    try:
        if name.lower().removesuffix(".gz").endswith(".json"):
            tree = json.loads(text)
        else:
            lines = (json.loads(line) for line in text.split("\n") if line.strip())
            tree = [record for line in lines for record in (line if isinstance(line, list) else [line])]
        yield _table(name, _flattened(tree, name), request)
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not JSON ({error}). If each line is, give it the extension .jsonl.") from None


def read_matlab(content: bytes, name: str, request: Request) -> Iterator[Source]:
    from scipy.io import loadmat, whosmat

    try:
        request.budget.unpack(name, _unpacked_size(content, name) - len(content))
        for variable, shape, _ in whosmat(BytesIO(content)):
            limits.check(f"values in {quoted(variable)} of {name}", math.prod(shape), limits.VALUES)
        variables = loadmat(BytesIO(content), simplify_cells=True)
        leaves = _flattened({key: value for key, value in variables.items() if key[:2] != "__"}, name)
    except InputError:
        raise
    except Exception as error:  # SciPy raises errors of many kinds at a damaged file, and at one of version 7.3.
        cause = "it is of version 7.3" if isinstance(error, NotImplementedError) else error
        raise InputError(f"{name} cannot be read as a MATLAB file ({cause}). {_FROM_MATLAB}") from None
    if any(type(leaf).__name__ == "MatlabOpaque" for leaf in leaves.values()):
        unread = f"{name} holds a table, string or categorical array, which only MATLAB can read. {_FROM_MATLAB}"
        if request.matches(key.rpartition(".")[2] for key in leaves) < len(request.wanted):
            raise InputError(unread)
    yield _table(name, leaves, request)


def _unpacked_size(content: bytes, name: str) -> int:
    """After a header of 128 bytes, each variable is a tag with its kind and size, and then its bytes."""
    order = {b"IM": "<", b"MI": ">"}.get(content[126:128])
    size, at = len(content), 128
    while order and at + 8 <= len(content) and size <= limits.NESTED_BYTES:
        kind, length = struct.unpack_from(f"{order}II", content, at)
        if not length:
            break
        if kind == _COMPRESSED:
            size += (
                len(zlib.decompressobj().decompress(content[at + 8 : at + 8 + length], limits.NESTED_BYTES)) - length
            )
        at += 8 + length
    limits.check(f"bytes in {name} once unpacked", size, limits.NESTED_BYTES, _REMEDY)
    return size


def _flattened(tree: object, name: str) -> dict[str, np.ndarray]:
    leaves = list(islice(_leaves(tree, "", name), limits.COLUMNS + 1))
    limits.check(f"columns in {name}", len(leaves), limits.COLUMNS, _REMEDY)
    return dict(leaves)


def _leaves(tree: object, path: str, name: str) -> Iterator[tuple[str, np.ndarray]]:
    """Each single value, vector and matrix, by its dotted path. A list of records gives a vector per field."""
    prefix = f"{path}." if path else ""
    if isinstance(tree, dict) and tree and all(map(str.isdigit, tree)):  # as pandas writes a column
        tree = list(tree.values())
    if isinstance(tree, dict):
        for key, branch in tree.items():
            yield from _leaves(branch, prefix + key, name)
    elif isinstance(tree, list) and any(isinstance(item, dict) for item in tree):
        keys = dict.fromkeys(key for item in tree if isinstance(item, dict) for key in item)
        limits.Budget().spend(name, len(tree), len(keys))
        for key in keys:
            field = [item.get(key) if isinstance(item, dict) else None for item in tree]
            yield prefix + key, _vector(field)
            if any(isinstance(value, dict) for value in field):
                yield from _leaves(field, prefix + key, name)
    elif isinstance(tree, list):
        is_matrix = tree and all(isinstance(row, list) and len(row) == len(tree[0]) > 1 for row in tree)
        yield path, np.array(list(map(_vector, tree))) if is_matrix else _vector(tree)
    elif (array := np.asanyarray(tree)).dtype == object and array.ndim:
        yield path, _vector(list(array.flat)).reshape(array.shape)
    else:
        yield path, array


def _vector(values: list[object]) -> np.ndarray:
    """Whatever is no single value becomes text, so that an empty cell is `[]`."""
    return np.array([v if v is None or isinstance(v, str | int | float) else str(v) for v in values], object)


def _table(name: str, leaves: dict[str, np.ndarray], request: Request) -> Source:
    leaves = {path: leaf for path, leaf in leaves.items() if leaf.dtype.kind in "biufUO"}
    endings = Counter(path.rpartition(".")[2] for path in leaves)

    def short(path: str) -> str:
        ending = path.rpartition(".")[2]
        return ending if endings[ending] == 1 and not request.matches([path]) else path

    named = {short(path): leaf for path, leaf in leaves.items()}
    columns = {key: leaf for key, leaf in named.items() if leaf.ndim < 2}
    matrices = {key: leaf for key, leaf in named.items() if leaf.ndim == 2}
    if request.settings.sheet or not request.settings.header or (matrices and not request.matches(columns)):
        return _matrix(name, matrices, request)
    lengths = {key: len(leaf) for key, leaf in columns.items() if leaf.ndim and request.matches([key])}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{quoted(key)} has {length:,}" for key, length in lengths.items())
        raise InputError(f"The vectors in {name} should have one value per trial, but {sizes}.")
    rows = max(lengths.values() or [leaf.size for leaf in columns.values()], default=0)
    columns = {key: leaf for key, leaf in columns.items() if leaf.shape == (rows,) or leaf.ndim == 0}
    request.budget.spend(name, rows, len(columns))
    body = pd.DataFrame({key: np.broadcast_to(leaf, rows) for key, leaf in columns.items()})
    return source_from(name, list(columns), body, request)


def _matrix(name: str, matrices: dict[str, np.ndarray], request: Request) -> Source:
    chosen = request.settings.sheet or list(matrices)
    if not matrices:
        raise InputError(f"{name} holds no matrix, so neither data.header nor data.sheet applies to it.")
    if len(chosen) > 1 or chosen[0] not in matrices:
        raise InputError(f"Set data.sheet to the one matrix of {name} that has a row per trial: {listed(matrices)}.")
    request.budget.spend(name, *matrices[chosen[0]].shape)
    grid = pd.DataFrame(matrices[chosen[0]])
    names, start = find_header(name, grid, request)
    return source_from(name, names, grid.iloc[start:], request)
