"""Reading a run directory. A file that has changed since the run wrote it is refused by name."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar
from zipfile import BadZipFile

import yaml
from pydantic import TypeAdapter, ValidationError

from percept.catalogue import Experiment, experiments
from percept.config.messages import explain, key_in_words
from percept.errors import InputError, PerceptError
from percept.report.content import Report, Uncertainty
from percept.report.paths import PathHider
from percept.runner import files
from percept.runner.directory import FORMAT, resume_command, runs_folder, shown
from percept.runner.lock import is_locked
from percept.runner.manifest import Manifest, Status, read_manifest

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from percept.report.figures import Drawing

Stored = TypeVar("Stored")

_adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Outline:
    """What every summary holds."""

    finding: str
    headline: dict[str, int | float | None]
    uncertainty: dict[str, Uncertainty] = field(default_factory=dict)
    synthetic: bool = False


class Run(os.PathLike[str]):
    """A run directory. Nothing is read until it is asked for."""

    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest
        self._verified: set[str] = set()

    @classmethod
    def load(cls, name: str | os.PathLike[str], kind: str) -> Self:
        """`load_run`, typed as this class."""
        run = load_run(name, kind)
        return cls(run.path, run.manifest)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<{self.kind} run, {self.status}, at {self.path}>"

    @property
    def kind(self) -> str:
        """The name of its experiment."""
        return self.manifest["experiment"]

    @property
    def experiment(self) -> Experiment:
        return experiments()[self.kind]

    @property
    def format(self) -> int:
        return self.manifest["format"]

    @property
    def status(self) -> Status:
        was_killed = self.manifest["status"] == "running" and not is_locked(self.path)
        return "interrupted" if was_killed else self.manifest["status"]

    @property
    def is_grid(self) -> bool:
        return bool(self.manifest["grid"])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """`config.yaml` as plain values."""
        with self._reading("config.yaml") as path:
            return self.migrated("settings", dict(yaml.safe_load(path.read_bytes())))

    @cached_property
    def config(self) -> Any:
        """The experiment's validated config. A grid has one for each of its `points`."""
        if self.is_grid:
            raise InputError(f"{self.path} is a grid: each of its `points` has a config, and it has `settings`.")
        schema = self.experiment.part("config").Config
        try:
            return schema.model_validate(self.settings)
        except ValidationError as error:
            raise self.damaged(f"in config.yaml, {explain(error, schema, self.settings, {}).rstrip('.')}") from error

    @cached_property
    def summary(self) -> dict[str, Any]:
        """`summary.json` as plain values."""
        with self._reading("summary.json") as path:
            stored = json.loads(path.read_bytes())
            _adapter(Outline).validate_python(stored)
            return stored if self.is_grid else self.migrated("summary", stored)

    def summary_as(self, kind: type[Stored]) -> Stored:
        """The summary as the dataclass that its experiment stored."""
        with self._reading("summary.json"):
            return _adapter(kind).validate_python(self.summary)  # type: ignore[arg-type]

    @cached_property
    def outline(self) -> Outline:
        return self.summary_as(Outline)

    @property
    def finding(self) -> str:
        """The result in a sentence or two."""
        return self.outline.finding

    @property
    def headline(self) -> dict[str, float | None]:
        """A few named numbers, the main one first."""
        return self.outline.headline

    @property
    def tables(self) -> list[str]:
        return list(self.manifest.get("tables", ()))

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise InputError(f"{self.path} has no table {name}; it has {', '.join(self.tables) or 'none'}.")
        with self._reading(f"tables/{name}.csv") as path:
            stored = files.read_table(path, self.manifest["tables"][name]["text_columns"])
            return stored if self.is_grid else self.migrated("table", stored, name)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        with self._reading(f"{name}.npz") as path:
            return files.read_arrays(path)

    def migrated(self, what: Literal["settings", "summary", "table"], stored: Stored, *name: str) -> Stored:
        """Brought up to date by the function `what` of the experiment's `format1.py`, where there is one."""
        if self.format == FORMAT or not self.experiment.has("format1"):
            return stored
        upgrade = getattr(self.experiment.part("format1"), what, None)
        return upgrade(*name, stored, self) if upgrade else stored

    @property
    def points(self) -> list[Run]:
        """A grid's finished points."""
        return list(self._inner_runs("points").values())

    @property
    def parts(self) -> dict[str, Run]:
        """The finished runs inside a run that is made of others."""
        return self._inner_runs("parts")

    def _inner_runs(self, folder: str) -> dict[str, Run]:
        runs = (open_run(file.parent) for file in sorted(self.path.glob(f"{folder}/*/manifest.json")))
        return {run.path.name: run for run in runs if run.status == "complete"}

    def file(self, name: str) -> Path:
        """The path of one of its files, which is as the run wrote it."""
        if not (self.path / name).is_file():
            raise self.damaged(f"it has no {name}")
        if name in self._hashes and name not in self._verified:
            if files.sha256(self.path / name) != self._hashes[name]:
                raise self.damaged(f"{name} has changed since the run wrote it")
            self._verified.add(name)
        return self.path / name

    @property
    def _hashes(self) -> dict[str, str]:
        return {"config.yaml": self.manifest["config_sha256"]} | self.manifest.get("files", {})

    def verify(self) -> None:
        """Checks the config, the summary, and every table and array."""
        for name in self._hashes:
            self.file(name)
        if self.format != FORMAT:  # It has no hashes of its results, so they are read.
            self.summary_as(Outline)
            for name in self.tables:
                self.table(name)

    def damaged(self, cause: str) -> InputError:
        return InputError(f"The run {shown(self.path)} is damaged: {cause}. Restore the file, or make the run again.")

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        """Format 1 has no hashes, so there a changed file may first show itself as an error in reading."""
        try:
            yield self.file(name)
        except PerceptError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError, EOFError, BadZipFile) as error:
            raise self.damaged(f"{name} is not as percept writes it") from error

    @cached_property
    def without_paths(self) -> PathHider:
        """Reports are passed around, so they name files without their folders."""
        folders = list({str(Path(file).parent) for file in self.manifest["inputs"]})
        return PathHider([self.settings, folders, self.manifest["path"], str(self.path)])

    def describe(self) -> Report:
        """What its report says."""
        if not self.is_grid:
            return self.without_paths.report(self._own_report())
        from percept.report import grid

        schema, table = self.experiment.part("config").Config, self.table("grid")
        keys = {key: key_in_words(key, schema) for key in self.manifest["grid"]}
        named = table.assign(**{key: table[key].map(self.without_paths.within) for key in keys})
        return self.without_paths.report(grid.describe(self.kind, named, keys, self.summary_as(grid.GridSummary)))

    def _own_report(self) -> Report:
        try:
            return self.experiment.part("report").describe(self)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            if self.format == FORMAT or isinstance(error, PerceptError):
                raise
            raise self.damaged(f"its tables or summary.json are not as percept wrote them ({error!r})") from error

    @property
    def figures(self) -> list[str]:
        """The names that `figure` takes."""
        return [figure.name for figure in self.describe().figures]

    def figure(self, name: str) -> Drawing:
        """A figure of the report as a new Matplotlib figure to edit. Saved as PDF or SVG, it keeps text as text."""
        from percept.report.figures import draw

        report = self.describe()
        figures = {figure.name: figure for figure in report.figures}
        if name not in figures:
            raise InputError(f"The run has no figure {name}; it has {', '.join(figures) or 'none'}.")
        if isinstance(of_a_part := figures[name].draw, Path):
            return open_run(of_a_part.parents[1]).figure(of_a_part.stem)
        return draw(figures[name], report.stamp)

    def _repr_html_(self) -> str | None:
        """What a notebook shows."""
        from percept.report.page import notebook_html

        if self.status != "complete":
            return None
        report = self.describe()
        saved = {figure.name: self.path / "figures" / f"{figure.name}.png" for figure in report.figures}
        images = [
            path.read_bytes() if path.is_file() else self.figure(name).image("png") for name, path in saved.items()
        ]
        return notebook_html(report, self.without_paths.within(self.finding), images)


