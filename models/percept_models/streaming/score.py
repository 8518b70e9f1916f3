"""One proper log score for every model of bistable reports, whether it has a likelihood or is only simulated.

A phase's class is its separation, whether it is first or later, and its percept. Its duration is scored bin by bin:
in each bin that it reaches and that the trial does not cut short, it either ends or survives.
"""

from typing import NamedTuple

import numpy as np

from percept_models.streaming.phases import TOLERANCE_S, Design, Floats, Integers, Phases, buildup, survival

EDGES_S = np.array([0.0, 1, 2, 4, 8, 16, 32, 64, 128])
BINS = len(EDGES_S) - 1
LEAST_CHANCE = 1e-4
PARTS = ("opening percept", "first phases", "later phases of one stream", "later phases of two streams")


class Counts(NamedTuple):
    """All that the score needs from cleaned phases. Any leading axis runs over groups, such as listeners."""

    ended: Integers
    """By separation, first (0) or later (1), one stream (0) or two (1), and bin. So is the next."""
    survived: Integers
    starts: Integers
    """Trials by separation and opening percept."""


class Chances(NamedTuple):
    """All that the score needs from a model."""

    hazard: Floats
    """h: the chance that a phase at risk in a bin ends there. Its axes are those of `Counts.ended`."""
    q: Floats
    """The chance that a trial opens with two streams, by separation."""


class Prediction(NamedTuple):
    """What a model says about a design: its chances, and its curves at the design's times."""

    hazard: Floats
    q: Floats
    survival: Floats
    """By separation, kind of phase and time."""
    buildup: Floats
    """By separation and time."""


def count(phases: Phases, design: Design, group: Integers | None = None) -> Counts:
    """With `group`, which numbers each phase's group from 0, the counts have a leading axis over groups."""
    shape = (len(design.semitones),) if group is None else (group.max() + 1, len(design.semitones))
    cell = phases.separation if group is None else group * len(design.semitones) + phases.separation
    # A bin that the trial cuts short could show an ending but never a survival, which would inflate its hazard.
    whole_bins = np.searchsorted(EDGES_S[1:], design.trial_s - phases.onset + TOLERANCE_S, "right")
    last_bin = np.searchsorted(EDGES_S[1:], phases.duration + TOLERANCE_S, "right")
    ends = last_bin < whole_bins
    place = ((cell * 2 + ~phases.first) * 2 + phases.two) * (BINS + 1) + np.minimum(last_bin, whole_bins)

    def tally(places: Integers) -> Integers:
        return np.bincount(places, minlength=np.prod(shape) * 4 * (BINS + 1)).reshape(*shape, 2, 2, BINS + 1)

    reaching = np.flip(np.flip(tally(place), -1).cumsum(-1), -1)
    return Counts(tally(place[ends])[..., :BINS], reaching[..., 1:], reaching[..., 0, :, 0])


def opening_chance(starts: Integers) -> Floats:
    return (starts[..., 1] + 0.5) / (starts.sum(-1) + 1)


def chances(simulated: Counts) -> Chances:
    """Half a count each way keeps an event that a simulator never showed from being called impossible."""
    hazard = (simulated.ended + 0.5) / (simulated.ended + simulated.survived + 1)
    return Chances(hazard, opening_chance(simulated.starts))


def predict_from(simulated: Phases, design: Design) -> Prediction:
    curves = buildup(simulated, design.buildup_times, simulated.separation, len(design.semitones), design.trial_s)
    return Prediction(*chances(count(simulated, design)), survival(simulated, design), curves)


def score_parts(counts: Counts, model: Chances | Prediction) -> Floats:
    """The log score in nats, with last axes over separations and `PARTS`. A class with no data scores 0."""

    def log_score(yes: Integers, no: Integers, chance: Floats) -> Floats:
        clipped = np.clip(chance, LEAST_CHANCE, 1 - LEAST_CHANCE)
        return np.where(yes + no > 0, yes * np.log(clipped) + no * np.log1p(-clipped), 0)

    opening = log_score(counts.starts[..., 1], counts.starts[..., 0], model.q)
    classes = log_score(counts.ended, counts.survived, model.hazard).sum(-1)
    first, later = classes[..., 0, :], classes[..., 1, :]
    return np.stack([opening, first.sum(-1), later[..., 0], later[..., 1]], -1)
