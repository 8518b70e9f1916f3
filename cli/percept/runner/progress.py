"""Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console

from percept.report.terminal import one_line, say_line

SECONDS_BETWEEN_LINES = 2.0


class PlainLines:
    """At most one line for each tenth of the work."""

    def __init__(self, label: str, total: int, done: int) -> None:
        self.label, self.total, self.done, self.done_at_start = label, total, done, done
        self.started = self.last_line = time.monotonic()
        self.last_tenth = 10 * done // total
        self.lock = threading.Lock()

    def advance(self, chunks: int) -> None:
        with self.lock:
            self.done += chunks
            now, tenth = time.monotonic(), 10 * self.done // self.total
            if tenth > self.last_tenth and (now - self.last_line >= SECONDS_BETWEEN_LINES or tenth == 10):
                self.last_line, self.last_tenth = now, tenth
                left = (now - self.started) * (self.total - self.done) / (self.done - self.done_at_start)
                ending = f", about {left:.0f} s remaining" if tenth < 10 else ""
                say_line(f"{self.label}: {100 * self.done // self.total}%{ending}")


@contextmanager
def progress(label: str, total: int, done: int, quiet: bool) -> Iterator[Callable[[int], None]]:
    """Yields the function that any thread calls with the number of chunks that it has done."""
    console = Console(stderr=True)
    if quiet or done >= total:
        yield lambda chunks: None
    elif not console.is_terminal:
        yield PlainLines(label, total, done).advance
    else:
        from rich import progress as bars

        columns = (
            bars.TextColumn("{task.description}", markup=False),
            bars.BarColumn(),
            bars.TaskProgressColumn(),
            bars.TimeRemainingColumn(),
            "remaining",
        )
        with bars.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bar:
            row = bar.add_task(one_line(label), total=total, completed=done)
            yield lambda chunks: bar.advance(row, chunks)
