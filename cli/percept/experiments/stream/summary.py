"""What a `stream` run stores in summary.json, beside its finding and headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from percept.paradigms.streaming.summary import DataSummary


@dataclass(frozen=True, kw_only=True)
class CurveFit:
    parameters: Mapping[str, float]
    folds: int
    tones: int
    evaluations: int


@dataclass(frozen=True, kw_only=True)
class Comparison:
    best: str | None
    """The model with the highest held-out score, if there is one."""
    folds: int
    scored_phases: int
    shared_semitones: Sequence[float]
    """Those that were heard in every condition."""


@dataclass(frozen=True, kw_only=True)
class Summary:
    data: DataSummary | None = None
    fit: CurveFit | None = None
    comparison: Comparison | None = None
    headline_at: Mapping[str, str] = field(default_factory=dict)
    """For the map and for buildup, which curve the headline describes."""
    cautions: Sequence[str] = ()
