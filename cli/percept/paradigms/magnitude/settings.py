"""The `data:` section of a config whose data are trials. Imports no pandas."""

from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from percept.config.schema import InputPath, Many, Positive, Settings
from percept.data.settings import Name, TableSettings


class TrialColumns(Settings):
    """The column that holds each part of a trial. Case and padding do not matter."""

    subject: Many[Name] | None = Field(["subject"], max_length=10)
    """Who answered. `null` if the data are one person's."""
    condition: Many[Name] | None = Field(["condition"], max_length=10)
    """One column, or several whose labels are joined with `/`. `null` if there is one condition."""
    group: Many[Name] | None = Field(None, max_length=10)
    """A between-subject factor, such as a diagnosis. Subjects in different groups are different people."""
    stimulus: Name = "stimulus"
    """The magnitude that was shown."""
    response: Name = "response"
    """The magnitude that was reproduced."""


class Factors(Settings):
    """Factors that bring stimuli and responses into the same unit."""

    stimulus: float = Field(1.0, ge=1e-12, le=1e12)
    """Every stimulus is multiplied by this."""
    response: float = Field(1.0, ge=1e-12, le=1e12)
    """Every response is multiplied by this."""


class TrialSettings(TableSettings):
    """The trials of a reproduction experiment. Without `path`, a synthetic study is used."""

    columns: TrialColumns = Field(default_factory=TrialColumns)
    """The column that holds each part of a trial."""
    order: Name | None = None
    """The order of presentation: `rows` if it is that of the rows, a column of trial numbers, or `null` if unknown."""
    sequence: Many[Name] = Field([], max_length=10)
    """Columns, such as a block, whose change restarts the history. A new subject or file always does."""
    subjects: InputPath | None = None
    """A file with one row per subject, whose columns can be used like those of the trials."""
    covariates: Many[Name] = Field([], max_length=50)
    """Columns with one number per subject, such as an age or a score, to correlate with the results."""
    unit: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^\x00-\x1f]{1,30}$")] | None = None
    """The unit of the magnitudes after `multiply`, such as `ms`, for axes and tables."""
    multiply: Factors = Field(default_factory=Factors)
    """Factors that bring stimuli and responses into the same unit."""
    period: Positive | None = None
    """The full circle of a circular quantity, after `multiply`: 180 for orientation in degrees."""
    offset: float = Field(0.0, ge=-1e12, le=1e12)
    """Added last to stimuli and responses. Signed stimuli need none, except for models that take logarithms."""
    outliers: Literal["stop", "keep", "drop"] = "stop"
    """What to do about wild values, such as a response above three times the largest stimulus."""
    placeholders: Literal["stop", "keep", "drop"] = "stop"
    """What to do about a pile of zeros, or of one code such as -1 or 999, among the responses."""
    units: Literal["stop", "keep"] = "stop"
    """What to do when responses seem to be in other units than the stimuli."""
    units_checked: Many[Name] = Field([], max_length=1000)
    """Subjects known to be in the right unit, though their responses or their range of stimuli are far off."""
    wrapping: Literal["stop", "keep"] = "stop"
    """What to do when errors seem to wrap around a circle and `period` is not set."""
    flat_cells: Literal["stop", "drop"] = "stop"
    """What to do about a cell with only one stimulus value, which has no regression index."""

    @model_validator(mode="after")
    def _has_effect(self) -> Self:
        if self.sequence and self.order is None:
            raise ValueError("data.sequence has no effect while the order of trials is unknown. Set data.order")
        if self.units_checked and self.units == "keep":
            raise ValueError("data.units_checked has no effect while data.units is keep")
        return self
