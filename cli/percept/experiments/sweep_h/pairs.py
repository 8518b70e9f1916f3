"""Which conditions and groups are matched with which, and on whose cells."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.config import Config
from percept.networks.run import TrainingRun
from percept.networks.sweeping import by_mean_index
from percept_models.statistics.comparisons import Design, choose_design


@dataclass(frozen=True)
class Pair:
    """A condition against the reference; or, with a `group`, that group against the reference within a condition."""

    condition: str
    group: str
    reference: str
    other_cells: np.ndarray
    reference_cells: np.ndarray
    """One for each subject, or -1."""
    design: Design | None
    """With the other side first. None if the two sides have no range of stimuli in common."""
    comparisons: int = 1
    """How many pairs a reference that was chosen from the data could have made."""

    @property
    def other(self) -> str:
        return self.group or self.condition

    @property
    def level(self) -> float:
        return 1 - 0.05 / self.comparisons

    def counted_cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The other side's and the reference's. In a paired design they line up by subject."""
        assert self.design is not None
        return self.other_cells[self.design.first], self.reference_cells[self.design.second]


def _within_ranges(other: np.ndarray, reference: np.ndarray, ranges: np.ndarray) -> Design | None:
    """Paired subjects count if their own two cells share a range. Otherwise only the fullest shared range does."""
    design = choose_design(other >= 0, reference >= 0)
    if design.paired:
        alike = design.first & (ranges[other] == ranges[reference])
        return Design(True, alike, alike) if alike.any() else None
    sizes = [
        np.bincount(ranges[cells], minlength=ranges.max() + 1)
        for cells in (other[design.first], reference[design.second])
    ]
    if not (shared := np.minimum(*sizes)).any():
        return None
    fullest = shared.argmax()
    return Design(False, design.first & (ranges[other] == fullest), design.second & (ranges[reference] == fullest))


def _pair(condition: str, group: str, name: str, other: pd.Series, reference: pd.Series, ranges: np.ndarray) -> Pair:
    cells = [each.fillna(-1).to_numpy(int) for each in (other, reference)]
    return Pair(condition, group, name, cells[0], cells[1], _within_ranges(cells[0], cells[1], ranges))


def condition_pairs(config: Config, run: TrainingRun) -> tuple[list[str], list[Pair]]:
    """The references, and the pairs. Unless one is configured, each range has its own reference."""
    cells, ranges = run.study.by_subject(np.arange(len(run.study.cells))), run.ensemble.placement.range
    remaining = by_mean_index(run.indices, config.reference, "reference")
    references: list[str] = []
    pairs, comparisons = {}, 0
    while remaining and not (references and config.reference):
        reference, *others = remaining
        references.append(reference)
        for name in others:
            pair = _pair(name, "", reference, cells[name], cells[reference], ranges)
            if pair.design or name not in pairs:
                pairs[name] = pair
        remaining = [name for name in others if not pairs[name].design]
        comparisons += math.comb(1 + len(others) - len(remaining), 2)
    comparisons = 1 if config.reference else max(comparisons, 1)
    return references, [replace(pairs[name], comparisons=comparisons) for name in cells if name in pairs]


def group_pairs(config: Config, run: TrainingRun) -> list[Pair]:
    if (group := run.study.group) is None:
        return []
    cells, ranges = run.study.by_subject(np.arange(len(run.study.cells))), run.ensemble.placement.range
    means = run.indices.groupby(group).mean().T
    reference, *others = by_mean_index(means, config.reference_group, "reference_group")
    comparisons = 1 if config.reference_group else max(math.comb(len(others) + 1, 2), 1)
    pairs = []
    for condition in cells:
        for name in sorted(others):
            other, own = (cells[condition].where(group == each) for each in (name, reference))
            if other.notna().any() and own.notna().any():
                pairs.append(replace(_pair(condition, name, reference, other, own, ranges), comparisons=comparisons))
    return pairs
