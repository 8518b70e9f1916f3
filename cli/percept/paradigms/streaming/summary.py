"""What a run records about listeners' data, and how a methods section words it. Imports no pandas."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from percept.data.wording import exclusions, in_words
from percept.paradigms.streaming.settings import Form
from percept.report.content import counted

FORMS = {"keys": "key holds", "phases": "a table of phases", "samples": "sampled reports", "curves": "buildup curves"}
NOTABLE_LOSS = 0.003
"""In nats per phase. Where all listeners agree, as in always opening with one stream, any loss is significant."""
EARLY_S = 10.0
"""Buildup is summed up as the share of two streams over this much of the start of a trial."""
MEASURES = {
    "first_phase_s": "First phase (s)",
    "later_one_s": "Later phase of one stream (s)",
    "later_two_s": "Later phase of two streams (s)",
    "share_two": "Share of time as two streams",
    "early_share_two": f"Share as two in the first {EARLY_S:g} s",
}
SHORT_NAMES = dict(
    zip(
        MEASURES,
        ("first (s)", "later one (s)", "later two (s)", "share of two", f"in first {EARLY_S:g} s"),
        strict=True,
    )
)


@dataclass(frozen=True, kw_only=True)
class Cleaning:
    """How the rows of a file became phases."""

    rows: int
    reported: int
    """Phases before cleaning."""
    short: int
    """Those that were deleted for being too short."""
    phases: int
    censored: int
    trials: int
    empty_trials: int
    """Left out, because no phase was long enough."""
    unreported_share: float
    """Of the trials' time: before the first key, in gaps and overlaps, and in deleted phases."""


@dataclass(frozen=True, kw_only=True)
class DataSummary:
    name: str
    """Without folders."""
    form: Form
    listeners: int
    semitones: Sequence[float]
    conditions: Sequence[str] = ()
    """Empty if the data name none."""
    averaged_rows: int = 0
    """Single responses of 0 or 1 that were averaged into curves."""
    cleaning: Cleaning | None = None
    dropped: Mapping[str, int] = field(default_factory=dict)
    cautions: Sequence[str] = ()

    @property
    def design(self) -> str:
        values = [f"{value:g}" for value in self.semitones]
        separations = in_words(values) if len(values) <= 10 else f"{values[0]} to {values[-1]}"
        conditions = f" in {counted(len(self.conditions), 'condition')}" if self.conditions else ""
        return f"{counted(self.listeners, 'listener')}{conditions}, at {separations} semitones"


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """How the models were compared on reports."""

    best: str | None
    """The model with the highest held-out score, if there is one."""
    folds: int
    scored_phases: int
    shared_semitones: Sequence[float]
    """Those that were heard in every condition."""


def data_methods(data: DataSummary, trial_s: float | None, latency_s: float) -> str:
    sentences = [f"We analysed {FORMS[data.form]} from {data.name}: {data.design}.", exclusions(data.dropped)]
    if data.averaged_rows:
        sentences.append(f"The curves are each listener's means of {data.averaged_rows:,} single responses of 0 or 1.")
    if data.form == "keys":
        sentences.append("A percept was taken to be reported while exactly one key was down.")
    if data.form == "samples":
        sentences.append("A percept was taken to change midway between two samples.")
    if cleaning := data.cleaning:
        sentences.append(
            f"Of {counted(cleaning.reported, 'reported phase')}, we deleted the {cleaning.short:,} under 0.5 s. Each "
            "remaining phase lasted until the other percept began; the first began with the trial, and the last was "
            f"censored at its end, after {trial_s:g} s. This left {counted(cleaning.phases, 'phase')} in "
            f"{counted(cleaning.trials, 'trial')}."
        )
        if cleaning.empty_trials:
            sentences.append(f"We excluded {counted(cleaning.empty_trials, 'trial')} in which no phase lasted 0.5 s.")
    if latency_s:
        sentences.append(f"We took {latency_s:g} s off every time, for the delay of the key press.")
    return " ".join(sentences)
