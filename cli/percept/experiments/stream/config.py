"""The settings of `percept stream`."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from percept.config.schema import Count, Distinct, Many, RunConfig, Settings
from percept.experiments.stream import values
from percept.experiments.stream.fit_config import Fit, Sizes, usual_sizes
from percept.experiments.stream.values import FixedW, ManyMilliseconds, Separation, Separations, Soa, Soas, W, at_most
from percept.paradigms.streaming.settings import Milliseconds, StreamSettings
from percept.paradigms.streaming.units import FLUCTUATING, Answer

Section = Literal["map", "buildup", "switching", "fit"]

SOA, SOA_MS = "Onset asynchrony (time units)", "Onset asynchrony (ms)"
DF, SEMITONES = "Separation (units of df)", "Separation (semitones)"


class Model(Settings):
    """What the listener hears, remembers and assumes."""

    noise: float = Field(0.5, ge=0, le=1000, title="Sensory noise (units of df)")
    """SD of the error with which a tone is heard, in units of `df`."""
    memory: float = Field(200.0, gt=0, le=1e6, title="Memory (time units)")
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

    mean: float = Field(0.0, ge=-6, le=6, title="Mean of log10 W")
    """The mean of w."""
    sd: float = Field(1.0, ge=0, le=3, title="SD of log10 W")
    """The SD of w, after filtering."""
    tau: float = Field(200.0, gt=0, le=1e9, title="Time constant of W (time units)")
    """The filter's time constant, in time units."""
    w_start: float | None = Field(None, ge=-8, le=8, title="log10 W at the first tone")
    """w at the first tone, or `null` to draw it from its stationary distribution. The map always draws it."""


class Units(Settings):
    """The model's units are arbitrary. These, chosen by eye, relate them to sound."""

    ms: float = Field(10.0, ge=0.001, le=1e4, title="Time unit (ms)")
    """Milliseconds per time unit."""
    semitones: float = Field(1.5, ge=0.01, le=100, title="Unit of df (semitones)")
    """Semitones per unit of `df`."""


class Stimulus(Settings):
    """A section that takes its timing and its separations in either unit."""

    @model_validator(mode="before")
    @classmethod
    def _one_unit_each(cls, given: object) -> object:
        if not isinstance(given, dict):
            return given
        given = dict(given)
        for own, physical in (("soa", "soa_ms"), ("df", "semitones")):
            if given.get(physical) is not None and given.setdefault(own) is not None:
                raise ValueError(f"give `{own}` or `{physical}`, not both; set the other to null")
            if given.get(physical) is None and given.get(own) is None:
                given.pop(own, None)
        return given

    @property
    def answer(self) -> Answer:
        given = self.model_dump(exclude_none=True)
        return Answer("soa_ms" in given, "semitones" in given)


class Map(Stimulus):
    """P(segregated) in full windows, over timing and separation."""

    w: Annotated[Distinct[W], at_most(12)] = Field([0.1, 1.0, 10.0, "fluctuating"], title="W")
    """One map for each: a positive number, or `fluctuating`."""
    soa: Soas | None = Field([4.0, 5.0, 6.0, 8.0, 10.0, 12.0, 15.0, 20.0, 25.0], title=SOA)
    """Times from one tone's onset to the next, in time units: a list, or a range such as `4 to 20 by 2`."""
    soa_ms: ManyMilliseconds | None = Field(None, title=SOA_MS)
    """In milliseconds, instead of `soa`."""
    df: Separations | None = Field([step / 4 for step in range(49)], title=DF)
    """Separations of A and B: a list, or a range such as `0 to 12 by 0.25`."""
    semitones: Separations | None = Field(None, title=SEMITONES)
    """In semitones, instead of `df`."""
    trials: Count = Field(900, le=10**7)
    """Independent windows per point."""
    scan_w: Annotated[Many[FixedW], at_most(100)] = Field([0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0, 1000.0])
    """Values of W at which to find the boundary for `scan_soa` alone. May be empty."""
    scan_soa: Soa = 10.0
    """The `soa` of that scan, in time units."""


class Buildup(Stimulus):
    """P(segregated) tone by tone from the start of a sequence."""

    w: Annotated[Distinct[W], at_most(12)] = Field([0.1, "fluctuating"], title="W")
    """One set of curves for each: a positive number, or `fluctuating`."""
    soa: Soa | None = Field(5.0, title=SOA)
    """Time from one tone's onset to the next, in time units."""
    soa_ms: Milliseconds | None = Field(None, title=SOA_MS)
    """In milliseconds, instead of `soa`."""
    df: Annotated[Separations | None, at_most(50)] = Field(None, title=DF)
    """Separations. `null` is 4, 4.5, 5, 6, 8 for a fixed W, and 1.5, 2, 2.5, 3, 4, 6 for a fluctuating one."""
    semitones: Annotated[Separations | None, at_most(50)] = Field(None, title=SEMITONES)
    """In semitones, instead of `df`."""
    tones: Count = Field(60, le=values.LONGEST_BUILDUP)
    """Tones per trial. A plateau needs 18."""
    trials: Count = Field(1500, le=10**7)
    """Trials per curve."""


class Switching(Stimulus):
    """One long sequence, and how long each percept lasts."""

    w: W = Field("fluctuating", title="W")
    """A positive number, or `fluctuating`."""
    soa: Soa | None = Field(10.0, title=SOA)
    """Time from one tone's onset to the next, in time units."""
    soa_ms: Milliseconds | None = Field(None, title=SOA_MS)
    """In milliseconds, instead of `soa`."""
    df: Separation | None = Field(2.5, title=DF)
    """The separation of A and B."""
    semitones: Separation | None = Field(None, title=SEMITONES)
    """In semitones, instead of `df`."""
    tones: Count = Field(240_000, le=10**7)
    """Length of the sequence."""
    hold: Annotated[Distinct[Annotated[Count, Field(le=10_000)]], at_most(8)] = Field([1, 6], title="Hold (judgments)")
    """Contrary judgments in a row that flip the reported percept. 1 is the chapter's model."""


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
    data: StreamSettings = Field(default_factory=StreamSettings)
    """Listeners' buildup curves, or their reports."""
    fit: Fit = Field(default_factory=Fit)
    """The fit to `data`."""

    @property
    def sections(self) -> list[Section]:
        if self.include:
            return self.include
        return ["fit"] if self.data != StreamSettings() else ["map", "buildup", "switching"]

    @property
    def drifting(self) -> list[Section]:
        """The simulations that have a fluctuating W."""
        w = {"map": self.map.w, "buildup": self.buildup.w, "switching": [self.switching.w]}
        return [section for section in self.sections if FLUCTUATING in w.get(section, [])]

    @property
    def fitted(self) -> Literal["curves", "reports"] | None:
        """What kind of data the run fits."""
        if "fit" not in self.sections:
            return None
        return "curves" if self.data.form == "curves" else "reports"

    @property
    def sizes(self) -> Sizes:
        given = self.fit.model_dump(include=set(Sizes._fields), exclude_none=True)
        return usual_sizes(self.data.trial_s)._replace(**given)

    @model_validator(mode="after")
    def _data_goes_with_a_fit(self) -> Self:
        if not self.fitted and self.data.path:
            raise ValueError("only the fit uses data: use the preset stream-fit, or add `fit` to `include`")
        if self.fitted and not self.data.path:
            raise ValueError("a fit needs listeners' buildup curves or reports: give --data PATH, or `data.path`")
        return self
