"""The settings of `percept localize`."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from percept.config.schema import Count, Distinct, Many, RunConfig
from percept.experiments.localize import probing, roster, sizes
from percept.experiments.localize.sections import AgentEntry, Alpha, Bound, ProbeSettings, Rho, SensorSettings, Variant
from percept_models.localization.agents import Agent
from percept_models.localization.world import Sensor, World


def _paper_sensors() -> list[SensorSettings]:
    return [SensorSettings(name="visual", variance=3), SensorSettings(name="auditory", variance=5)]


class Config(RunConfig):
    steps: Count = Field(150_000, le=10**9, title="Length of life (steps)")
    """Decisions in each run."""
    runs: Count = Field(20, le=10_000, title="Runs")
    """Independent lives of each agent. All agents of a run meet the same targets and readings."""
    positions: Count = Field(30, ge=2, le=1000, title="Length of the line (positions)")
    """Places where the target can be. They are also the readings and the answers."""
    reward_width: Count = Field(4, le=1000, title="Width of the reward (positions)")
    """An answer earns `max(0, 1 - error / reward_width)`."""
    sensors: Many[SensorSettings] = Field(default_factory=_paper_sensors, min_length=1)
    """In order: the earliest wins a tie between sources."""
    agents: Distinct[AgentEntry] | None = None
    """`mos`, `lus`, and rivals named after what they see: a sensor, `visual+auditory`, or `joint`.

    An item can also be a variant, such as `{agent: mos, alpha: 0.25}`. The observer always runs.
    `null`: MOS, LUS, a rival on each sensor, and the joint rival.
    """
    bound: Bound = Field("student", title="Confidence bound")
    """The confidence intervals: `student`, `chebyshev` or `bernstein`, or the paper's numbers 1, 2 and 3."""
    alpha: Alpha = Field(0.1, title="Significance level, alpha")
    """One minus the intervals' confidence. Larger values make the generalisation test harder."""
    power_set: bool = False
    """Whether MOS and LUS use every proper subset of the sensors as a source, rather than each sensor."""
    rivals: Literal["ucb1", "upper"] = "ucb1"
    """What rivals play: UCB1, or the highest upper end under `bound` and `alpha`."""
    rho: Rho = Field(0.2, title="Exploration of UCB1, rho")
    """UCB1's exploration coefficient."""
    probe: ProbeSettings = Field(default_factory=ProbeSettings)
    """By default MOS and LUS are probed, wherever the world allows it."""
    smoothing: Count = Field(500, le=10**9, title="Smoothing (steps)")
    """Steps in the trailing moving average of the figures and the crossover."""
    bins: Count = Field(3000, le=100_000)
    """The most rows that a curve has in the tables. Each row covers one bin of steps."""
    shares: Distinct[Annotated[float, Field(gt=0, le=1)]] = Field([0.6, 0.75, 0.8, 0.85, 0.9], max_length=20)
    """Shares of the observer's summed reward, for the table of steps needed to reach them."""
    memory_gb: float = Field(2, gt=0, le=256)
    """The most memory that one agent's run may need. A larger world is refused."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        names = [sensor.name.lower() for sensor in self.sensors]
        for sensor in self.sensors:
            if names.count(sensor.name.lower()) > 1:
                raise ValueError(f"Two sensors are named {sensor.name}")
            if sensor.fails_at and sensor.fails_at > self.steps:
                raise ValueError(
                    f"The sensor {sensor.name} fails at step {sensor.fails_at:,}, beyond the run's {self.steps:,} "
                    f"steps. Raise `steps`, or lower `sensors.{self.sensors.index(sensor)}.fails_at`"
                )
        sizes.check_world(self.world, self.steps, self.memory_gb)
        agents = self.learners.values()
        sizes.check_agents(agents, self.world, self.steps, self.memory_gb)
        sizes.check_curves(agents, self.world, math.ceil(self.steps / self.bin_steps), self.runs)
        too_large = sizes.why_too_large(self._wanted_schedule, self.runs, self.memory_gb)
        if too_large and probing.is_asked_for(self.probe, self.members):
            raise ValueError(too_large)
        return self

    @property
    def entries(self) -> list[str | Variant]:
        return self.agents or ["mos", "lus", *(sensor.name for sensor in self.sensors), "joint"]

    @property
    def members(self) -> dict[str, roster.Member]:
        return roster.members(self.entries, [sensor.name for sensor in self.sensors], dict(self))

    @property
    def learners(self) -> dict[str, Agent]:
        return {label: member.agent for label, member in self.members.items()}

    @property
    def schedule(self) -> probing.Schedule | None:
        """None if nothing is probed."""
        wanted = self._wanted_schedule
        return None if sizes.why_too_large(wanted, self.runs, self.memory_gb) else wanted

    @property
    def _wanted_schedule(self) -> probing.Schedule | None:
        return probing.schedule(self.probe, self.members, self.world, self.steps)

    @property
    def world(self) -> World:
        sensors = tuple(Sensor(sensor.name, sensor.variance, sensor.fails_at) for sensor in self.sensors)
        return World(sensors, self.positions, self.reward_width)

    @property
    def bin_steps(self) -> int:
        """A fifth of the smoothing if `bins` allows, less in a short run, and where possible a divisor of it."""
        least = max(math.ceil(self.steps / self.bins), min(self.smoothing // 5, self.steps // 200))
        near = range(least, min(2 * least, least + 10_000, self.smoothing) + 1)
        return next((size for size in near if self.smoothing % size == 0), least)

    @property
    def smoothing_bins(self) -> int:
        return max(1, round(self.smoothing / self.bin_steps))
