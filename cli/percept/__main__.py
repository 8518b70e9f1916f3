"""The `percept` program."""

import errno
import gc
import io
import os
import sys
from contextlib import suppress
from typing import Any, NoReturn, TextIO

from percept.runner.interruption import end_promptly_on_signals


class _Redirected(io.FileIO):
    """Discards what is written after the reader of a pipe has left, as `head` does."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL.
                raise
            return len(data)


def _dependable(stream: TextIO | None) -> TextIO:
    """A standard stream that takes any text. A file or a pipe gets UTF-8, so that a saved config can be read."""
    if stream is None:  # It was closed before the program started.
        return io.TextIOWrapper(io.FileIO(os.devnull, "w"), encoding="utf-8", errors="replace")
    if stream.isatty():
        stream.reconfigure(errors="replace")  # type: ignore[attr-defined]
        return stream
    file = io.BufferedWriter(_Redirected(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(file, encoding="utf-8", errors="replace", line_buffering=True)


def _end(status: int) -> NoReturn:
    """Waits neither for abandoned chunks nor for JAX to be unloaded, which adds over 10% to a default command."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):  # A line that could not be written has been reported already.
            stream.flush()
    os._exit(status)


def main() -> None:
    end_promptly_on_signals()
    # A run uses one BLAS thread, so do not start the others. That saves `stream` 8% of its CPU time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and drawing make many long-lived objects, which the collector would otherwise keep visiting.
    # That saves `stream` over 10% of its CPU time.
    gc.set_threshold(1_000_000)
    sys.stdout, sys.stderr = _dependable(sys.stdout), _dependable(sys.stderr)
    try:
        from percept.commands.app import app

        app(prog_name="percept")
    except SystemExit as ending:
        _end(int(ending.code or 0))
    except KeyboardInterrupt:
        _end(130)
    except OSError as error:  # Help or the version was sent to a full disk. Commands explain their own failures.
        print(f"Error: {error}", file=sys.stderr)
        _end(1)


if __name__ == "__main__":
    main()
