"""What the benchmarks share. Call `pin_to_one_core` before importing JAX, which sizes its pools at start."""

import os
import time


def pin_to_one_core():
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def side_by_side(contenders, rounds=3):
    """CPU seconds per call of each function: the best of several interleaved rounds, after a warm-up."""
    for contender in contenders.values():
        contender()
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, contender in contenders.items():
            start = time.process_time()
            contender()
            best[name] = min(best[name], time.process_time() - start)
    return best
