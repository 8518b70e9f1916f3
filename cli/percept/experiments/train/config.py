"""The settings of `percept train`."""

from typing import Literal

from pydantic import Field

from percept.config.schema import Count, InputPath, Positive, RunConfig, Settings
from percept.data.settings import TrialSettings

MOST_STEPS = 10_000_000


class Model(Settings):
    """The network."""

    units: Count = Field(25, le=500)
    """Hidden units."""
    tau: float = Field(2.0, ge=1)
    """The units' time constant, in steps."""
    sensor_variance: Positive = 0.001
    """The variance of the sensed ramp. H is comparable only between fits that share it."""


class FastRecipe(Settings):
    """Used when `recipe` is `fast`. `null` takes the recipe's own value."""

    steps: Count | None = Field(None, le=MOST_STEPS)
    """Optimiser steps."""
    rate: Positive | None = None
    """The peak learning rate."""
    batch: Count | None = Field(None, le=65_536)
    """Trials per step."""


class PaperRecipe(Settings):
    """Used when `recipe` is `paper`. `null` takes the paper's value."""

    steps: Count | None = Field(None, le=MOST_STEPS)
    """Epochs, each one step of Adam on all trials."""
    rate: Positive | None = None
    """Adam's learning rate."""


class Evaluation(Settings):
    """How a trained network is run."""

    draws: Count = Field(10, le=1000)
    """Draws of the posterior noise that each result is averaged over."""
    sample: bool = True
    """With `false` the posterior's mean is used in evaluation, which flatters the NLL."""


class FitConfig(RunConfig):
    """What every experiment that trains networks is given."""

    data: TrialSettings = Field(default_factory=TrialSettings)
    """The trials. Without `data.path`, a built-in synthetic study."""
    networks: Count = Field(10, le=10_000)
    """Networks to train, each from its own random start."""
    recipe: Literal["fast", "paper"] = "fast"
    """`fast` fits as well as the paper's procedure in far less time; `paper` is that procedure."""
    scale: Positive | None = None
    """The magnitude at the top of the network's range. `null`: the largest in the data, but at most 1.5 times
    the largest stimulus."""
    model: Model = Field(default_factory=Model)
    fast: FastRecipe = Field(default_factory=FastRecipe)
    paper: PaperRecipe = Field(default_factory=PaperRecipe)
    evaluation: Evaluation = Field(default_factory=Evaluation)


class Config(FitConfig):
    pretrained: InputPath | None = None
    """A `networks.npz` to evaluate on the data, with no training. It sets `networks`, `scale` and `model`."""
