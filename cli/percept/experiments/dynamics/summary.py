"""What an analysis of hidden states records."""

from collections.abc import Sequence
from dataclasses import dataclass

from percept.networks.summary import TrainingSummary


@dataclass(frozen=True, kw_only=True)
class DynamicsSummary:
    synthetic: bool
    training: TrainingSummary
    network: int
    """The one whose principal components are drawn."""
    share: float
    categories: Sequence[float]
    binned: bool
    trials_in_categories: int
    without_pairs: Sequence[str]
    """Conditions that have no distance."""
