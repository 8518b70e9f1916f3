"""What `manifest.json` holds. Users read it as a dictionary, so it is one, with its keys and types declared."""

import json
from functools import cache
from pathlib import Path
from typing import Literal, NotRequired

from pydantic import TypeAdapter, with_config
from typing_extensions import TypedDict

from percept.catalogue import experiments
from percept.errors import InputError
from percept.runner.directory import FORMAT

Status = Literal["complete", "running", "interrupted", "failed"]


class TableRecord(TypedDict):
    text_columns: list[str]


class ModelRecord(TypedDict):
    file: str | None
    """None for a model that was given as an object."""
    sha256: str


@with_config(extra="allow")
class Manifest(TypedDict):
    format: int
    status: Status
    experiment: str
    grid: list[str]
    command: str
    path: str
    """Where the run was made."""
    seed: int | None
    repeats: str | None
    started: str
    versions: dict[str, str]
    device: dict[str, str | int]
    inputs: dict[str, str]
    """SHA-256 by path."""
    timings: dict[str, float]
    config_sha256: str
    error: NotRequired[str | None]
    tables: NotRequired[dict[str, TableRecord]]
    data: NotRequired[str]
    """The name of the data, with no folders. This and the rest are absent from format 1."""
    models: NotRequired[dict[str, ModelRecord]]
    files: NotRequired[dict[str, str]]
    """SHA-256 of the summary and of each table and array file, by its path in the run."""


@cache
def _adapter() -> TypeAdapter[Manifest]:
    return TypeAdapter(Manifest)


def read_manifest(run: Path) -> Manifest:
    damaged = InputError(f"The run {run} is damaged: its manifest.json cannot be read.")
    try:
        values = json.loads((run / "manifest.json").read_bytes())
    except (OSError, ValueError, RecursionError):
        raise damaged from None
    match values:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(
                f"The run {run} has format {version}, newer than the format {FORMAT} "
                "that this percept reads. Upgrade percept."
            )
    try:
        manifest = _adapter().validate_python(values)
    except ValueError:
        raise damaged from None
    if manifest["experiment"] not in experiments():
        raise InputError(f"The run {run} is of an experiment that this percept lacks: {manifest['experiment']}.")
    return manifest
