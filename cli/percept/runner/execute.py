"""Carrying out a job in its directory, from wherever its checkpoints stand."""

import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from threadpoolctl import threadpool_limits

from percept.errors import InputError, PerceptError, RunError
from percept.report.grid import GridSummary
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


class _OneBlasThread:
    """Tasks fill the cores, and BLAS's threads would only spin beside them.

    The limit is the whole process's, so of runs in several threads, the last to end lifts it.
    """

    def __init__(self) -> None:
        self.lock, self.runs, self.limits = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self.lock:
            self.limits.enter_context(threadpool_limits(1, "blas"))
            self.runs += 1

    def __exit__(self, *ending: object) -> None:
        with self.lock:
            self.runs -= 1
            if not self.runs:
                self.limits.close()


_one_blas_thread = _OneBlasThread()


@contextmanager
def timed(record: Record, phase: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    record.add_time(phase, time.monotonic() - start)


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, PerceptError) else f"{type(error).__name__}: {error}"


def complete(record: Record, compute: Callable[[], Results]) -> None:
    """Stores what `compute` returns and draws the report. Whatever goes wrong, the run can be resumed."""
    resume = resume_command(record.path)
    resume_commands.append(resume)
    try:
        with _one_blas_thread, jax_settings():
            results = compute()
        with timed(record, "tables"):
            record.store(results)
        with timed(record, "figures"):
            write_report(record.run)
        if record.manifest["grid"] and (failed := record.run.summary_as(GridSummary).failed):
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


def compute(job: Job, record: Record, workers: Workers, options: Options) -> Results:
    if job.grid:
        return _compute_grid(job, record, workers, options)
    with timed(record, "tasks"):
        [(_, outcome)] = _point_outcomes(job, [0], record, workers, options)
    if isinstance(outcome, BaseException):
        raise outcome
    with timed(record, "tables"):
        return job.experiment.part("tables").tabulate(job.plans[0], outcome)


def _compute_grid(job: Job, record: Record, workers: Workers, options: Options) -> Results:
    finished = {int(run.path.name) - 1: run for run in record.run.points}
    pending = [index for index in range(len(job.plans)) if index not in finished]
    errors = {}
    with timed(record, "tasks"), closing(_point_outcomes(job, pending, record, workers, options)) as outcomes:
        for index, outcome in outcomes:
            try:
                if isinstance(outcome, BaseException):
                    raise outcome
                results = job.experiment.part("tables").tabulate(job.plans[index], outcome)
                point = record.begin_point(job, index)
                point.store(results)
                point.set_status("complete")
                finished[index] = point.run
            except OSError:  # A full disk or a lost scheduler would fail every other point too.
                raise
            except Exception as error:
                errors[index] = cause_of(error)
    with timed(record, "tables"):
        return join_points(job, finished, errors, record.manifest.get("data", ""))


def _point_outcomes(
    job: Job, pending: list[int], record: Record, workers: Workers, options: Options
) -> Generator[tuple[int, list[Arrays] | BaseException], None, None]:
    """Runs the tasks of all pending points in one pool. Yields each point's results, or its first error."""
    places = [(point, number) for point in pending for number in range(len(job.plans[point].tasks))]
    checkpoints = [
        Checkpoint(record.path / "checkpoints" / f"{point}-{number}.npz", job.plans[point].tasks[number])
        for point, number in places
    ]
    total = sum(checkpoint.task.chunks for checkpoint in checkpoints)
    done = sum(checkpoint.chunks_done() for checkpoint in checkpoints)
    gathered: dict[int, dict[int, Arrays]] = {point: {} for point in pending}
    with (
        progress(job.experiment.name, total, done, options.quiet) as advance,
        working(checkpoints, workers, advance) as outcomes,
    ):
        # Imports here overlap the tasks; afterwards they would leave all other cores idle.
        job.experiment.part("tables")
        import_drawing_libraries()
        yield from ((point, []) for point in pending if not job.plans[point].tasks)
        for index, outcome in outcomes:
            point, number = places[index]
            if point not in gathered:
                continue
            if isinstance(outcome, BaseException):
                del gathered[point]
                yield point, outcome
                if not job.grid:
                    return
                continue
            gathered[point][number] = outcome
            if len(gathered[point]) == len(job.plans[point].tasks):
                yield point, [result for _, result in sorted(gathered.pop(point).items())]
