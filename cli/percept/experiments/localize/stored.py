"""A finished localisation run, opened from Python."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING

from percept.errors import InputError
from percept.runner.runtime import jax_settings
from percept.runner.stored import Run

if TYPE_CHECKING:
    from percept_models.localization.agents import Agent
    from percept_models.localization.curves import Curves
    from percept_models.localization.explanation import Decision
    from percept_models.localization.memory import Memory
    from percept_models.localization.probe import Floats


class StoredRun(Run):
    @cached_property
    def curves(self) -> dict[str, Curves]:
        """Each agent's counts per run and bin, for measures over any range of steps."""
        from percept.paradigms.localization.results import stored_curves

        return stored_curves(self)

    def decision(self, agent: str, step: int, readings: Sequence[int] | None = None, run: int = 0) -> Decision:
        """Replay one run up to a step, and lay that step's decision open.

        With `readings`, one per sensor, it is the decision that the agent would then have made on those.
        """
        from percept_models.localization.explanation import explain
        from percept_models.localization.trials import BLOCK, draw

        config, learner = self.config, self._learner(agent)
        step, run = _whole("`step`", step, 1, config.steps), _whole("`run`", run, 0, config.runs - 1)
        with jax_settings():
            if readings is None:
                block, offset = divmod(step - 1, BLOCK)
                readings = draw(config.world, config.seed, range(run, run + 1), block).readings[0, :, offset].tolist()
            seen = self._checked(readings)
            return explain(learner, config.world, self._memory(learner, step - 1, run), seen)

    def policy(self, agent: str, age: int, run: int = 0) -> Floats:
        """The chance of each answer to each combination of readings, after `age` steps of one run.

        It has an axis for each sensor's reading, and last one for the answer. The run is replayed up to that age.
        """
        from percept_models.localization.learning import Learner

        config, learner = self.config, self._learner(agent)
        age, run = _whole("`age`", age, 0, config.steps), _whole("`run`", run, 0, config.runs - 1)
        with jax_settings():
            return Learner(learner, config.world).policy(self._memory(learner, age, run)).chances[0].copy()

    def _learner(self, label: str) -> Agent:
        learners = self.config.learners
        if label not in learners:
            raise InputError(f"This run has no learning agent {label}; it has {', '.join(learners) or 'none'}.")
        return learners[label]

    def _memory(self, agent: Agent, age: int, run: int) -> Memory:
        from percept_models.localization.life import Life

        memory = Life(agent, self.config.world, age, age + 1, self.config.seed, range(run, run + 1)).run().memory
        assert memory
        return memory

    def _checked(self, readings: Sequence[int]) -> list[int]:
        names = [sensor.name for sensor in self.config.sensors]
        try:
            paired = list(zip(names, readings, strict=True))
        except (TypeError, ValueError):
            raise InputError(f"`readings` needs one reading from each sensor, in order: {', '.join(names)}.") from None
        for name, reading in paired:
            if reading is None or reading != reading:
                raise InputError(
                    f"The reading of {name} is missing. The agent has never lived a trial without one of its senses, "
                    "so it has no decision for that."
                )
        return [_whole(f"The reading of {name}", reading, 0, self.config.positions - 1) for name, reading in paired]


def _whole(what: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Real) or not low <= float(value) <= high or float(value) % 1:
        raise InputError(f"{what} should be a whole number from {low} to {high:,} (got {value!r}).")
    return int(float(value))
