"""The speed goals in one run: python -m benchmarks

PERCEPT_REFERENCE_DATA names the folder of real data. Each benchmark gets its own process, because JAX sizes its thread
pools when it starts.
"""

import os
import subprocess
import sys
from pathlib import Path

data = Path(os.environ["PERCEPT_REFERENCE_DATA"])
trials, phases = data / "tsfasman2022" / "trials.csv", data / "streaming" / "rankin2015_phases.csv"
for name, *words in (
    ["sctrnn", trials],
    ["observers", trials],
    ["localize_command"],
    ["stream"],
    ["stream_rivals", phases],
    ["commands", "sweep", "cores"],
):
    print(f"\n== {name} ==", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *words], check=True)
