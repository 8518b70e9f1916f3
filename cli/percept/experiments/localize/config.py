"""The settings of `percept localize`."""

from __future__ import annotations

import math
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from percept.config.schema import Count, Distinct, Many, RunConfig, Settings
from percept.experiments.localize import roster, sizes
from percept_models.localization.world import Sensor, World

BOUND_NUMBERS = {"1": "student", "2": "chebyshev", "3": "bernstein"}


def _alpha(value: float) -> float:
    if not 0 < value < 1:
        raise ValueError(f"alpha should lie strictly between 0 and 1 (got {value:g})")
    if value < 1e-12:
        raise ValueError(f"alpha should be at least 1e-12 (got {value:g})")
    return value


def _variance(value: float) -> float:
    if value < 0:
        raise ValueError(f"a variance cannot be negative (got {value:g})")
    return value


Alpha = Annotated[float, AfterValidator(_alpha)]
Rho = Annotated[float, Field(ge=0, le=1e6)]
Name = Annotated[str, Field(min_length=1, max_length=100)]
Bound = Annotated[
    Literal["student", "chebyshev", "bernstein"],
    BeforeValidator(lambda value: BOUND_NUMBERS.get(str(value), str(value).lower())),
]


class SensorSettings(Settings):
    name: Name
    """Names the sensor as a source, and the rival that uses it alone."""
    kind: Literal["gaussian", "noise"] = "gaussian"
    """A `gaussian` sensor reads the target plus noise. A `noise` sensor reads uniformly at random."""
    variance: Annotated[float, Field(le=1e12), AfterValidator(_variance)] | None = None
    """Of a Gaussian sensor's noise, in squared positions."""
    fails_at: Count | None = None
    """From this step on the sensor reads uniformly at random. `null`: it never fails."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name.lower() in roster.RESERVED or "+" in self.name:
            raise ValueError(f"a sensor's name cannot hold a + or be one of {', '.join(roster.RESERVED)}")
        if self.kind == "gaussian" and self.variance is None:
            raise ValueError(f"the sensor {self.name} needs a `variance`, or `kind: noise`")
        if self.kind == "noise" and (self.variance, self.fails_at) != (None, None):
            raise ValueError(f"{self.name} is a noise sensor, so it takes no `variance` or `fails_at`")
        return self


class Variant(Settings):
    """An agent with settings of its own. Those left out are the run's."""

    agent: Name
    """`mos`, `lus` or a rival, as in `agents`."""
    name: Name | None = None
    """Its label in tables and figures. `null`: made from its settings, such as `mos alpha=0.25`."""
    bound: Bound | None = None
    """Its bound. A rival that is given one plays that bound's highest upper end instead of UCB1."""
    alpha: Alpha | None = None
    """Its alpha."""
    power_set: bool | None = None
    """Whether it uses all subsets of the sensors."""
    rho: Rho | None = None
    """Its exploration coefficient, for a UCB1 rival."""


def _form(value: Any) -> str:
    return "a variant" if isinstance(value, dict | Variant) else "a name"


AgentEntry = Annotated[Annotated[Name, Tag("a name")] | Annotated[Variant, Tag("a variant")], Discriminator(_form)]


def _paper_sensors() -> list[SensorSettings]:
    return [SensorSettings(name="visual", variance=3), SensorSettings(name="auditory", variance=5)]


class Config(RunConfig):
    steps: Count = Field(150_000, le=10**9)
    """Decisions in each run."""
    runs: Count = Field(20, le=10_000)
    """Independent lives of each agent. All agents of a run meet the same targets and readings."""
    positions: Count = Field(30, ge=2, le=1000)
    """Places where the target can be. They are also the readings and the answers."""
    reward_width: Count = Field(4, le=1000)
    """An answer earns `max(0, 1 - error / reward_width)`."""
    sensors: Many[SensorSettings] = Field(default_factory=_paper_sensors, min_length=1)
    """In order: the earliest wins a tie between sources."""
    agents: Distinct[AgentEntry] | None = None
    """`mos`, `lus`, and rivals named after what they see: a sensor, `visual+auditory`, or `joint`.

    An item can also be a variant, such as `{agent: mos, alpha: 0.25}`. The observer always runs.
    `null`: MOS, LUS, a rival on each sensor, and the joint rival.
    """
    bound: Bound = "student"
    """The confidence intervals: `student`, `chebyshev` or `bernstein`, or the paper's numbers 1, 2 and 3."""
    alpha: Alpha = 0.1
    """One minus the intervals' confidence. Larger values make the generalisation test harder."""
    power_set: bool = False
    """Whether MOS and LUS use every proper subset of the sensors as a source, rather than each sensor."""
    rivals: Literal["ucb1", "upper"] = "ucb1"
    """What rivals play: UCB1, or the highest upper end under `bound` and `alpha`."""
    rho: Rho = 0.2
    """UCB1's exploration coefficient."""
    smoothing: Count = Field(500, le=10**9)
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
        sizes.check(self)
        return self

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
