"""The `fit:` section of a `stream` config."""

import math
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from percept.config.schema import Count, Distinct, Many, Settings

Free = Literal["w_start", "sd", "mean", "tau", "semitones_per_unit"]
ModelName = Literal["lognormal", "gamma", "mixture", "competition"]


class Sizes(NamedTuple):
    """The settings whose defaults depend on the kind of data."""

    free: list[Free]
    trials: int
    evaluations: int
    score_trials: int
    folds: int


SHORT_TRIAL_S = 60


def usual_sizes(trial_s: float | None) -> Sizes:
    """For curves, or for reports with trials this long."""
    if trial_s is None:
        return Sizes(["w_start", "sd"], trials=500, evaluations=400, score_trials=4000, folds=10)
    # Short trials hold few phases. At 6.72 s, 50 and 200 trials let the seed move a score by 0.05 nats per phase.
    more = math.ceil(SHORT_TRIAL_S / trial_s)
    return Sizes(["w_start", "mean", "sd", "tau"], trials=50 * more, evaluations=120, score_trials=200 * more, folds=3)


class Mixture(Settings):
    """Where the mixture listener starts in a fit to reports. What `fit.free` leaves out keeps its value."""

    w_start: float | None = Field(-4.0, ge=-8, le=8, title="log10 W at the first tone")
    """w at the first tone, or `null` to draw it from its stationary distribution."""
    mean: float = Field(-2.0, ge=-6, le=6, title="Mean of log10 W")
    """The mean of w."""
    sd: float = Field(1.5, ge=0, le=4, title="SD of log10 W")
    """The SD of w."""
    tau: float = Field(200.0, ge=1, le=1e5, title="Time constant of W (time units)")
    """The time constant of its drift, in time units."""
    semitones: float = Field(0.25, ge=0.01, le=100, title="Unit of df (semitones)")
    """Semitones per unit of `df`. It is never fitted to reports, because it trades against `mean`."""
    hold: Count = Field(1, le=10_000, title="Hold (judgments)")
    """Contrary judgments in a row that flip the reported percept."""


class Competition(Settings):
    """The competition model of Rankin, Sussman & Rinzel (2015)."""

    published: Literal["local", "global"] = Field("local", title="Published parameters")
    """Which of the authors' two sets of parameters to run, or to start a fit from."""
    fitted: bool = False
    """Whether to fit `g`, `gamma`, `sp` and `be`, which takes several times as long as all the rest."""
    trials: Count = Field(64, le=1024)
    """Trials per separation during its search."""
    evaluations: Count = Field(100, ge=5, le=5000)
    """The most evaluations in one round of its search."""
    rounds: Count = Field(3, le=10)
    """Rounds of its search, each with a new simplex."""


class Fit(Settings):
    """The fit to `data`: of the mixture listener to buildup curves, or of several models to reports."""

    models: Distinct[ModelName] = Field(["lognormal", "gamma", "mixture", "competition"])
    """For reports: the models to compare."""
    free: Annotated[Many[Free], AfterValidator(lambda names: list(dict.fromkeys(names)))] | None = None
    """The mixture listener's parameters to fit. `null` is `w_start` and `sd`, and for reports also `mean` and `tau`."""
    trials: Annotated[Count, Field(le=20_000)] | None = None
    """Its trials per separation during the search. `null` is 500 for curves, and 50 for reports (more under 60 s)."""
    evaluations: Annotated[Count, Field(ge=5, le=5000)] | None = None
    """The most evaluations that its search may take. `null` is 400 for curves, and 120 for reports."""
    score_trials: Annotated[Count, Field(le=100_000)] | None = None
    """Fresh trials per separation for what is reported. `null` is 4,000 for curves, and 200 for reports (likewise)."""
    folds: Annotated[Count, Field(ge=2, le=100)] | None = None
    """Groups of listeners that are held out in turn. `null` is 10 for curves, and 3 for reports."""
    own_first_phase: bool = True
    """For reports: whether the renewal models give first phases durations of their own."""
    mixture: Mixture = Field(default_factory=Mixture)
    """For reports: where the mixture listener starts. A fit to curves starts from `fluctuation` and `units`."""
    competition: Competition = Field(default_factory=Competition)
    """For reports: the competition model."""
