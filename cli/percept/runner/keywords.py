"""A Python call's arguments as a request. Data frames become files, and model objects become names."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from percept.config.draft import ConfigSource, keyword_entries
from percept.errors import InputError
from percept.runner.own_models import GivenModels
from percept.runner.planning import Request

PathLike = str | os.PathLike[str]


def as_paths(given: PathLike | Sequence[PathLike] | None) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(each) for each in given or ()]


def _with_data_section(settings: Mapping[str, object]) -> dict[str, object]:
    """`data` may be just a path."""
    given = {name: value for name, value in settings.items() if value is not None or name != "data"}
    if isinstance(given.get("data"), str | os.PathLike):
        given["data"] = {"path": given["data"]}
    elif not isinstance(given.get("data", {}), Mapping):
        kind = type(given["data"]).__name__
        raise InputError(f"`data` takes a path, a pandas data frame or a mapping of settings, but got a {kind}.")
    return given


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """As Parquet, in which a column has one name and one type."""
    if frame.columns.nlevels > 1:
        raise InputError("The data frame's columns have several levels. Give each column one name.")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = (frame.reset_index(levels) if levels else frame).rename(columns=str).infer_objects()
    if table.columns.has_duplicates:
        raise InputError(f"The data frame has two columns named {table.columns[table.columns.duplicated()][0]}.")
    columns = {name: _storable(column) for name, column in table.reset_index(drop=True).items()}
    pd.DataFrame(columns).to_parquet(path, index=False)


def _storable(column: pd.Series) -> pd.Series:
    """Numbers, text and times stay as they are. Anything else, and a column of mixed types, becomes text."""
    if isinstance(column.dtype, pd.CategoricalDtype | pd.SparseDtype):
        column = column.astype(object).infer_objects()
    if isinstance(column.dtype, pd.StringDtype) or (column.dtype.kind in "biufmM" and column.dtype.itemsize <= 8):
        return column
    return column.astype(object).map(_as_text, na_action="ignore").astype("str")


def _as_text(value: object) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


class _Converter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.frames: dict[int, Path] = {}
        self.models: dict[int, object] = {}

    def converted(self, value: object, key: str = "") -> Any:
        if isinstance(value, pd.DataFrame):
            if id(value) not in self.frames:
                number = f"-{len(self.frames) + 1}" if self.frames else ""
                self.frames[id(value)] = self.folder / f"data-frame{number}.parquet"
                write_frame(value, self.frames[id(value)])
            return self.frames[id(value)]
        if isinstance(value, Mapping):
            return {name: self.converted(inner, str(name)) for name, inner in value.items()}
        if type(value) in (list, tuple):
            return [self.converted(item, key) for item in value]  # type: ignore[attr-defined]
        if key == "models" and not isinstance(value, str | None) and not hasattr(value, "tolist"):
            self.models[id(value)] = value
            return getattr(value, "name", "")
        return value


@contextmanager
def python_request(config: ConfigSource, settings: Mapping[str, Any]) -> Iterator[Request]:
    """The files of its data frames last as long as the block."""
    if not isinstance(config, str | os.PathLike | Mapping | None):
        raise InputError(
            f"The first argument is a config, but got a {type(config).__name__}. Give data by name, as in `data=...`."
        )
    given = dict(settings)
    model_files = as_paths(given.pop("model_files", None))
    with TemporaryDirectory(prefix="percept-", ignore_cleanup_errors=True) as folder:
        converter = _Converter(Path(folder).resolve())
        source = _with_data_section(converter.converted(config)) if isinstance(config, Mapping) else config
        overrides = keyword_entries(_with_data_section(converter.converted(given)))
        models = GivenModels(model_files, list(converter.models.values()))
        try:
            yield Request(source, overrides, models, list(converter.frames.values()))
        except InputError as error:  # The temporary folder would mean nothing to the caller.
            error.args = (str(error).replace(f"{converter.folder}{os.sep}", ""),)
            raise
