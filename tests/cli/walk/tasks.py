from dataclasses import dataclass

import numpy as np

from percept.errors import InputError
from percept.runner.contract import Plan


@dataclass(frozen=True)
class Walk:
    seed: int
    walker: int
    drift: float
    chunks: int

    def start(self):
        return {"position": np.zeros(()), "furthest": np.zeros(())}

    def advance(self, state, chunk):
        step = np.random.default_rng([self.seed, self.walker, chunk]).normal(self.drift)
        position = state["position"] + step
        return {"position": position, "furthest": np.maximum(state["furthest"], position)}

    def finish(self, state):
        return state


def plan(config):
    if config.drift > 100:
        raise InputError("Nobody walks that fast.")
    tasks = [Walk(config.seed, walker, config.drift, config.steps) for walker in range(config.walkers)]
    return Plan(config, tasks, None, task_bytes=16, files=[config.data.path] if config.data.path else [])
