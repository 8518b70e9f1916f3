"""The settings of `percept stream`."""

from collections.abc import Sized
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from percept.config.schema import Count, Distinct, Many, RunConfig, Settings
from percept.data.settings import Name, TableSettings
from percept.experiments.stream import values
from percept.experiments.stream.values import (
    FixedW,
    ManyMilliseconds,
    Milliseconds,
    Separation,
    Separations,
    Soa,
    Soas,
    W,
)

Section = Literal["map", "buildup", "switching", "fit"]
Free = Literal["w_start", "sd", "mean", "semitones_per_unit"]

FIXED_W_DF = (4.0, 4.5, 5.0, 6.0, 8.0)
FLUCTUATING_W_DF = (1.5, 2.0, 2.5, 3.0, 4.0, 6.0)


def at_most(limit: int) -> AfterValidator:
    def check(items: Sized | None) -> Sized | None:
        if items is not None and len(items) > limit:
            raise ValueError(f"should list at most {limit} values")
        return items

    return AfterValidator(check)


class Model(Settings):
    """What the listener hears, remembers and assumes."""

    noise: float = Field(0.5, ge=0, le=1000)
    """SD of the error with which a tone is heard, in units of `df`."""
    memory: float = Field(200.0, gt=0, le=1e6)
    """How long a tone is remembered, in time units. The window holds `memory / soa` tones, rounded down."""
    beta0: float = Field(0.001, ge=1e-9, le=1000)
    """Precision of the prior on a source's mean, relative to the source's own."""
    nu0: float = Field(1.0, ge=0.001, le=1000)
    """Degrees of freedom of the prior on a source's precision."""
    alpha0: float = Field(1.0, ge=0.001, le=1000)
    """Dirichlet concentration of the two sources' weights."""
    sweeps: Count = Field(10, le=100)
    """Variational sweeps per judgment."""


class Fluctuation(Settings):
    """A fluctuating W is 10^w, where w is low-passed Gaussian noise."""

    mean: float = Field(0.0, ge=-6, le=6)
    """The mean of w."""
    sd: float = Field(1.0, ge=0, le=3)
    """The SD of w, after filtering."""
    tau: float = Field(200.0, gt=0, le=1e9)
    """The filter's time constant, in time units."""
    w_start: float | None = Field(None, ge=-8, le=8)
    """w at the first tone, or `null` to draw it from its stationary distribution. The map always draws it."""


class Units(Settings):
    """The model's units are arbitrary. These, chosen by eye, relate them to sound."""

    ms: float = Field(10.0, ge=0.001, le=1e4)
    """Milliseconds per time unit."""
    semitones: float = Field(1.5, ge=0.01, le=100)
    """Semitones per unit of `df`."""


