"""The settings of `percept dynamics`."""

from typing import Annotated

from pydantic import Field

from percept.config.schema import Count, Distinct, InputPath, RunConfig, Whole


class Config(RunConfig):
    run: InputPath | None = None
    """The training run. `null`: the newest one made from this folder."""
    network: Whole | None = Field(None, ge=0)
    """The network whose principal components are drawn. `null`: the first."""
    categories: Annotated[Distinct[float], Field(min_length=2)] | None = None
    """The stimuli within which trials are compared. `null`: the common ones, or bins if stimuli are continuous."""
    draws: Count = Field(1, le=1000)
    """Draws of the posterior noise that distances are averaged over."""
    sample: bool = True
    """With `false` the networks receive the posterior's mean, not a draw from it."""
