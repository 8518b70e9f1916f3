"""Reports of one stream or two, as phases. People and models are cleaned and described by the same functions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

SHORTEST_S = 0.5
"""A shorter phase is taken for a slip of the finger, and deleted."""
TOLERANCE_S = 1e-6
BUILDUP_S = 30.0
KINDS = ("first", "later one", "later two")
"""The kinds of phase whose durations are described."""


class Design(NamedTuple):
    """What the listeners heard."""

    semitones: tuple[float, ...]
    trial_s: float
    soa_ms: float = 125.0
    """From one tone's onset to the next, which is a quarter of the ABA_ cycle."""

    @property
    def seconds_per_tone(self) -> float:
        return self.soa_ms * 4 / 3 / 1000

    @property
    def buildup_times(self) -> Floats:
        return np.arange(0.5, min(BUILDUP_S, self.trial_s) + TOLERANCE_S, 0.5)

    @property
    def survival_times(self) -> Floats:
        return np.geomspace(SHORTEST_S, self.trial_s, 48, endpoint=False)


class Phases(NamedTuple):
    """One entry per phase, in order of trial and then of onset."""

    trial: Integers
    separation: Integers
    """A place in `Design.semitones`."""
    two: Mask
    """Whether two streams were heard."""
    onset: Floats
    duration: Floats

    def select(self, which: Mask | Integers) -> "Phases":
        return Phases._make(column[which] for column in self)

    @property
    def first(self) -> Mask:
        """Of cleaned phases, like the next two."""
        return self.onset == 0

    def censored(self, trial_s: float) -> Mask:
        return self.onset + self.duration >= trial_s - TOLERANCE_S

    @property
    def kind(self) -> Integers:
        """A place in `KINDS`."""
        return np.where(self.first, 0, 1 + self.two)


def starts_anew(*columns: NDArray) -> Mask:
    """Marks the first entry, and each at which any of the columns changes."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return changed


def from_onsets(trial: Integers, separation: Integers, two: Mask, onset: Floats, trial_s: float) -> Phases:
    """Each report lasts until the other percept begins, and the last one until the trial ends."""
    kept = np.flatnonzero(starts_anew(trial, two))
    trial, onset = trial[kept], onset[kept]
    end = np.where(np.roll(starts_anew(trial), -1), trial_s, np.roll(onset, -1))
    return Phases(trial, separation[kept], two[kept], onset, end - onset)


def from_steps(two: Mask, step_s: float, trial_s: float) -> Phases:
    """From a simulator's percept by separation, trial and time, where step k begins at `k * step_s`."""
    begins = np.ones_like(two)
    np.not_equal(two[..., 1:], two[..., :-1], out=begins[..., 1:])
    places = np.flatnonzero(begins)
    trial, step = np.divmod(places, two.shape[-1])
    return from_onsets(trial, trial // two.shape[1], two.ravel()[places], step * step_s, trial_s)


def from_holds(trial: Integers, separation: Integers, two: Mask, down: Floats, up: Floats) -> Phases:
    """A percept is reported while exactly one of the two keys is down. The holds may come in any order."""
    time = np.concatenate([down, up])
    order = np.lexsort((time, np.tile(trial, 2)))
    time, change = time[order], np.repeat([1, -1], len(down))[order]
    hold = order % len(down)
    trial, separation, two = trial[hold], separation[hold], two[hold]
    # Every key is up at the end of a trial, so the counts can run on through all trials.
    state = (np.cumsum(change * ~two) > 0) + 2 * (np.cumsum(change * two) > 0)
    settled = np.flatnonzero(np.roll(starts_anew(trial, time), -1))
    begins = settled[starts_anew(trial[settled], state[settled])]
    spans = Phases(trial[begins], separation[begins], state[begins] == 2, time[begins], np.diff(time[begins], append=0))
    return spans.select(np.isin(state[begins], (1, 2)))


def from_samples(trial: Integers, separation: Integers, two: Mask, time: Floats, trial_s: float) -> Phases:
    """From reports at given times, in order. The percept changes midway between two samples."""
    onset = np.where(starts_anew(trial), 0, (time + np.roll(time, 1)) / 2)
    return from_onsets(trial, separation, two, onset, trial_s)


def clean(reports: Phases, trial_s: float) -> Phases:
    """Deletes short phases, and fills every gap: the first survivor starts at 0, and the last ends with the trial.

    A trial with no survivor disappears.
    """
    kept = reports.select(reports.duration >= SHORTEST_S - TOLERANCE_S)
    onset = np.where(starts_anew(kept.trial), 0.0, kept.onset)
    return from_onsets(kept.trial, kept.separation, kept.two, onset, trial_s)


def buildup(phases: Phases, times: Floats, group: Integers, groups: int, trial_s: float) -> Floats:
    """The share of each group's trials in which two streams are heard at each time. NaN for a group with none."""
    end = np.where(phases.censored(trial_s), np.inf, phases.onset + phases.duration)
    steps = np.zeros((groups, len(times) + 1))
    for edge, change in ((phases.onset, 1), (end, -1)):
        np.add.at(steps, (group[phases.two], np.searchsorted(times, edge[phases.two] - TOLERANCE_S)), change)
    trials = np.bincount(group[phases.first], minlength=groups)
    return steps.cumsum(axis=1)[:, :-1] / np.where(trials, trials, np.nan)[:, None]


def kaplan_meier(duration: Floats, censored: Mask, times: Floats) -> Floats:
    """The share of phases that last longer than each time. NaN once the last phase has been censored."""
    if not len(duration):
        return np.full(len(times), np.nan)
    order = np.lexsort((censored, duration.round(6)))
    surviving = np.cumprod(np.append(1, 1 - ~censored[order] / np.arange(len(order), 0, -1)))
    passed = np.searchsorted(duration[order].round(6), times, "right")
    return np.where((passed == len(order)) & (surviving[-1] > 0), np.nan, surviving[passed])


def survival(phases: Phases, design: Design) -> Floats:
    """Survivor curves by separation, kind and time."""
    censored, cell = phases.censored(design.trial_s), phases.separation * len(KINDS) + phases.kind
    curves = [
        kaplan_meier(phases.duration[cell == each], censored[cell == each], design.survival_times)
        for each in range(len(design.semitones) * len(KINDS))
    ]
    return np.reshape(curves, (len(design.semitones), len(KINDS), -1))
