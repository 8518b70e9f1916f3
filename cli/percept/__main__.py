"""The `percept` program."""

import gc
import os
import sys

from percept.runner.interruption import end_promptly_on_signals


def main() -> None:
    end_promptly_on_signals()
    # A run uses one BLAS thread, so do not start the others.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and drawing make many long-lived objects, which the collector would otherwise keep visiting.
    gc.set_threshold(200_000)
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        from percept.commands.app import app

        app(prog_name="percept")
    except (SystemExit, KeyboardInterrupt) as ending:
        # Everything is written by now. Do not wait for abandoned chunks, or for JAX to be unloaded.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(int(ending.code or 0) if isinstance(ending, SystemExit) else 130)


if __name__ == "__main__":
    main()
