"""A run that is made of other runs. Their tasks share one queue, so no core waits while a part is tabulated."""

import shutil
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from percept.catalogue import experiments
from percept.runner import directory
from percept.runner.contract import Part
from percept.runner.execute import Work, complete
from percept.runner.job import Options
from percept.runner.own_models import GivenModels
from percept.runner.planning import part_draft, plan_again, plan_new_job
from percept.runner.record import Record
from percept.runner.stored import Run, open_run
from percept.runner.workers import Workers


def _begin(part: Part, folder: Path, workers: Workers, options: Options, held: ExitStack) -> Work:
    path = folder / part.name
    if (path / "manifest.json").exists():
        held.enter_context(directory.holding(path))
        run = open_run(path)
        job, record = plan_again(run, GivenModels()), Record(path, run.manifest)
        record.set_status("running")
    else:
        shutil.rmtree(path, ignore_errors=True)  # Killed before its manifest was written, so it holds no work.
        if part.builds_on:
            part = replace(part, settings={**part.settings, "run": folder / part.builds_on})
        job = plan_new_job(experiments()[part.experiment], part_draft(part))
        held.enter_context(directory.claimed(part.experiment, path))
        record = Record.begin(path, job, options.command)
        options.tell(*job.notices)
    return Work(job, record, workers, held, label=part.name)


def finish_parts(whole: Run, parts: Sequence[Part], workers: Workers, options: Options) -> list[Run]:
    """A part's tasks join the queue as soon as the part that it builds on is complete."""
    folder, finished = whole.path / "parts", whole.parts
    waiting = [part for part in parts if part.name not in finished]
    under_way: deque[tuple[Work, ExitStack]] = deque()
    with ExitStack() as everything:
        while waiting or under_way:
            for part in [part for part in waiting if not part.builds_on or part.builds_on in finished]:
                waiting.remove(part)
                held = everything.enter_context(ExitStack())
                under_way.append((_begin(part, folder, workers, options, held), held))
            work, held = under_way.popleft()
            with held:
                complete(work.record, work.results, replace(options, painter=None), within=whole.path)
            finished[work.label] = open_run(work.record.path)
    return [finished[part.name] for part in parts]
