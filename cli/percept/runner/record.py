"""Writing a run directory: its config and manifest first, its results last."""

from __future__ import annotations

from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from percept.config.resolved import to_yaml
from percept.runner import files, runtime
from percept.runner.contract import Results
from percept.runner.directory import FORMAT
from percept.runner.job import Job


class Record:
    def __init__(self, path: Path, manifest: dict[str, Any]) -> None:
        self.path, self.manifest = path, manifest

    @classmethod
    def begin(cls, path: Path, job: Job, command: str) -> Record:
        config = job.plans[0].config
        manifest = {
            "format": FORMAT,
            "status": "running",
            "experiment": job.experiment.name,
            "grid": [".".join(key) for key in job.grid],
            "command": command,
            "seed": job.settings.get("seed"),
            "repeats": config.repeats and str(config.repeats),
            "started": datetime.now(UTC).isoformat(timespec="microseconds"),
            "versions": runtime.versions(),
            "device": runtime.device(),
            "inputs": job.input_hashes,
            "timings": {},
        }
        return cls._create(path, manifest, job.settings)

    @classmethod
    def _create(cls, path: Path, manifest: dict[str, Any], settings: dict[str, Any]) -> Record:
        files.write_text(path / "config.yaml", to_yaml(settings))
        record = cls(path, manifest | {"path": str(path), "config_sha256": files.sha256(path / "config.yaml")})
        record.set_status("running")
        return record

    def point_path(self, index: int) -> Path:
        return self.path / "points" / f"{index + 1:04d}"

    def begin_point(self, job: Job, index: int) -> Record:
        plan = job.plans[index]
        inputs = {str(path): job.input_hashes[str(path)] for path in plan.files}
        own = {"grid": [], "seed": plan.config.seed, "inputs": inputs, "timings": {}}
        return self._create(self.point_path(index), self.manifest | own, job.point_settings[index])

    def store(self, results: Results) -> None:
        self.manifest["tables"] = {
            name: {"text_columns": files.write_table(self.path / "tables" / f"{name}.csv", table)}
            for name, table in results.tables.items()
        }
        for name, arrays in results.arrays.items():
            files.write_arrays(self.path / f"{name}.npz", arrays)
        summary = {
            "experiment": self.manifest["experiment"],
            "finding": results.finding,
            "headline": dict(results.headline),
        }
        if results.uncertainty:
            summary["uncertainty"] = {name: asdict(each) for name, each in results.uncertainty.items()}
        further: Any = results.summary
        files.write_text(
            self.path / "summary.json",
            files.to_json(summary | (further if isinstance(further, dict) else asdict(further))),
        )

    def add_time(self, phase: str, seconds: float) -> None:
        timings = self.manifest["timings"]
        timings[phase] = round(timings.get(phase, 0) + seconds, 3)

    def set_status(self, status: str, error: str | None = None) -> None:
        self.manifest |= {"status": status, "error": error}
        files.write_text(self.path / "manifest.json", files.to_json(self.manifest))
