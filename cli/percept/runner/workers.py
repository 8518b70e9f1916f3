"""Carrying tasks from their checkpoints to their results, several at a time."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any

from percept.runner.checkpoint import Checkpoint, Progressed
from percept.runner.contract import Arrays, Task
from percept.runner.runtime import jax_settings

SECONDS_BETWEEN_CHECKPOINTS = 2.0
WORK_PER_SAVING = 30
"""A large state is saved less often, so that saving takes about a thirtieth of the time.

That saves a long `localize` with four sensors a fifth of its CPU time.
"""
SECONDS_BETWEEN_WAKINGS = 0.1
"""On Windows, Ctrl-C does not end a wait, so the main thread never waits for longer than this."""


def do_chunk(task: Task, progressed: Progressed) -> Progressed:
    """All that a thread or a remote worker runs. NumPy in and out, exactly as after a checkpoint."""
    import jax
    import numpy as np

    chunk, state = progressed
    with jax_settings():
        if chunk == 0:
            state = jax.tree.map(np.asarray, task.start())
        state = jax.tree.map(np.asarray, task.advance(state, chunk))
        if chunk + 1 == task.chunks:
            state = {name: np.asarray(array) for name, array in task.finish(state).items()}
    return Progressed(chunk + 1, state)


@dataclass(frozen=True)
class Workers:
    """Where chunks are done, and how many at once."""

    count: int
    do_chunk: Callable[[Task, Progressed], Progressed] = do_chunk

    @cached_property
    def pool(self) -> ThreadPoolExecutor:
        """First in, first out, over all the `working` blocks that are open. Its threads end with this object."""
        return ThreadPoolExecutor(self.count, thread_name_prefix="percept")


Outcome = tuple[int, Arrays | BaseException]


@contextmanager
def working(
    checkpoints: Sequence[Checkpoint], workers: Workers, advance: Callable[[int], None]
) -> Iterator[Iterator[Outcome]]:
    """Starts the tasks in order. Yields each one's index with its result or error, as they end."""
    stop = threading.Event()
    outcomes: SimpleQueue[Outcome] = SimpleQueue()

    def carry(index: int) -> None:
        if stop.is_set():
            return
        try:
            outcomes.put((index, _finish_task(checkpoints[index], workers, advance, stop)))
        except BaseException as error:
            outcomes.put((index, error))

    def next_outcome() -> Outcome:
        while True:
            with suppress(Empty):
                return outcomes.get(timeout=SECONDS_BETWEEN_WAKINGS)

    try:
        for index in range(len(checkpoints)):
            workers.pool.submit(carry, index)
        yield (next_outcome() for _ in checkpoints)
    finally:
        stop.set()


def _finish_task(
    checkpoint: Checkpoint, workers: Workers, advance: Callable[[int], None], stop: threading.Event
) -> Any:
    task, progressed = checkpoint.task, checkpoint.load()
    due = time.monotonic() + SECONDS_BETWEEN_CHECKPOINTS
    while progressed.chunks < task.chunks:
        progressed = workers.do_chunk(task, progressed)
        if stop.is_set():  # The run's lock may be gone, so nothing more is written.
            return None
        if (now := time.monotonic()) >= due or progressed.chunks == task.chunks:
            checkpoint.save(progressed)
            due = now + max(SECONDS_BETWEEN_CHECKPOINTS, WORK_PER_SAVING * (time.monotonic() - now))
        advance(1)
    return progressed.value
