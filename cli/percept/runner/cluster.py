"""Doing chunks on a Dask cluster. States travel with them, so workers need no shared disk."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from typing import Any

from percept.errors import InputError, RunError
from percept.runner.checkpoint import Progressed
from percept.runner.contract import Task
from percept.runner.runtime import MUST_MATCH, version_mismatch, versions, visible_cores
from percept.runner.workers import Workers, do_chunk

SECONDS_TO_CONNECT = 5
SECONDS_FOR_A_WORKER = 30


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


@contextmanager
def cluster_workers(address: Any, jobs: int | None) -> Iterator[Workers]:
    """`address` may also be a Dask cluster object, which brings its own TLS keys."""
    try:
        from distributed import Client, LocalCluster
    except ImportError:
        raise InputError("--cluster needs Dask. In percept's checkout: pip install '.[cluster]'") from None

    with ExitStack() as stack:
        # Dask logs a traceback for each lost connection, which the run's own error explains.
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL)
        scheduler = address
        if address == "local":
            local = LocalCluster(
                n_workers=jobs or visible_cores(),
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
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError(f"The scheduler at {address} has no workers. Start some first.") from None
        _refuse_other_versions(client)

        def remote_chunk(task: Task, progressed: Progressed) -> Progressed:
            try:
                # A partial hides the arguments from Dask, which would search and rebuild them.
                return client.submit(partial(_checked_chunk, versions(), task, progressed), pure=False).result()
            except CancelledError:
                raise ConnectionError(f"lost the scheduler at {address}") from None

        # With a second task for each thread, one computes while the other's state travels.
        yield Workers(jobs or 2 * sum(client.nthreads().values()), remote_chunk)
