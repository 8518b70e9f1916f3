"""Starting and resuming runs: the path that the command line and the Python API share."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from percept.config.draft import ConfigSource, Draft, keyword_entries
from percept.config.grid import grid_configs
from percept.config.resolved import plain
from percept.config.schema import RunConfig
from percept.config.yaml_text import Entry
from percept.errors import InputError
from percept.experiments import Experiment, experiments
from percept.report.terminal import say
from percept.runner import directory, files
from percept.runner.contract import Part, Results
from percept.runner.execute import complete, compute
from percept.runner.history import newest_run
from percept.runner.job import Job, Options, plan_job
from percept.runner.moving import relocated
from percept.runner.record import Record
from percept.runner.repeating import note_repeat, refuse_changed_inputs
from percept.runner.runtime import version_mismatch
from percept.runner.stored import Run, open_run
from percept.runner.workers import Workers


def read_draft(experiment: Experiment, source: ConfigSource, overrides: Sequence[Entry] = ()) -> Draft:
    return note_repeat(Draft.read(experiment.part("config").Config, experiment.name, source), overrides)


def _lacks_run(experiment: Experiment, draft: Draft, configs: list[RunConfig]) -> bool:
    """Fills in the newest run to build on where none is named. True if there is none."""
    if not experiment.builds_on or ("run",) in draft.grid or plain(configs[0])["run"]:
        return False
    newest = newest_run(experiment.builds_on)
    if newest:
        configs[:] = [config.model_copy(update={"run": newest.path}) for config in configs]
    return newest is None


def estimate(
    experiment: Experiment, source: ConfigSource, overrides: Sequence[Entry], options: Options
) -> dict[str, Any]:
    """Checks everything that a run would, and writes nothing."""
    draft = read_draft(experiment, source, overrides)
    configs = grid_configs(draft)
    if options.out:
        directory.check_unused(options.out)
    if _lacks_run(experiment, draft, configs):
        first = estimate(experiments()[str(experiment.builds_on)], None, (), options)
        notice = f"There is no {experiment.builds_on} run yet, so one comes first. The estimate is for that."
        return first | {"config": plain(configs[0]), "notices": [notice]}
    job = plan_job(experiment, draft, configs)
    refuse_changed_inputs(job)
    return job.estimate(options.jobs) | {"notices": job.notices}


def start(experiment: Experiment, source: ConfigSource, overrides: Sequence[Entry], options: Options) -> Run:
    draft = read_draft(experiment, source, overrides)
    configs = grid_configs(draft)
    if options.out:
        directory.check_unused(options.out)
    if _lacks_run(experiment, draft, configs):
        _tell(options, f"No complete {experiment.builds_on} run in {directory.runs_folder()}; making one first.")
        first = start(experiments()[str(experiment.builds_on)], None, (), options.into(None))
        configs = [config.model_copy(update={"run": first.path}) for config in configs]
    job = plan_job(experiment, draft, configs)
    refuse_changed_inputs(job)
    _tell(options, *job.notices)
    with _workers(job, options) as workers:
        path = directory.claim(experiment.name, options.out)
        with directory.holding(path):
            record = Record.begin(path, job, options.command)
            _tell(options, f"Writing to {directory.shown(path)}")
            return _carry_out(job, record, workers, options)


def resume(name: str | os.PathLike[str], options: Options) -> Run:
    run = open_run(name)
    if run.status == "complete":
        _tell(options, f"The run {name} is already complete.")
        return run
    with directory.holding(run.path):
        run = open_run(run.path)
        job = _plan_again(run)
        with _workers(job, options) as workers:
            record = Record(run.path, run.manifest)
            record.set_status("running")
            _tell(options, f"Resuming {directory.shown(run.path)}")
            return _carry_out(job, record, workers, options)


def _plan_again(run: Run) -> Job:
    refusal = f"Cannot resume {directory.shown(run.path)}"
    if mismatch := version_mismatch(run.manifest["versions"]):
        raise InputError(f"{refusal}: it was started with {mismatch}.")
    if files.sha256(run.file("config.yaml")) != run.manifest["config_sha256"]:
        raise InputError(f"{refusal}: its config.yaml has changed. Run that file as a new run.")
    inputs = relocated(run.manifest["inputs"], run)
    for path, digest in inputs.items():
        if not Path(path).is_file() or files.sha256(Path(path)) != digest:
            raise InputError(f"{refusal}: its input {path} has changed or is gone. Put it back, or start anew.")
    draft = read_draft(run.experiment, run.file("config.yaml"))
    draft.values["repeats"] = relocated(run.manifest["repeats"], run)
    job = plan_job(run.experiment, draft, grid_configs(draft))
    if added := job.input_hashes.keys() - inputs.keys():
        raise InputError(f"{refusal}: its inputs have changed, and now include {min(added)}.")
    return job


def _tell(options: Options, *lines: str) -> None:
    for line in () if options.quiet else lines:
        say(line)


@contextmanager
def _workers(job: Job, options: Options) -> Iterator[Workers]:
    if options.cluster is not None:
        from percept.runner.cluster import cluster_workers

        with cluster_workers(options.cluster, options.jobs) as workers:
            yield workers
    else:
        yield Workers(job.threads(options.jobs))


def _carry_out(job: Job, record: Record, workers: Workers, options: Options) -> Run:
    def from_parts() -> Results:
        runs = [_finish_part(part, record.path / "parts", options) for part in job.plans[0].parts]
        return job.experiment.part("tables").tabulate(job.plans[0], runs)

    return complete(record, from_parts if job.plans[0].parts else lambda: compute(job, record, workers, options))


def _finish_part(part: Part, folder: Path, options: Options) -> Run:
    path = folder / part.name
    if (path / "manifest.json").exists():
        return resume(path, options)
    shutil.rmtree(path, ignore_errors=True)  # Killed before its manifest was written, so it holds no work.
    settings = dict(part.settings) | ({"run": folder / part.builds_on} if part.builds_on else {})
    return start(experiments()[part.experiment], part.config, keyword_entries(settings), options.into(path))
