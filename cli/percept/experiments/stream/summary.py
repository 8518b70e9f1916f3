"""What a `stream` run stores in summary.json, beside its finding and headline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from percept.paradigms.streaming.summary import Comparison, DataSummary


@dataclass(frozen=True, kw_only=True)
class CurveFit:
    parameters: Mapping[str, float]
    folds: int
    tones: int
    evaluations: int


@dataclass(frozen=True, kw_only=True)
class Summary:
    data: DataSummary | None = None
    fit: CurveFit | None = None
    comparison: Comparison | None = None
    headline_at: Mapping[str, str] = field(default_factory=dict)
    """For the map and for buildup, which curve the headline describes."""
    cautions: Sequence[str] = ()
