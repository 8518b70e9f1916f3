"""The `data:` section of a `stream` config."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from percept.config.schema import Distinct, Many, Settings
from percept.data.settings import Name, TableSettings

Form = Literal["curves", "samples", "phases", "keys"]

LONGEST_TRIAL_S = 1800
LONGEST_LATENCY_S = 3
PHASE_ROLES = ("percept", "onset", "duration")
KEY_ROLES = ("key", "down", "up")
NO_ONSETS = "durations with no onsets cannot be scored, because it matters how much of the trial was left"


def _not_seconds(milliseconds: float) -> float:
    if milliseconds < 5:
        raise ValueError(f"is in milliseconds, at least 5; for {milliseconds:g} s, write {milliseconds * 1e3:g}")
    return milliseconds


def _seconds_up_to(limit: float) -> AfterValidator:
    def check(seconds: float) -> float:
        if seconds > limit:
            raise ValueError(f"is in seconds, at most {limit:,}; for {seconds:g} milliseconds, write {seconds / 1e3:g}")
        return seconds

    return AfterValidator(check)


Milliseconds = Annotated[float, Field(gt=0, le=1e6), AfterValidator(_not_seconds)]


class Columns(Settings):
    """The column that holds each part of the data. Those that are named decide how the table is read."""

    listener: Many[Name] | None = Field(["subject"], max_length=10)
    """Who listened. `null` if the table holds one listener, or group means."""
    semitones: Name = "df_st"
    """The separation of A and B, in semitones."""
    seconds: Name = "time_s"
    """For curves and samples: the time since the sequence began, in seconds."""
    p: Name = "p_seg"
    """For curves, the proportion of trials on which two streams were heard. For samples, 0 or 1."""
    condition: Many[Name] | None = Field(None, max_length=10)
    """For reports: one column, or several whose labels are joined with `/`."""
    trial: Many[Name] | None = Field(None, max_length=10)
    """For reports: what tells apart a listener's trials of one condition and separation."""
    percept: Name | None = None
    """For a phase table: what was heard, as one of `data.percepts`."""
    onset: Name | None = None
    """For a phase table: when the phase began, in seconds from the start of the trial."""
    duration: Name | None = None
    """For a phase table: how long it lasted, in seconds."""
    key: Name | None = None
    """For key holds: which key was held, as one of `data.percepts`."""
    down: Name | None = None
    """For key holds: when it was pressed, in seconds from the start of the trial."""
    up: Name | None = None
    """For key holds: when it was released, likewise."""

    def named(self, roles: tuple[str, ...]) -> list[str]:
        return [role for role in roles if getattr(self, role)]

    @model_validator(mode="after")
    def _one_whole_form(self) -> Self:
        if self.named(PHASE_ROLES) and self.named(KEY_ROLES):
            raise ValueError("name either `percept`, `onset` and `duration`, or `key`, `down` and `up`, not both")
        if self.duration and not self.onset:
            raise ValueError(f"{NO_ONSETS}: name the column `onset`")
        for roles in (PHASE_ROLES, KEY_ROLES):
            if 0 < len(given := self.named(roles)) < len(roles):
                raise ValueError(f"`{given[0]}` also needs `{'` and `'.join(r for r in roles if r not in given)}`")
        return self


class Percepts(Settings):
    """What the file calls each percept, or the key that stands for it. Case does not matter."""

    one: Distinct[Name] = Field(["one"])
    """One stream: a label, or a list of them."""
    two: Distinct[Name] = Field(["two"])
    """Two streams: a label, or a list of them."""


class StreamSettings(TableSettings):
    """Listeners' buildup curves, or their reports: key holds, a phase table, or one 0 or 1 per trial and time."""

    soa_ms: Milliseconds | None = Field(None, title="Onset asynchrony of the data (ms)")
    """Milliseconds from one tone's onset to the next, a quarter of the ABA_ cycle. A simulated model requires it."""
    trial_s: Annotated[float, Field(ge=2), _seconds_up_to(LONGEST_TRIAL_S)] | None = Field(None, title="Trial (s)")
    """Required for reports: how long each trial lasted, in seconds."""
    latency_s: Annotated[float, Field(ge=0), _seconds_up_to(LONGEST_LATENCY_S)] = Field(0.0, title="Key delay (s)")
    """The delay from a change of percept to the key press, in seconds. It is taken off every time in the data."""
    percepts: Percepts = Field(default_factory=Percepts)
    """What the file calls each percept, or its key."""
    columns: Columns = Field(default_factory=Columns)
    """The column that holds each part of the data."""

    @property
    def form(self) -> Form:
        if self.columns.key:
            return "keys"
        if self.columns.percept:
            return "phases"
        return "samples" if self.trial_s or self.columns.trial or self.columns.condition else "curves"
