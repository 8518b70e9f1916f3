"""Reading a run directory."""

from __future__ import annotations

import json
import os
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from percept.errors import InputError
from percept.experiments import Experiment, experiments
from percept.runner import files
from percept.runner.directory import FORMAT, is_locked, resume_command, runs_folder

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

Summary = TypeVar("Summary")


class Run(os.PathLike[str]):
    """A run directory. Nothing is read until it is asked for."""

    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.manifest = path, manifest

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"<{self.manifest['experiment']} run, {self.status}, at {self.path}>"

    @property
    def experiment(self) -> Experiment:
        return experiments()[self.manifest["experiment"]]

    @property
    def status(self) -> str:
        """complete, running, interrupted or failed."""
        was_killed = self.manifest["status"] == "running" and not is_locked(self.path)
        return "interrupted" if was_killed else self.manifest["status"]

    @property
    def is_grid(self) -> bool:
        return bool(self.manifest["grid"])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """`config.yaml` as plain values."""
        import yaml

        return self.migrated("settings", yaml.safe_load(self.file("config.yaml").read_bytes()))

    @cached_property
    def config(self) -> Any:
        """The experiment's validated config. A grid has one for each of its `points`."""
        if self.is_grid:
            raise InputError(f"{self.path} is a grid: each of its `points` has a config, and it has `settings`.")
        return self.experiment.part("config").Config.model_validate(self.settings)

    @cached_property
    def summary(self) -> dict[str, Any]:
        try:
            stored = json.loads(self.file("summary.json").read_bytes())
        except ValueError:
            raise InputError(f"The run {self.path} is damaged: summary.json is not JSON.") from None
        return stored if self.is_grid else self.migrated("summary", stored)

    def summary_as(self, kind: type[Summary]) -> Summary:
        """The summary as the dataclass that its experiment stored."""
        from pydantic import TypeAdapter

        return TypeAdapter(kind).validate_python(self.summary)

    def migrated(self, what: str, *stored: Any) -> Any:
        """The last of `stored`, after any function `what(*stored, run)` in the experiment's `format1.py`."""
        module = f"{self.experiment.package}.format1"
        upgrade = self.manifest["format"] == 1 and find_spec(module) and getattr(import_module(module), what, None)
        return upgrade(*stored, self) if upgrade else stored[-1]

    @property
    def tables(self) -> list[str]:
        return list(self.manifest.get("tables", ()))

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.tables:
            raise InputError(f"{self.path} has no table {name}; it has {', '.join(self.tables) or 'none'}.")
        text_columns = self.manifest["tables"][name]["text_columns"]
        stored = files.read_table(self.file(f"tables/{name}.csv"), text_columns)
        return stored if self.is_grid else self.migrated("table", name, stored)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return files.read_arrays(self.file(f"{name}.npz"))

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
        if not (self.path / name).is_file():
            raise InputError(f"The run {self.path} is damaged: it has no {name}.")
        return self.path / name


def _read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((path / "manifest.json").read_bytes())
    except (OSError, ValueError):
        manifest = None
    match manifest:
        case {"format": int(version)} if version > FORMAT:
            raise InputError(
                f"The run {path} has format {version}, newer than the format {FORMAT} "
                "that this percept reads. Upgrade percept."
            )
        case {"format": int(), "experiment": str(name), "status": str(), "started": str(), "grid": list()}:
            if name not in experiments():
                raise InputError(f"The run {path} is of an experiment that this percept lacks: {name}.")
            return dict(manifest)
    raise InputError(f"The run {path} is damaged: its manifest.json cannot be read.")


def open_run(name: str | os.PathLike[str]) -> Run:
    """A run in any state, by its path or by its name in the runs folder."""
    path = Path(name).expanduser()
    if not path.exists() and (runs_folder() / path.name).exists() and path.parent in (Path(), Path.cwd()):
        path = runs_folder() / path.name
    if not (path / "manifest.json").is_file():
        cause = "it has no manifest.json" if path.exists() else "there is no such directory"
        raise InputError(f"{name} is not a run: {cause}.")
    manifest = _read_manifest(path)
    experiment = experiments()[manifest["experiment"]]
    has_own_class = not manifest["grid"] and find_spec(f"{experiment.package}.stored")
    return (experiment.part("stored").StoredRun if has_own_class else Run)(path.resolve(), manifest)


def load_run(name: str | os.PathLike[str], experiment: str | None = None) -> Any:
    """A complete run. With `experiment`, a single run of that kind."""
    run = open_run(name)
    if experiment and run.experiment.name != experiment:
        raise InputError(f"{name} is a {run.experiment.name} run, but a {experiment} run is needed.")
    if experiment and run.is_grid:
        raise InputError(f"{name} is a grid of runs. Name one of its points, in {run.path / 'points'}.")
    if run.status != "complete":
        remedy = "Wait for it." if run.status == "running" else f"Finish it with: {resume_command(run.path)}"
        raise InputError(f"The run {name} is not complete ({run.status}). {remedy}")
    return run
