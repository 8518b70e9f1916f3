"""The parts of a `percept localize` config: a sensor, an agent and the probe."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from percept.config.schema import Count, Distinct, Many, Settings, Whole

RESERVED = ("mos", "lus", "joint", "observer", "random")
CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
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


def _one_line(name: str) -> str:
    if CONTROL_CHARACTER.search(name):
        raise ValueError(f"a name cannot hold a line break or another control character (got {name!r})")
    return name


def _conflict(value: int) -> int:
    if value < 0:
        raise ValueError(f"a conflict is a distance, and is tried both ways round, so give {-value} for {value}")
    return value


def _rising(ages: list[int]) -> list[int]:
    return sorted(set(ages))


Variance = Annotated[float, Field(le=1e12), AfterValidator(_variance)]
Conflict = Annotated[Whole, AfterValidator(_conflict)]
Alpha = Annotated[float, AfterValidator(_alpha)]
Rho = Annotated[float, Field(ge=0, le=1e6)]
Name = Annotated[str, Field(min_length=1, max_length=100), AfterValidator(_one_line)]
Bound = Annotated[
    Literal["student", "chebyshev", "bernstein"],
    BeforeValidator(lambda value: BOUND_NUMBERS.get(str(value), str(value).lower())),
]


class SensorSettings(Settings):
    name: Name
    """Names the sensor as a source, and the rival that uses it alone."""
    kind: Literal["gaussian", "noise"] = "gaussian"
    """A `gaussian` sensor reads the target plus noise. A `noise` sensor reads uniformly at random."""
    variance: Variance | None = Field(None, title="Sensor variance (positions²)")
    """Of a Gaussian sensor's noise, in squared positions."""
    fails_at: Count | None = Field(None, title="Sensor failure (step)")
    """From this step on the sensor reads uniformly at random. `null`: it never fails."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.name.lower() in RESERVED or "+" in self.name:
            raise ValueError(f"a sensor's name cannot hold a + or be one of {', '.join(RESERVED)}")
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
    probe: bool | None = None
    """Whether it is probed."""


def _form(value: object) -> str:
    return "a variant" if isinstance(value, dict | Variant) else "a name"


AgentEntry = Annotated[Annotated[Name, Tag("a name")] | Annotated[Variant, Tag("a variant")], Discriminator(_form)]


class ProbeSettings(Settings):
    """Testing the frozen learner as children are tested. It needs exactly two working Gaussian sensors."""

    ages: Annotated[Many[Count], Field(max_length=100), AfterValidator(_rising)] | None = None
    """The steps lived at which to probe. `[]` turns the probe off.

    `null`: those of 3,000, 10,000, 30,000, 100,000, 300,000 and 1,000,000 that lie within the run.
    """
    conflicts: Annotated[Distinct[Conflict], Field(max_length=100)] | None = None
    """Distances between the light and the sound, in positions. Each is tried both ways round, and 0 always is.

    `null`: those of 4, 8 and 12 that fit on the line.
    """
    rivals: bool = False
    """Whether the rivals are probed as well as MOS and LUS."""
    contrast: Annotated[list[Variance], Field(min_length=2, max_length=2)] | None = None
    """The two sensors' variances in a second world, where MOS and LUS live again to see if two senses can hurt."""
