"""The settings of the experiments that train S-CTRNNs, and of those that sweep their H."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from percept.config.schema import Count, Distinct, InputPath, Positive, PositiveOrInfinite, RunConfig, Settings
from percept.paradigms.magnitude.settings import TrialSettings

MOST_STEPS = 10_000_000
PAPER_H = [1, 0.5, 0.45, 0.4, 0.35, 0.3, 0.25, 0.2, 0.15, 0.1, 0.09, 0.08, 0.07, 0.06, 0.05]
DEFAULT_H = sorted([100, 20, 5, 2, 1.4, 0.7, *PAPER_H, 0.035, 0.025, 0.018, 0.01, 0.005, 0.002, 0.001], reverse=True)
SWEEP_DRAWS = 2
NOTHING_IS_DRAWN = "nothing is drawn without sampling"


class Model(Settings):
    """The network."""

    units: Count = Field(25, le=500, title="Hidden units")
    """Hidden units."""
    tau: float = Field(2.0, ge=1, title="Time constant (steps)")
    """The units' time constant, in steps."""
    sensor_variance: Positive = Field(0.001, title="Sensor variance")
    """The variance of the sensed ramp. H is comparable only between fits that share it."""


class FastRecipe(Settings):
    """Used when `recipe` is `fast`. `null` takes the recipe's own value."""

    steps: Count | None = Field(None, le=MOST_STEPS, title="Training steps")
    """Optimiser steps."""
    rate: Positive | None = Field(None, title="Peak learning rate")
    """The peak learning rate."""
    batch: Count | None = Field(None, le=65_536, title="Trials per step")
    """Trials per step."""


class PaperRecipe(Settings):
    """Used when `recipe` is `paper`. `null` takes the paper's value."""

    steps: Count | None = Field(None, le=MOST_STEPS, title="Epochs")
    """Epochs, each one step of Adam on all trials."""
    rate: Positive | None = Field(None, title="Learning rate")
    """Adam's learning rate."""


class Evaluation(Settings):
    """How a trained network is run."""

    draws: Count = Field(10, le=1000, title="Draws of the posterior noise")
    """Draws of the posterior noise that each result is averaged over."""
    sample: bool = True
    """With `false` the posterior's mean is used in evaluation, which flatters the NLL."""


class NetworkConfig(RunConfig):
    """What every experiment that trains networks is given."""

    data: TrialSettings = Field(default_factory=TrialSettings)
    """The trials. Without `data.path`, a built-in synthetic study."""
    networks: Count = Field(10, le=10_000, title="Networks")
    """Networks to train, each from its own random start."""
    recipe: Literal["fast", "paper"] = "fast"
    """`fast` fits as well as the paper's procedure in far less time; `paper` is that procedure."""
    scale: Positive | None = None
    """The paper's rule: all magnitudes are divided by this. `null` places each range of stimuli by itself."""
    model: Model = Field(default_factory=Model)
    fast: FastRecipe = Field(default_factory=FastRecipe)
    paper: PaperRecipe = Field(default_factory=PaperRecipe)
    evaluation: Evaluation = Field(default_factory=Evaluation)

    def unused_settings(self) -> dict[str, str]:
        """Those that cannot affect the networks, each with the reason."""
        unused = {"paper" if self.recipe == "fast" else "fast": f"`recipe` is {self.recipe}"}
        return unused if self.evaluation.sample else unused | {"evaluation.draws": NOTHING_IS_DRAWN}


def _sweepable(values: list[float]) -> list[float]:
    finite = [value for value in values if math.isfinite(value)]
    if not set(finite) - {1}:
        raise ValueError("needs a finite value other than 1")
    if not all(1e-12 <= value <= 1e12 for value in finite):
        raise ValueError("should lie between 1e-12 and 1e12, or be inf")
    return values


HValues = Annotated[Distinct[PositiveOrInfinite], AfterValidator(_sweepable)]


class Noise(Settings):
    """The posterior noise, which is the same at every stimulus and H."""

    draws: Count | None = Field(None, le=1000, title="Draws of the posterior noise")
    """Draws for each cell and network, in mirrored pairs. `null`: 2, which is enough to fix a match to 0.1%."""
    sample: bool = True
    """With `false` the posterior's mean is used."""


class SweepConfig(RunConfig):
    """What every experiment that matches H is given."""

    run: InputPath | None = None
    """The training run. `null`: the newest one made from this folder."""
    reference: str | None = None
    """The condition that others are matched from. `null`: the one with the lowest mean regression index."""
    h_prior: HValues = Field([float(value) for value in DEFAULT_H])
    """Factors on the prior's variance. 1 is always included; `inf` ignores the prior. Matches use those up to 1."""
    evaluation: Noise = Field(default_factory=Noise)

    def unused_settings(self) -> dict[str, str]:
        return {} if self.evaluation.sample else {"evaluation.draws": NOTHING_IS_DRAWN}
