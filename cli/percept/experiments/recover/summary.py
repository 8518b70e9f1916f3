"""What a recovery of H records, and its finding."""

from collections.abc import Sequence
from dataclasses import dataclass

from percept.networks.summary import TrainingSummary
from percept.report.content import number, span

BEYOND = "beyond the sweep"


@dataclass(frozen=True, kw_only=True)
class Performance:
    """A row of the `power` table. None is a value beyond the swept range."""

    true_h: float
    subjects: int
    trials: int
    median: float | None
    estimates_low: float | None
    estimates_high: float | None
    median_low: float | None
    median_high: float | None
    coverage: float
    power: float
    open: float

    @property
    def typical_interval(self) -> str:
        return span(self.median_low, self.median_high, ".3g", BEYOND)


@dataclass(frozen=True, kw_only=True)
class RecoverySummary:
    synthetic: bool
    training: TrainingSummary
    reference: str
    paired: bool
    designs: Sequence[Performance]

    def finding(self) -> str:
        first, *others = self.designs
        count = f"{first.subjects:,} subjects"
        people = f"{count} in both conditions" if self.paired else f"two groups of {count}"
        more = f" The table has {len(others)} more." if others else ""
        return (
            f"In studies simulated from {self.training.data.name}, with {people} and {first.trials:,} trials per cell, "
            f"a true H_prior of {first.true_h:g} was estimated as {number(first.median, '.3g', BEYOND)} (median), with "
            f"a typical 95% interval of {first.typical_interval}. The intervals covered it in {first.coverage:.0%} of "
            f"the studies, and {first.power:.0%} found a difference from H = 1.{more}"
        )
