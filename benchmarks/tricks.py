"""What each of the program's own tricks for speed gains on a whole command: python -m benchmarks.tricks [SECTION...]

Each line compares the command as it is with the command after one trick has been switched off.
"""

import uuid

from benchmarks.processes import measure, run_sections, settings

ROUNDS = 3
SWITCHES = {
    "the collector's threshold": "import gc; gc.set_threshold = lambda *thresholds: None",
    "one BLAS thread from the start": "import os; os.environ['OPENBLAS_NUM_THREADS'] = str(os.cpu_count())",
    "ending without unloading": "import os, sys; os._exit = sys.exit",
    "the cache of kernels": "import os; os.environ['JAX_ENABLE_COMPILATION_CACHE'] = 'false'",
}


def compare(words, switches, rounds=ROUNDS):
    def run(switch):
        program = f"{switch}\nfrom percept.__main__ import main; main()"
        return measure("-c", program, *words, "--out", uuid.uuid4().hex)

    run("")  # Fills the cache.
    times = [{name: run(switch) for name, switch in ({"": ""} | switches).items()} for _ in range(rounds)]
    wall, cpu = (
        {name: min(getattr(each[name], kind) for each in times) for name in times[0]} for kind in ("wall", "cpu")
    )
    print(f"percept {words[0]}: {wall['']:.2f} s, {cpu['']:.2f} CPU s")
    for name in switches:
        print(
            f"  without {name}: {wall[name] / wall[''] - 1:+.0%} time, {cpu[name] / cpu[''] - 1:+.0%} CPU", flush=True
        )


def program():
    for command in ("stream", "localize"):
        compare([command], SWITCHES)


def checkpoints():
    """With four sensors, a learner's tables take hundreds of megabytes."""
    sensors = ", ".join(f"{{name: s{number}, variance: {number + 3}}}" for number in range(4))
    words = ["localize", *settings(f"sensors=[{sensors}]", "agents=[mos]", "runs=1", "steps=2e7")]
    always = "from percept.runner import workers; workers.WORK_PER_SAVING = 0"
    compare(words, {"saving a large state less often": always}, rounds=1)


if __name__ == "__main__":
    run_sections(program, checkpoints)