class Stimulus(Settings):
    """A section that takes its timing and its separations in either unit."""

    @model_validator(mode="before")
    @classmethod
    def _one_unit_each(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = dict(given)
        for own, physical in (("soa", "soa_ms"), ("df", "semitones")):
            if given.get(physical) is not None and given.setdefault(own) is not None:
                raise ValueError(f"give `{own}` or `{physical}`, not both; set the other to null")
            if given.get(physical) is None and given.get(own) is None:
                given.pop(own, None)
        return given


class Map(Stimulus):
    """P(segregated) in full windows, over timing and separation."""

    w: Annotated[Distinct[W], at_most(12)] = Field([0.1, 1.0, 10.0, "fluctuating"])
    """One map for each: a positive number, or `fluctuating`."""
    soa: Soas | None = Field([4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 15.0, 20.0, 25.0])
    """Times from one tone's onset to the next, in time units: a list, or a range such as `4 to 20 by 2`."""
    soa_ms: ManyMilliseconds | None = None
    """In milliseconds, instead of `soa`."""
    df: Separations | None = Field([step / 4 for step in range(49)])
    """Separations of A and B: a list, or a range such as `0 to 12 by 0.25`."""
    semitones: Separations | None = None
    """In semitones, instead of `df`."""
    trials: Count = Field(900, le=10**7)
    """Independent windows per point."""
    scan_w: Annotated[Many[FixedW], at_most(100)] = Field([0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0])
    """Values of W at which to find the boundary for `scan_soa` alone. May be empty."""
    scan_soa: Soa = 10.0
    """The `soa` of that scan, in time units."""


class Buildup(Stimulus):
    """P(segregated) tone by tone from the start of a sequence."""

    w: Annotated[Distinct[W], at_most(12)] = Field([0.1, "fluctuating"])
    """One set of curves for each: a positive number, or `fluctuating`."""
    soa: Soa | None = 5.0
    """Time from one tone's onset to the next, in time units."""
    soa_ms: Milliseconds | None = None
    """In milliseconds, instead of `soa`."""
    df: Annotated[Separations | None, at_most(50)] = None
    """Separations. `null` is 4, 4.5, 5, 6, 8 for a fixed W, and 1.5, 2, 2.5, 3, 4, 6 for a fluctuating one."""
    semitones: Annotated[Separations | None, at_most(50)] = None
    """In semitones, instead of `df`."""
    tones: Count = Field(60, le=values.LONGEST_BUILDUP)
    """Tones per trial. A plateau needs 18."""
    trials: Count = Field(1500, le=10**7)
    """Trials per curve."""


class Switching(Stimulus):
    """One long sequence, and how long each percept lasts."""

    w: W = "fluctuating"
    """A positive number, or `fluctuating`."""
    soa: Soa | None = 10.0
    """Time from one tone's onset to the next, in time units."""
    soa_ms: Milliseconds | None = None
    """In milliseconds, instead of `soa`."""
    df: Separation | None = 2.5
    """The separation of A and B."""
    semitones: Separation | None = None
    """In semitones, instead of `df`."""
    tones: Count = Field(240_000, le=10**7)
    """Length of the sequence."""
    hold: Annotated[Distinct[Annotated[Count, Field(le=10_000)]], at_most(8)] = Field([1, 6])
    """Contrary judgments in a row that flip the reported percept. 1 is the chapter's model."""


class Columns(Settings):
    """The column that holds each part of a buildup curve."""

    listener: Many[Name] | None = Field(["subject"], max_length=10)
    """Who listened. `null` if the table holds one listener, or group means."""
    semitones: Name = "df_st"
    """The separation of A and B, in semitones."""
    seconds: Name = "time_s"
    """Time since the sequence began, in seconds."""
    p: Name = "p_seg"
    """The proportion of trials on which two streams were heard, from 0 to 1."""


class Data(TableSettings):
    """Listeners' buildup curves, with one row per listener, separation and time."""

    soa_ms: Milliseconds | None = None
    """Required for a fit: milliseconds from one tone's onset to the next. One ABA_ cycle lasts four times this."""
    columns: Columns = Field(default_factory=Columns)
    """The column that holds each part of a buildup curve."""


class Fit(Settings):
    """The fit of a fluctuating W to the group means of `data`."""

    free: Distinct[Free] = Field(["w_start", "sd"])
    """What to fit. Each starts from its value in `fluctuation` or `units`, and the rest keep theirs."""
    trials: Count = Field(500, le=20_000)
    """Trials per separation during the search, the same ones at every evaluation."""
    score_trials: Count = Field(4000, le=100_000)
    """Fresh trials per separation for the reported curves and errors."""
    folds: Count = Field(10, ge=2, le=100)
    """Groups of listeners that are held out in turn. With no more listeners than this, each is held out alone."""
    evaluations: Count = Field(400, ge=5, le=5000)
    """The most evaluations that one search may take."""


class Config(RunConfig):
    """ABA streaming, or its fit to listeners."""

    include: Distinct[Section] | None = None
    """What to run. `null` is the fit if there is `data`, and otherwise `map`, `buildup` and `switching`."""
    model: Model = Field(default_factory=Model)
    """What the listener hears, remembers and assumes."""
    fluctuation: Fluctuation = Field(default_factory=Fluctuation)
    """How a fluctuating W drifts."""
    units: Units = Field(default_factory=Units)
    """How the model's units relate to milliseconds and semitones."""
    map: Map = Field(default_factory=Map)
    """P(segregated) in full windows, over timing and separation."""
    buildup: Buildup = Field(default_factory=Buildup)
    """P(segregated) tone by tone from the start of a sequence."""
    switching: Switching = Field(default_factory=Switching)
    """One long sequence, and how long each percept lasts."""
    data: Data = Field(default_factory=Data)
    """Listeners' buildup curves."""
    fit: Fit = Field(default_factory=Fit)
    """The fit to `data`."""

    @property
    def sections(self) -> list[Section]:
        if self.include:
            return self.include
        return ["fit"] if self.data != Data() else ["map", "buildup", "switching"]

    @model_validator(mode="after")
    def _data_goes_with_a_fit(self) -> Self:
        if "fit" not in self.sections:
            if self.data.path:
                raise ValueError("only the fit uses data: use the preset stream-fit, or add `fit` to `include`")
        elif not self.data.path:
            raise ValueError("a fit needs listeners' buildup curves: give --data PATH, or `data.path`")
        elif self.data.soa_ms is None:
            raise ValueError(
                "a fit needs `data.soa_ms`, the milliseconds from one tone's onset to the next: "
                "for instance --set data.soa_ms=120"
            )
        return self
