"""Doing chunks on a Dask cluster. States travel with them, so workers need no shared disk."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib.metadata import version
from typing import Any

from percept.errors import InputError, RunError
from percept.report.terminal import say
from percept.runner.checkpoint import Progressed
from percept.runner.contract import Task
from percept.runner.resources import usable_cores
from percept.runner.runtime import MUST_MATCH, version_mismatch, versions
from percept.runner.workers import Workers, do_chunk

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30
"""At the start, and again whenever the last worker has gone."""
SECONDS_BETWEEN_COUNTS = 0.5


def _checked_chunk(client_versions: dict[str, str], task: Task, progressed: Progressed) -> Progressed:
    """Checks again on every chunk, for a worker that joins after the run has started."""
    if mismatch := version_mismatch(client_versions):
        raise RunError(f"A worker refused its task, because the run uses {mismatch}.")
    return do_chunk(task, progressed)


def _refuse_other_versions(client: Any) -> None:
    installed = {package: client.run(version, package, on_error="return") for package in MUST_MATCH}
    for worker in installed["percept"]:
        theirs = {package: found.get(worker) for package, found in installed.items()}
        named = {package: found if isinstance(found, str) else "missing" for package, found in theirs.items()}
        if mismatch := version_mismatch(named):
            raise InputError(f"The worker {worker} has {mismatch}. Install the same versions on every worker.")


class _Chunks:
    """Sends chunks to a cluster, and gives them up when it has long had no worker."""

    def __init__(self, client: Any, address: str) -> None:
        self.client, self.address = client, address
        self.under_way: set[Any] = set()
        self.deserted, self.closed = threading.Event(), threading.Event()

    def do_chunk(self, task: Task, progressed: Progressed) -> Progressed:
        # A partial hides the arguments from Dask, which would search and rebuild them.
        future = self.client.submit(partial(_checked_chunk, versions(), task, progressed), pure=False)
        self.under_way.add(future)
        try:
            return future.result()
        except CancelledError:
            if self.deserted.is_set():
                raise ConnectionError(f"the cluster at {self.address} has no workers left") from None
            raise ConnectionError(f"lost the scheduler at {self.address}") from None
        finally:
            self.under_way.discard(future)

    def watch(self) -> None:
        """Dask itself would wait for a new worker forever."""
        deadline = None
        while not self.closed.wait(SECONDS_BETWEEN_COUNTS):
            with suppress(Exception):  # The chunks themselves report a lost scheduler.
                if not self.under_way or self.client.nthreads():
                    deadline = None
                elif deadline is None:
                    deadline = time.monotonic() + SECONDS_FOR_A_WORKER
                    say(f"The cluster has no workers left. Waiting {SECONDS_FOR_A_WORKER} seconds for one to join.")
                elif time.monotonic() >= deadline:
                    self.deserted.set()
                    self.client.cancel(list(self.under_way))


def _await_a_worker(client: Any, address: str) -> None:
    """Polls, because Dask's own wait does not notice Ctrl-C on Windows."""
    deadline = time.monotonic() + SECONDS_FOR_A_WORKER
    while not client.nthreads():
        if time.monotonic() >= deadline:
            raise InputError(f"The scheduler at {address} has no workers. Start some first.")
        time.sleep(SECONDS_BETWEEN_COUNTS)


@contextmanager
def cluster_workers(address: Any, jobs: int | None) -> Iterator[Workers]:
    """`address` may also be a Dask cluster object, which brings its own TLS keys."""
    try:
        import dask
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError('--cluster needs Dask. In percept\'s checkout: pip install ".[cluster]"') from None

    with ExitStack() as stack:
        # Dask logs a traceback for each lost connection, which the run's own error explains.
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        scheduler = address
        if address == "local":
            # Dask always opens HTTP ports, on which it would serve its logs to the machine's other users.
            for role in ("scheduler", "worker"):
                stack.enter_context(dask.config.set({f"distributed.{role}.http.routes": []}))
            local = LocalCluster(
                n_workers=jobs or usable_cores(),
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,  # Throwaway TLS keys: other users of this machine cannot send it code.
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
                memory_limit=None,
                silence_logs=logging.CRITICAL,
            )
            scheduler = stack.enter_context(local)
        try:
            client = stack.enter_context(Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False))
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
        name = getattr(address, "scheduler_address", address)
        _await_a_worker(client, name)
        _refuse_other_versions(client)
        chunks = _Chunks(client, name)
        stack.callback(chunks.closed.set)
        threading.Thread(target=chunks.watch, name="percept-cluster", daemon=True).start()
        # With a second task for each thread, one computes while the other's state travels.
        yield Workers(jobs or 2 * sum(client.nthreads().values()), chunks.do_chunk)
