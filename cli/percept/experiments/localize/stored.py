"""A finished localisation run, opened from Python."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from percept.errors import InputError
from percept.runner.stored import Run

if TYPE_CHECKING:
    from percept.experiments.localize.curves import Curves
    from percept_models.localization.explanation import Decision


class StoredRun(Run):
    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Each agent's counts per run and bin, for measures over any range of steps."""
        from percept.experiments.localize.curves import COUNTS, Curves

        stored, width = self.arrays("counts"), self.config.reward_width
        return {
            label: Curves(stored["ends"], width, owners, *(stored[f"{name}_{number}"].astype(int) for name in COUNTS))
            for number, (label, owners) in enumerate(self.summary["owners"].items())
        }

    def decision(self, agent: str, step: int, readings: Sequence[int] | None = None, run: int = 0) -> Decision:
        """Replay one run up to a step, and lay that step's decision open.

        With `readings`, one per sensor, it is the decision that the agent would then have made on those.
        """
        import numpy as np

        from percept.experiments.localize import roster
        from percept_models.localization.explanation import explain
        from percept_models.localization.life import Life
        from percept_models.localization.trials import BLOCK, draw

        config, learners, runs = self.config, roster.learners(self.config), range(run, run + 1)
        if agent not in learners:
            raise InputError(f"This run has no learning agent {agent}; it has {', '.join(learners)}.")
        if not (1 <= step <= config.steps and 0 <= run < config.runs):
            raise InputError(f"Steps go from 1 to {config.steps:,}, and runs from 0 to {config.runs - 1}.")
        if any(value != int(value) for value in (step, *(() if readings is None else readings))):
            raise InputError("A step and its readings are whole numbers.")
        step = int(step)
        if readings is None:
            block, offset = divmod(step - 1, BLOCK)
            readings = np.asarray(draw(config.world, config.seed, runs, block).readings)[0, :, offset].tolist()
        memory: Any = Life(learners[agent], config.world, step - 1, step, config.seed, runs).run().memory
        return explain(learners[agent], config.world, memory, readings)