def run_class(experiment: Experiment) -> type[Run]:
    return experiment.part("stored").StoredRun if experiment.has("stored") else Run


def as_run(path: Path, manifest: Manifest) -> Run:
    return (Run if manifest["grid"] else run_class(experiments()[manifest["experiment"]]))(path, manifest)


def open_run(name: str | os.PathLike[str]) -> Run:
    """A run in any state, by its path or by its name in the runs folder."""
    path = Path(name).expanduser()
    if not path.exists() and (runs_folder() / path.name).exists() and path.parent in (Path(), Path.cwd()):
        path = runs_folder() / path.name
    if not (path / "manifest.json").is_file():
        cause = "it has no manifest.json" if path.exists() else "there is no such directory"
        raise InputError(f"{os.fspath(name)} is not a run: {cause}.")
    return as_run(path.resolve(), read_manifest(path))


def load_run(name: str | os.PathLike[str], *kinds: str) -> Run:
    """A complete run. With `kinds`, one to build on: a single run of such an experiment, with every file checked."""
    run = open_run(name)
    named = shown(run.path)
    if kinds and run.kind not in kinds:
        raise InputError(f"{named} is a {run.kind} run, but a {' or '.join(kinds)} run is needed.")
    if kinds and run.is_grid:
        raise InputError(f"{named} is a grid of runs. Name one of its points, in {shown(run.path / 'points')}.")
    if run.status != "complete":
        remedy = "Wait for it." if run.status == "running" else f"Finish it with: {resume_command(run.path)}"
        raise InputError(f"The run {named} is not complete ({run.status}). {remedy}")
    if kinds:
        run.verify()
    return run
