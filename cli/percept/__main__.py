"""The `percept` program."""

import os
import signal
import sys


def main() -> None:
    from percept.commands.app import app

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # A scheduler's time limit is a Ctrl-C.
    try:
        app(prog_name="percept")
    except SystemExit as ending:
        # Everything is written by now. Do not wait for abandoned chunks, or for JAX to be unloaded.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(ending.code or 0))


if __name__ == "__main__":
    main()
