"""Starting and resuming runs: the path that the command line and the Python API share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from percept.catalogue import Experiment, experiments
from percept.config.draft import ConfigSource, Draft, keyword_entries
from percept.config.grid import grid_configs
from percept.config.resolved import plain
from percept.config.yaml_text import Entry
from percept.report.terminal import say_line
from percept.runner import directory, planning
from percept.runner.contract import Part, Results
from percept.runner.execute import complete, compute
from percept.runner.job import Estimate, Job, Options
from percept.runner.moving import KEPT_INPUTS, with_paths_moved
from percept.runner.newest import newest_run, note_run
from percept.runner.own_models import GivenModels, approve
from percept.runner.planning import Request, plan_again, plan_new_job
from percept.runner.record import Record
from percept.runner.resources import default_jobs
from percept.runner.stored import Run, open_run
from percept.runner.workers import Workers


def read_draft(experiment: Experiment, source: ConfigSource, overrides: list[Entry]) -> Draft:
    return planning.read_draft(experiment, Request(source, overrides))


def _checked_draft(experiment: Experiment, request: Request, options: Options) -> tuple[Draft, bool]:
    """Fills in the newest run to build on where none is named. Also says whether one has to be made first."""
    draft = planning.read_draft(experiment, request)
    if options.out:
        directory.check_unused(options.out)
    if not experiment.foundations or ("run",) in draft.grid or plain(grid_configs(draft)[0])["run"]:
        return draft, False
    if newest := newest_run(experiment.foundations):
        draft.values["run"] = newest.path
    return draft, newest is None


def estimate(experiment: Experiment, request: Request, options: Options) -> Estimate:
    """Checks everything that a run would, and writes nothing."""
    draft, lacks_run = _checked_draft(experiment, request, options)
    if not lacks_run:
        return plan_new_job(experiment, draft).estimate(options.jobs)
    first = experiment.foundations[0]
    estimated = estimate(experiments()[first], Request(), options)
    estimated["config"] = plain(grid_configs(draft)[0])
    estimated["notices"] = [f"There is no {first} run yet, so one comes first. The estimate is for that."]
    return estimated


def start(experiment: Experiment, request: Request, options: Options, *, is_part: bool = False) -> Run:
    draft, lacks_run = _checked_draft(experiment, request, options)
    if lacks_run:
        first = experiment.foundations[0]
        _tell(options, f"No {first} run in {directory.runs_folder()}; making one first.")
        draft.values["run"] = start(experiments()[first], Request(), replace(options, out=None)).path
    job = plan_new_job(experiment, draft)
    _tell(options, *job.notices)
    approve(job.own_models)
    with _workers(job, options) as workers, directory.claimed(experiment.name, options.out) as path:
        if request.frames:
            _keep_frames(request, draft, path / KEPT_INPUTS)
            job = plan_new_job(experiment, draft)
        record = Record.begin(path, job, options.command)
        if not is_part and (warning := note_run(path, record.manifest)):
            _tell(options, warning)
        _tell(options, f"Writing to {directory.shown(path)}")
        _carry_out(job, record, workers, options)
    return _tidied(path)


def resume(name: str | os.PathLike[str], options: Options, models: GivenModels) -> Run:
    run = open_run(name)
    if run.status == "complete":
        _tell(options, f"The run {directory.shown(run.path)} is already complete.")
        return run
    with directory.holding(run.path):
        run = open_run(run.path)
        job = plan_again(run, models)
        with _workers(job, options) as workers:
            record = Record(run.path, run.manifest)
            record.set_status("running")
            _tell(options, f"Resuming {directory.shown(run.path)}")
            _carry_out(job, record, workers, options)
    return _tidied(run.path)


def _keep_frames(request: Request, draft: Draft, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in request.frames:
        shutil.copyfile(file, folder / file.name)
    draft.rewrite(lambda values: with_paths_moved(values, {request.frames[0].parent: folder}))


def _tidied(path: Path) -> Run:
    shutil.rmtree(path / "checkpoints", ignore_errors=True)
    for leftover in list(path.rglob(".*.partial")):
        with suppress(OSError):
            leftover.unlink()
    return open_run(path)


def _tell(options: Options, *lines: str) -> None:
    for line in () if options.quiet else lines:
        say_line(line)


@contextmanager
def _workers(job: Job, options: Options) -> Iterator[Workers]:
    if options.cluster is not None:
        from percept.runner.cluster import cluster_workers

        with cluster_workers(options.cluster, options.jobs) as workers:
            yield workers
    else:
        yield Workers(options.jobs or default_jobs(job.task_bytes))


def _carry_out(job: Job, record: Record, workers: Workers, options: Options) -> None:
    def from_parts() -> Results:
        runs = [_finish_part(part, record.path / "parts", options) for part in job.plans[0].parts]
        return job.experiment.part("tables").tabulate(job.plans[0], runs)

    complete(record, from_parts if job.plans[0].parts else lambda: compute(job, record, workers, options))


def _finish_part(part: Part, folder: Path, options: Options) -> Run:
    path = folder / part.name
    if (path / "manifest.json").exists():
        return resume(path, options, GivenModels())
    shutil.rmtree(path, ignore_errors=True)  # Killed before its manifest was written, so it holds no work.
    settings = dict(part.settings) | ({"run": folder / part.builds_on} if part.builds_on else {})
    request = Request(part.config, keyword_entries(settings))
    return start(experiments()[part.experiment], request, replace(options, out=path), is_part=True)
