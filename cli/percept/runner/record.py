"""Writing a run directory: its config and manifest first, its results last."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, is_dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from percept.config.resolved import flatten, to_yaml
from percept.data.wording import file_name
from percept.report.content import listed
from percept.runner import files, runtime
from percept.runner.contract import Results
from percept.runner.directory import FORMAT
from percept.runner.job import Job
from percept.runner.manifest import Manifest, ModelRecord, Status, TableRecord
from percept.runner.stored import Run, as_run, open_run


def _data_names(points: Sequence[Mapping[str, Any]]) -> list[str]:
    """The data's file or folder in each point's settings, or else in those of the run that it builds on."""
    names = [file_name(Path(path).name) for settings in points if (path := flatten(settings).get("data.path"))]
    for base in dict.fromkeys(settings["run"] for settings in points if settings.get("run") and not names):
        names += _data_names([open_run(base).settings])
    return list(dict.fromkeys(names))


class Record:
    def __init__(self, path: Path, manifest: Manifest) -> None:
        self.path, self.manifest = path, manifest

    @classmethod
    def begin(cls, path: Path, job: Job, command: str) -> Record:
        config = job.plans[0].config
        manifest = Manifest(
            format=FORMAT,
            status="running",
            experiment=job.experiment.name,
            grid=[".".join(key) for key in job.grid],
            command=command,
            path=str(path),
            seed=job.settings.get("seed"),
            repeats=str(config.repeats) if config.repeats else None,
            started=datetime.now(UTC).isoformat(timespec="microseconds"),
            versions=runtime.versions(),
            device=runtime.device(),
            data=listed(_data_names(job.point_settings)),
            inputs=job.input_hashes,
            models={
                model.name: ModelRecord(file=str(model.file) if model.source else None, sha256=model.sha256)
                for model in job.own_models
            },
            timings={},
            config_sha256=_write_config(path, job.settings),
        )
        record = cls(path, manifest)
        record.set_status("running")
        return record

    def begin_point(self, job: Job, index: int) -> Record:
        plan, path = job.plans[index], self.path / "points" / f"{index + 1:04d}"
        manifest = deepcopy(self.manifest)
        manifest["grid"], manifest["timings"] = [], {}
        manifest["path"], manifest["seed"] = str(path), plan.config.seed
        manifest["data"] = listed(_data_names([job.point_settings[index]]))
        manifest["inputs"] = {str(file): job.input_hashes[str(file)] for file in plan.files}
        manifest["config_sha256"] = _write_config(path, job.point_settings[index])
        return Record(path, manifest)

    @property
    def run(self) -> Run:
        """As it stands, whatever manifest.json says so far."""
        return as_run(self.path, self.manifest)

    def store(self, results: Results) -> None:
        self.manifest["tables"] = {
            name: TableRecord(text_columns=files.write_table(self.path / "tables" / f"{name}.csv", table))
            for name, table in results.tables.items()
        }
        for name, arrays in results.arrays.items():
            files.write_arrays(self.path / f"{name}.npz", arrays)
        summary: dict[str, object] = {
            "experiment": self.manifest["experiment"],
            "finding": results.finding,
            "headline": dict(results.headline),
        }
        if results.uncertainty:
            summary["uncertainty"] = {name: asdict(each) for name, each in results.uncertainty.items()}
        if is_dataclass(results.summary) and not isinstance(results.summary, type):
            summary |= asdict(results.summary)
        elif isinstance(results.summary, Mapping):
            summary |= results.summary
        files.write_text(self.path / "summary.json", files.to_json(summary))
        written = [*(f"tables/{name}.csv" for name in results.tables), *(f"{name}.npz" for name in results.arrays)]
        self.manifest["files"] = {name: files.sha256(self.path / name) for name in ["summary.json", *written]}

    def add_time(self, phase: str, seconds: float) -> None:
        timings = self.manifest["timings"]
        timings[phase] = round(timings.get(phase, 0) + seconds, 3)

    def set_status(self, status: Status, error: str | None = None) -> None:
        self.manifest["status"], self.manifest["error"] = status, error
        files.write_text(self.path / "manifest.json", files.to_json(self.manifest))


def _write_config(run: Path, settings: Mapping[str, object]) -> str:
    """Returns the file's hash."""
    files.write_text(run / "config.yaml", to_yaml(settings))
    return files.sha256(run / "config.yaml")
