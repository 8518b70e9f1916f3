"""The settings of `percept reproduce`."""

from typing import Literal

from pydantic import Field

from percept.config.schema import Distinct, InputPath, RunConfig
from percept.paradigms.magnitude.settings import TrialSettings

Model = Literal["sctrnn", "localization", "streaming"]


class Config(RunConfig):
    data: TrialSettings = Field(default_factory=TrialSettings)
    """The S-CTRNN paper's trials. Without them or `run`, that paper's claims are not tested."""
    run: InputPath | None = None
    """A training run whose networks and trials are used, in place of training new networks."""
    quick: bool = False
    """Smaller runs. A claim that needs more is marked as not tested."""
    models: Distinct[Model] = Field(["sctrnn", "localization", "streaming"])
    """Whose claims to test."""
