"""Where a simulated listener's curves cross their landmarks: the boundaries of a map, and the rise of a buildup."""

from typing import NamedTuple

import numpy as np

from percept.paradigms.streaming.units import Spacing, Timing
from percept_models.streaming import curves
from percept_models.streaming.mixture import FEWEST_TONES


class Boundary(NamedTuple):
    """A row of `boundaries`. Limits are in units of df."""

    w: str
    soa: float
    boundary: float | None
    width: float | None
    boundary_low: float | None
    boundary_high: float | None
    width_low: float | None
    width_high: float | None
    window: int
    soa_ms: float
    boundary_semitones: float | None
    width_semitones: float | None
    note: str


class Rise(NamedTuple):
    """A row of `buildup_landmarks`."""

    w: str
    df: float
    semitones: float
    plateau: float | None
    half_rise: float | None
    half_rise_seconds: float | None
    soa: float
    soa_ms: float
    note: str


def times(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def _boundary_note(p: np.ndarray, window: int, boundary: float | None, width: float | None) -> str:
    if window < FEWEST_TONES:
        return f"always integrated: memory holds fewer than {FEWEST_TONES} tones"
    if boundary is None:
        return "no boundary: P " + ("stays below 0.5" if p.max() < 0.5 else "is at least 0.5 from the start")
    return "no width: P does not rise from 0.2 to 0.8" if width is None else ""


def find_boundary(
    w: str, timing: Timing, window: int, df: np.ndarray, p: np.ndarray, trials: int, semitones_per_unit: float
) -> Boundary:
    boundary, width = curves.crossing(df, p, 0.5), curves.width(df, p)
    limits = (None, None) if boundary is None else curves.crossing_limits(df, p, 0.5, trials)
    widths = (None, None) if width is None else curves.width_limits(df, p, trials)
    physical = times(boundary, semitones_per_unit), times(width, semitones_per_unit)
    note = _boundary_note(p, window, boundary, width)
    return Boundary(w, timing.soa, boundary, width, *limits, *widths, window, timing.soa_ms, *physical, note)


def find_rise(w: str, timing: Timing, spacing: Spacing, p: np.ndarray) -> Rise:
    plateau, half_rise = curves.plateau(p), curves.half_rise(p)
    note = "" if half_rise is not None else "no half-rise: P does not rise through half the plateau"
    if plateau is None:
        note = f"no plateau: it needs {curves.PLATEAU_TONES} tones"
    return Rise(w, *spacing, plateau, half_rise, times(half_rise, timing.seconds_per_tone), *timing, note)
