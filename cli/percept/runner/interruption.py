"""Ctrl-C, Ctrl-Break and SIGTERM for the `percept` program."""

import os
import signal
import sys
import threading

SECONDS_TO_UNWIND = 1.0

resume_commands: list[str] = []
"""One for each run that is under way, the outermost first."""


def _end_now() -> None:
    restore_cursor = "\x1b[?25h\n" if sys.stderr.isatty() else ""
    remedy = f" Resume with: {resume_commands[0]}" if resume_commands else ""
    try:
        print(f"{restore_cursor}Interrupted.{remedy}", file=sys.stderr, flush=True)
    finally:
        os._exit(130)


def _interrupt(number: int, frame: object) -> None:
    # A library may swallow the exception. A run is safe to kill at any moment, so the process then ends anyway.
    threading.Timer(SECONDS_TO_UNWIND, _end_now).start()
    raise KeyboardInterrupt


def _discarded(details: "sys.UnraisableHookArgs") -> None:
    """Python only prints an exception raised inside a garbage collector's callback, and JAX has one."""
    if details.exc_type is KeyboardInterrupt:
        _end_now()
    sys.__unraisablehook__(details)


def end_promptly_on_signals() -> None:
    sys.unraisablehook = _discarded
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)
    if sys.platform == "win32":
        signal.signal(signal.SIGBREAK, _interrupt)
