"""Starting and resuming runs: the path that the command line and the Python API share."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from percept.catalogue import Experiment, experiments
from percept.config.draft import Draft
from percept.config.grid import grid_configs
from percept.config.resolved import plain
from percept.runner import directory
from percept.runner.contract import Results
from percept.runner.execute import Work, complete
from percept.runner.job import Estimate, Job, Options
from percept.runner.moving import KEPT_INPUTS, with_paths_moved
from percept.runner.newest import newest_run, note_run
from percept.runner.own_models import GivenModels, approve
from percept.runner.parts import finish_parts
from percept.runner.planning import Request, plan_again, plan_new_job, read_draft
from percept.runner.record import Record
from percept.runner.resources import default_jobs
from percept.runner.stored import Run, open_run
from percept.runner.workers import Workers


def _checked_draft(experiment: Experiment, request: Request, options: Options) -> tuple[Draft, bool]:
    """Fills in the newest run to build on where none is named. Also says whether one has to be made first."""
    draft = read_draft(experiment, request)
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


def start(experiment: Experiment, request: Request, options: Options) -> Run:
    draft, lacks_run = _checked_draft(experiment, request, options)
    if lacks_run:
        first = experiment.foundations[0]
        options.tell(f"No {first} run in {directory.runs_folder()}; making one first.")
        draft.values["run"] = start(experiments()[first], Request(), replace(options, out=None, painter=None)).path
    job = plan_new_job(experiment, draft)
    options.tell(*job.notices)
    approve(job.own_models)
    with _workers(job, options) as workers, directory.claimed(experiment.name, options.out) as path:
        if request.frames:
            _keep_frames(request, draft, path / KEPT_INPUTS)
            job = plan_new_job(experiment, draft)
        record = Record.begin(path, job, options.command)
        if warning := note_run(path, record.manifest):
            options.tell(warning)
        options.tell(f"Writing to {directory.shown(path)}")
        _carry_out(job, record, workers, options)
    return open_run(path)


def resume(name: str | os.PathLike[str], options: Options, models: GivenModels) -> Run:
    run = open_run(name)
    if run.status == "complete":
        options.tell(f"The run {directory.shown(run.path)} is already complete.")
        return run
    with directory.holding(run.path):
        run = open_run(run.path)
        job = plan_again(run, models)
        with _workers(job, options) as workers:
            record = Record(run.path, run.manifest)
            record.set_status("running")
            options.tell(f"Resuming {directory.shown(run.path)}")
            _carry_out(job, record, workers, options)
    return open_run(run.path)


def _keep_frames(request: Request, draft: Draft, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for file in request.frames:
        shutil.copyfile(file, folder / file.name)
    draft.rewrite(lambda values: with_paths_moved(values, {request.frames[0].parent: folder}))


@contextmanager
def _workers(job: Job, options: Options) -> Iterator[Workers]:
    if options.cluster is not None:
        from percept.runner.cluster import cluster_workers

        with cluster_workers(options.cluster, options.jobs) as workers:
            yield workers
    else:
        yield Workers(options.jobs or default_jobs(job.task_bytes))


def _carry_out(job: Job, record: Record, workers: Workers, options: Options) -> None:
    def from_parts(options: Options) -> Results:
        runs = finish_parts(record.run, job.plans[0].parts, workers, options)
        return job.experiment.part("tables").tabulate(job.plans[0], runs)

    def from_tasks(options: Options) -> Results:
        with ExitStack() as held:
            return Work(job, record, workers, held, job.experiment.name).results(options)

    complete(record, from_parts if job.plans[0].parts else from_tasks, options)
