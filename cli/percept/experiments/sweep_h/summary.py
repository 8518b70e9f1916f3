"""What a sweep records, and its finding."""

from collections.abc import Sequence
from dataclasses import dataclass

from percept.networks.summary import TrainingSummary
from percept.report.content import span

MOST_IN_A_SENTENCE = 4
MATCHED, NO_INTERVAL = "matched", "no interval"
OUTSIDE, OTHER_RANGE = "outside the swept range", "different range of stimuli"


@dataclass(frozen=True, kw_only=True)
class MatchRow:
    """A row of the `matches` table. None is a value that does not exist."""

    parameter: str
    condition: str
    group: str | None = None
    reference: str
    swept: str | None = None
    h: float | None = None
    low: float | None = None
    high: float | None = None
    status: str
    reliable: bool = False
    level: float
    difference: float | None = None
    difference_low: float | None = None
    difference_high: float | None = None
    differs: bool = False
    p: float | None = None
    design: str | None = None
    n: int | None = None
    n_reference: int | None = None
    power_law_difference: float | None = None
    target_mean: float | None = None
    mean_at_one: float | None = None
    mean_at_match: float | None = None
    rmse_at_one: float | None = None
    rmse_at_match: float | None = None

    @property
    def name(self) -> str:
        return f"{self.group} in {self.condition}" if self.group else self.condition

    @property
    def is_reversed(self) -> bool:
        return self.swept is not None and self.swept != self.reference

    @property
    def percent(self) -> str:
        return f"{100 * self.level:.{3 if self.level < 0.999 else 6}g}%"

    @property
    def interval(self) -> str:
        return span(self.low, self.high, ".3g", "beyond the sweep") if self.status == MATCHED else "none"

    def clause(self) -> str:
        against = f"{self.name}, against {self.reference},"
        if self.status == OTHER_RANGE:
            return f"{against} has no match, because their stimuli lie in different ranges"
        if self.h is None:
            return f"{against} has no match within the swept range"
        remarks = [
            f"{self.percent} interval {self.interval}" if self.status == MATCHED else "no interval from one subject"
        ]
        if self.status == MATCHED and not self.differs:
            remarks.append("no clear difference")
        if not self.reliable:
            remarks.append("unreliable")
        return f"{against} is matched at H_prior {self.h:.3g} ({'; '.join(remarks)})"


@dataclass(frozen=True, kw_only=True)
class SweepSummary:
    synthetic: bool
    training: TrainingSummary
    reference: str
    """The first, where ranges have their own."""
    reference_chosen: bool
    level: float
    matches: Sequence[MatchRow]

    @property
    def prior_matches(self) -> list[MatchRow]:
        return [row for row in self.matches if row.parameter == "prior"]

    def finding(self) -> str:
        # A difference between groups is what a study with groups is about.
        rows, name = sorted(self.prior_matches, key=lambda row: not row.group), self.training.data.name
        if not rows:
            return f"In {name} only one condition can be compared, so there is no match, only the sweeps."
        clauses = [row.clause() for row in rows[:MOST_IN_A_SENTENCE]]
        if len(rows) > len(clauses):
            clauses.append(f"the table has {len(rows) - len(clauses)} more")
        sentences = [f"By the mean regression index in {name}, {'; '.join(clauses)}."]
        errors = [(row.rmse_at_one, row.rmse_at_match) for row in rows if row.rmse_at_one and row.rmse_at_match]
        if worse := sum(after > 1.01 * before for before, after in errors):
            share = f"{worse} of the {len(errors)} matches" if worse < len(errors) else "every match"
            sentences.append(
                f"A match is of the slope alone: the responses are predicted worse at {share} than at H = 1."
            )
        if self.training.poor_fit:
            sentences.append("The networks fit poorly, so these matches are unreliable.")
        return " ".join(sentences)
