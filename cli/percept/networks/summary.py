"""What a training run records about itself, and what every report that builds on it says."""

from collections.abc import Sequence
from dataclasses import dataclass

from percept.data.wording import drop_cautions
from percept.networks.settings import NetworkConfig
from percept.paradigms.magnitude.summary import DataSummary
from percept.report.content import counted, listed, number

CITATION = "Tsfasman et al. (2022, doi:10.1371/journal.pone.0273643)"
SYNTHETIC = "The data is synthetic: these numbers say nothing about people. Give your own with --data."
POOR_RMSE = 0.1
POOR_R = 0.9
CELLS_TO_JUDGE_R = 10
READOUTS = {
    "trained": "A reproduction was the network's prediction of the ramp's end, at step 20.",
    "paper": "As in the paper, a reproduction was the network's output at step 21 minus that at step 0.",
}


@dataclass(frozen=True)
class StimulusRange:
    conditions: Sequence[str]
    low: float
    high: float
    origin: float
    scale: float


@dataclass(frozen=True, kw_only=True)
class TrainingSummary:
    r: float | None
    rmse: float
    nll: float
    synthetic: bool
    recipe: str
    readout: str
    networks: int
    diverged: Sequence[int]
    poor_fit: bool
    units: int
    tau: float
    sensor_variance: float
    conditions: Sequence[str]
    """In the order that gives each its colour in every report."""
    ranges: Sequence[StimulusRange]
    beyond_scale: int
    """Responses that lie beyond what a network can answer."""
    data: DataSummary

    @property
    def stamp(self) -> str:
        return "synthetic data" if self.synthetic else ""

    def titled(self, title: str) -> str:
        return f"{title}: {self.data.name}"

    def cautions(self) -> list[str]:
        cautions = [SYNTHETIC] if self.synthetic else []
        if self.diverged:
            cautions.append(f"Diverged, and left out of every result: network {', '.join(map(str, self.diverged))}.")
        if self.poor_fit:
            cautions.append(
                f"The fit is poor (r = {number(self.r)}, RMSE = {number(self.rmse)}), so any H matched "
                "with these networks is unreliable. Check the data with `percept inspect`, or train for more steps."
            )
        return [*cautions, *self.data.cautions, *drop_cautions(self.data.dropped)]

    def methods(self) -> str:
        origin = "published by the authors" if self.recipe == "published" else f"trained with the {self.recipe} recipe"
        return (
            f"We used {counted(self.networks, 'S-CTRNN')} after {CITATION}, {origin}. "
            f"{shape_sentence(self.units, self.tau, self.sensor_variance)} {self._placement()} {READOUTS[self.readout]}"
        )

    def _placement(self) -> str:
        first, ramps = self.ranges[0], "were presented as ramps of 22 steps"
        if len(self.ranges) == 1 and first.origin == 0:
            return f"Magnitudes were divided by {first.scale:.4g} and {ramps}."
        spans = [f"{each.low:.4g} to {each.high:.4g}" for each in self.ranges]
        which = "The stimuli" if len(spans) == 1 else f"Each of {len(spans)} ranges of stimuli ({listed(spans)})"
        return (
            f"{which} {'were' if len(spans) == 1 else 'was'} shifted and scaled, with the responses, to lie where the "
            f"paper's stimuli lie, and magnitudes {ramps}."
        )


def shape_sentence(units: int, tau: float, sensor_variance: float) -> str:
    return (
        f"Each had {units} units, a time constant of {tau:g}, a sensor variance of {sensor_variance:g} and one learned "
        "initial state per subject and condition."
    )


def training_sentence(config: NetworkConfig) -> str:
    if config.recipe == "paper":
        return (
            f"Training followed the paper: Adam at a rate of {config.paper.rate:g}, "
            f"on all trials at once, for {config.paper.steps:,} epochs."
        )
    return (
        f"Training used percept's fast recipe: the SOAP optimiser, for {config.fast.steps:,} steps on stratified "
        f"batches of {config.fast.batch} trials, at a peak rate of {config.fast.rate:g}."
    )


def noise_phrase(draws: int | None, sample: bool) -> str:
    return f"{counted(draws or 1, 'draw')} of the posterior noise" if sample else "no posterior sampling"
