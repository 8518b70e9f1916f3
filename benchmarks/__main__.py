"""The speed goals in one run: python -m benchmarks [TRIALS.csv]

Each benchmark gets its own process, because JAX sizes its thread pools when it starts.
"""

import subprocess
import sys

for words in (["sctrnn", *sys.argv[1:]], ["localize"], ["stream"], ["commands", "cores", "tiny"]):
    print(f"\n== {words[0]} ==", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{words[0]}", *words[1:]], check=True)
