"""Carrying out a job in its directory, from wherever its checkpoints stand."""

import shutil
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from percept.errors import InputError, PerceptError, RunError
from percept.report.grid import GridSummary
from percept.runner.blas import one_blas_thread
from percept.runner.checkpoint import Checkpoint
from percept.runner.contract import Arrays, Results
from percept.runner.directory import resume_command
from percept.runner.drawing import import_drawing_libraries, write_report
from percept.runner.grid_results import join_points
from percept.runner.interruption import resume_commands
from percept.runner.job import Job, Options
from percept.runner.progress import progress
from percept.runner.record import Record
from percept.runner.runtime import jax_settings
from percept.runner.workers import Workers, working


@contextmanager
def timed(record: Record, phase: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    record.add_time(phase, time.monotonic() - start)


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, PerceptError) else f"{type(error).__name__}: {error}"


def complete(
    record: Record, compute: Callable[[Options], Results], options: Options, within: Path | None = None
) -> None:
    """Stores what `compute` returns and draws the report.

    Whatever goes wrong, the run can be resumed; a part is resumed through the run that it is `within`.
    """
    resume = resume_command(within or record.path)
    resume_commands.append(resume)
    try:
        with one_blas_thread(), jax_settings():
            results = compute(options)
        with timed(record, "tables"):
            record.store(results)
        with timed(record, "figures"):
            write_report(record.run, options.painter)
        if isinstance(results.summary, GridSummary) and (failed := results.summary.failed):
            listed = "".join(f"\n  point {failure.point}: {failure.error}" for failure in failed[:10])
            raise RunError(f"{results.finding} These failed:{listed}\nRetry them with: {resume}")
        record.set_status("complete")
    except KeyboardInterrupt:
        with suppress(OSError):
            record.set_status("interrupted")
        raise KeyboardInterrupt(f"Interrupted. Resume with: {resume}") from None
    except Exception as error:
        with suppress(OSError):  # On a full disk the run stays "running" with no lock, which reads as interrupted.
            record.set_status("failed", cause_of(error))
        if isinstance(error, RunError | InputError):
            raise
        raise RunError(f"The run failed: {cause_of(error)}\nFinished work is kept. Resume with: {resume}") from error
    finally:
        resume_commands.remove(resume)
    shutil.rmtree(record.path / "checkpoints", ignore_errors=True)
    for leftover in list(record.path.rglob(".*.partial")):
        leftover.unlink(missing_ok=True)


class Work:
    """A job's remaining tasks, for all its points. They start at once, and stop when `held` is closed."""

    def __init__(self, job: Job, record: Record, workers: Workers, held: ExitStack, label: str) -> None:
        self.job, self.record, self.label = job, record, label
        self.finished = {int(run.path.name) - 1: run for run in record.run.points}
        self.pending = [point for point in range(len(job.plans)) if point not in self.finished]
        self.places = [(point, number) for point in self.pending for number in range(len(job.plans[point].tasks))]
        checkpoints = [
            Checkpoint(record.path / "checkpoints" / f"{point}-{number}.npz", job.plans[point].tasks[number])
            for point, number in self.places
        ]
        self.progress = _Tally(checkpoints)
        self.outcomes = held.enter_context(working(checkpoints, workers, self.progress.advance))

    def results(self, options: Options) -> Results:
        """Waits for the tasks, and tabulates them."""
        if self.job.grid:
            return self._grid_results(options)
        with timed(self.record, "tasks"):
            [(_, outcome)] = self._point_outcomes(options)
        with timed(self.record, "tables"):
            return self._tabulate(0, outcome)

    def _tabulate(self, point: int, outcome: list[Arrays] | BaseException) -> Results:
        if isinstance(outcome, BaseException):
            raise outcome
        return self.job.experiment.part("tables").tabulate(self.job.plans[point], outcome)

    def _grid_results(self, options: Options) -> Results:
        errors = {}
        with timed(self.record, "tasks"), closing(self._point_outcomes(options)) as outcomes:
            for index, outcome in outcomes:
                try:
                    results = self._tabulate(index, outcome)
                    point = self.record.begin_point(self.job, index)
                    point.store(results)
                    point.set_status("complete")
                    self.finished[index] = point.run
                except OSError:  # A full disk or a lost scheduler would fail every other point too.
                    raise
                except Exception as error:
                    errors[index] = cause_of(error)
        with timed(self.record, "tables"):
            return join_points(self.job, self.finished, errors, self.record.manifest.get("data", ""))

    def _point_outcomes(self, options: Options) -> Generator[tuple[int, list[Arrays] | BaseException], None, None]:
        """Yields each point's results, or its first error."""
        plans = self.job.plans
        gathered: dict[int, dict[int, Arrays]] = {point: {} for point in self.pending}
        with self.progress.shown(self.label, options.quiet):
            # Imports here overlap the tasks; afterwards they would leave all other cores idle.
            self.job.experiment.part("tables")
            import_drawing_libraries()
            yield from ((point, []) for point in self.pending if not plans[point].tasks)
            for index, outcome in self.outcomes:
                point, number = self.places[index]
                if point not in gathered:
                    continue
                if isinstance(outcome, BaseException):
                    del gathered[point]
                    yield point, outcome
                    if not self.job.grid:
                        return
                    continue
                gathered[point][number] = outcome
                if len(gathered[point]) == len(plans[point].tasks):
                    yield point, [result for _, result in sorted(gathered.pop(point).items())]


class _Tally:
    """Counts chunks from the start, since a part's progress is shown only once the parts before it are done."""

    def __init__(self, checkpoints: Sequence[Checkpoint]) -> None:
        self.total = sum(checkpoint.task.chunks for checkpoint in checkpoints)
        self.done = sum(checkpoint.chunks_done() for checkpoint in checkpoints)
        self.lock = threading.Lock()
        self.show: Callable[[int], None] = lambda chunks: None

    def advance(self, chunks: int) -> None:
        with self.lock:
            self.done += chunks
            self.show(chunks)

    @contextmanager
    def shown(self, label: str, quiet: bool) -> Iterator[None]:
        with ExitStack() as stack:
            with self.lock:
                self.show = stack.enter_context(progress(label, self.total, self.done, quiet))
            yield
