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
    gaits: tuple

    def start(self):
        return {"position": np.zeros(()), "furthest": np.zeros(())}

    def advance(self, state, chunk):
        step = np.random.default_rng([self.seed, self.walker, chunk]).normal(self.drift)
        for gait in self.gaits:
            with gait.blamed():
                step = gait.load().stride(step)
        position = state["position"] + step
        return {"position": position, "furthest": np.maximum(state["furthest"], position)}

    def finish(self, state):
        return state


def plan(config):
    if config.drift > 100:
        raise InputError("Nobody walks that fast.")
    tasks = [
        Walk(config.seed, walker, config.drift, config.steps, config.own_models) for walker in range(config.walkers)
    ]
    files, unused = (
        [config.data.path] if config.data.path else [],
        {} if config.shoes else {"laces": "nobody has shoes"},
    )
    return Plan(config, tasks, None, task_bytes=16, files=files, unused=unused)
