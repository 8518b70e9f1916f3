"""What a run records about its data, and how a report words it. Imports no pandas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any, Self

from percept.data.wording import exclusions, in_words
from percept.report.content import counted

SYNTHETIC_NAME = "the built-in synthetic study"
SYNTHETIC = "The data is a built-in synthetic study, not people's. Give your own with --data."
SMALL_CELL_RULE = (
    "fewer than 5 trials, or less than a fifth of the median cell of its condition in both its number of trials and "
    "the sum of squared deviations of its stimuli"
)
_CRITERIA = {
    "placeholder response": "whose response was a code for no answer",
    "wild response": "whose response was negative or more than three times the largest stimulus",
    "wild stimulus": "whose stimulus was more than three times all ordinary ones",
    "trial in a cell with one stimulus value": "from cells with only one stimulus value",
}


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """What a study's tables cannot say about it."""

    name: str
    """The data's name, without folders."""
    synthetic: bool = False
    unit: str | None = None
    ordered: bool = False
    """Whether the order of presentation is known."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    """How many rows were left out, by reason."""
    criteria: Mapping[str, str] = field(default_factory=dict)
    """The wording of each reason whose criterion depends on the data."""
    preparation: Sequence[str] = ()
    """Sentences on how magnitudes were converted and put in order."""
    cautions: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class DataSummary(Provenance):
    """The field `data` of a run's summary. Its cautions name each cell that is too small to compare."""

    trials: int
    subjects: int
    conditions: int
    cells: int
    stimulus_range: tuple[float, float]
    small_cells: int = 0
    groups: Mapping[str, int] = field(default_factory=dict)
    """The number of subjects in each."""
    covariates: Sequence[str] = ()

    @classmethod
    def from_format1(cls, data: Mapping[str, Any]) -> Self:
        """From `summary["data"]` of a run of format 1, which stored no cautions and left no cell out."""
        counts = {key: data[key] for key in ("trials", "subjects", "conditions", "cells", "dropped")}
        low, high = data["stimulus_range"]
        name = PureWindowsPath(data["source"]).name  # It splits at either kind of slash.
        return cls(name=name, synthetic=name == SYNTHETIC_NAME, stimulus_range=(low, high), **counts)

    def with_unit(self, quantity: str) -> str:
        """For an axis or a column: "Stimulus (ms)"."""
        return f"{quantity} ({self.unit or 'data units'})"


def data_methods(data: DataSummary) -> str:
    """The paragraph of a methods section that describes the data."""
    groups = in_words([f"{count:,} in group {name}" for name, count in data.groups.items()]) if data.groups else ""
    people = counted(data.subjects, "simulated subject" if data.synthetic else "subject")
    low, high = data.stimulus_range
    sentences = [
        f"We analysed {counted(data.trials, 'trial')} from {data.name}: {people}{f' ({groups})' if groups else ''} "
        f"in {counted(data.conditions, 'condition')}, with stimuli from {low:.4g} to {high:.5g}"
        f"{f' {data.unit}' if data.unit else ''}.",
        *data.preparation,
    ]
    if not data.synthetic:
        sentences.append(exclusions(data.dropped, {**_CRITERIA, **data.criteria}))
    if data.small_cells:
        sentences.append(
            f"A cell (one subject in one condition) was left out of all means and tests if it had "
            f"{SMALL_CELL_RULE}; this applied to {counted(data.small_cells, 'cell')}."
        )
    return " ".join(sentences)
