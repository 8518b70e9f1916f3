"""One BLAS thread while a run lasts. Tasks fill the cores, and further threads would only spin beside them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits

# The limit is the whole process's, so of overlapping runs the last to end must lift it. threadpoolctl lets only the
# thread that set a limit lift it, so one thread does both for all of them.
_keeper = ThreadPoolExecutor(1, thread_name_prefix="percept-blas")
_limits = ExitStack()
_runs: set[object] = set()


def _begin(run: object) -> None:
    _runs.add(run)
    _limits.enter_context(threadpool_limits(1, "blas"))


def _end(run: object) -> None:
    _runs.discard(run)
    if not _runs:
        _limits.close()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    run = object()
    try:
        _keeper.submit(_begin, run).result()
        yield
    finally:
        _keeper.submit(_end, run).result()
