"""How often a simulated percept switches in one long sequence, and how its intervals are distributed."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from percept.paradigms.streaming.units import Spacing, Timing
from percept.runner.contract import Arrays
from percept_models.statistics.estimates import mean_estimate
from percept_models.streaming import intervals, reported_percept

FIT_COLUMNS = ["hold", "likelihood", "distribution", "shape", "scale", "log_likelihood"]
LEAD_COLUMNS = ["lognormal_lead", "lognormal_lead_se"]


def _names(segregated: np.ndarray) -> pd.Categorical:
    return pd.Categorical.from_codes(segregated.astype(np.int8), ["integrated", "segregated"])


def _fit_rows(durations: np.ndarray, hold: int) -> Iterator[tuple[object, ...]]:
    for likelihood, fits in (
        ("continuous", intervals.fit_continuous(durations)),
        ("whole tones", intervals.fit_whole_tones(durations, hold)),
    ):
        for name, fit in fits.items():
            gap = intervals.advantage(fits["lognormal"], fit)
            lead = (None, None) if name == "lognormal" else (gap.value, gap.error)
            yield hold, likelihood, name, fit.shape, fit.scale, fit.log_likelihood.mean(), *lead


def _histogram(durations: np.ndarray, hold: int) -> pd.DataFrame:
    """Up to the 98th percentile, with each continuous fit's density at the bins' centres."""
    last = np.quantile(durations, 0.98) if len(durations) else 0
    # Wider bins are whole triplets, so that each holds every phase of ABA equally often.
    step = 1 if last <= 80 else 3 * np.ceil(last / 180)
    edges = np.arange((hold - 0.5) % step, last + step, step)
    low, high, fits = edges[:-1], edges[1:], intervals.fit_continuous(durations)
    density = np.histogram(durations, edges)[0] / (max(1, len(durations)) * step)
    fitted = {name: np.exp(intervals.log_density(name, *fit[:2], low + step / 2)) for name, fit in fits.items()}
    absent = dict.fromkeys(("lognormal", "gamma", "normal"), np.nan)
    return pd.DataFrame({"hold": hold, "low": low, "high": high, "density": density} | absent | fitted)


def _statistics(percept: np.ndarray, durations: np.ndarray, seconds_per_tone: float) -> dict[str, object]:
    count, switches = len(durations), int(np.count_nonzero(np.diff(percept, prepend=False)))
    mean = float(durations.mean()) if count else None
    sd = float(durations.std(ddof=1)) if count > 1 else None
    if intervals.can_fit(durations):
        note = ""
    elif count < intervals.FEWEST_INTERVALS:
        note = f"no fit: fewer than {intervals.FEWEST_INTERVALS} intervals" if switches else "no switch"
    else:
        note = "no fit: all intervals are equal"
    return {
        "switches": switches,
        "intervals": count,
        "p_segregated": float(percept.mean()),
        "mean_tones": mean,
        "mean_tones_se": None if sd is None else float(mean_estimate(durations).error),
        "median_tones": float(np.median(durations)) if count else None,
        "cv": None if sd is None or mean is None else sd / mean,
        "mean_seconds": None if mean is None else mean * seconds_per_tone,
        "note": note,
    }


def switching_tables(result: Arrays, holds: Sequence[int], timing: Timing, spacing: Spacing) -> dict[str, pd.DataFrame]:
    """`result` has `segregated` for every tone, and `w` and `margin` for the opening ones."""
    step, opening = timing.seconds_per_tone, len(result["w"])
    tone = np.arange(1, opening + 1)
    trace = {"tone": tone, "seconds": (tone * step).round(9), "w": result["w"], "margin": result["margin"]}
    lengths, statistics, histograms, traces = [], [], [], []
    fits: list[tuple[object, ...]] = []

    for hold in holds:
        percept = reported_percept(result["segregated"], hold)
        segregated, tones = intervals.complete_intervals(percept)
        columns = {"hold": hold, "percept": _names(segregated), "tones": tones, "seconds": (tones * step).round(9)}
        lengths.append(pd.DataFrame(columns))
        stimulus = timing._asdict() | spacing._asdict()
        statistics.append({"hold": hold} | stimulus | _statistics(percept, tones, step))
        fits += _fit_rows(tones, hold)
        histograms.append(_histogram(tones, hold))
        traces.append(pd.DataFrame({"hold": hold, **trace, "percept": _names(percept[:opening])}))
    return {
        "switching": pd.DataFrame(statistics),
        "intervals": pd.concat(lengths, ignore_index=True),
        "interval_fits": pd.DataFrame(fits, columns=FIT_COLUMNS + LEAD_COLUMNS),
        "interval_histogram": pd.concat(histograms, ignore_index=True),
        "trace": pd.concat(traces, ignore_index=True),
    }
