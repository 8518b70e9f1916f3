"""Alternating renewal: each phase's duration is drawn afresh (Steele, Tranchina & Rinzel, 2015).

Theirs has gamma durations and opens with one stream. We add the log-normal, first phases with durations of their
own, and the chance q of opening with two streams.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from percept_models.fitting.likelihood import maximize
from percept_models.fitting.parameters import Parameter
from percept_models.streaming.intervals import LOG_SURVIVAL, log_density
from percept_models.streaming.phases import Design, Floats, Mask, Phases, from_onsets
from percept_models.streaming.score import EDGES_S, Prediction, count, opening_chance

FEWEST_COMPLETE = 5
"""A class with fewer complete phases borrows from its neighbours."""
GRID_S = 0.01
PARAMETERS = {
    "lognormal": {
        "shape": Parameter(0.02, 10, start=1, log_offset=0, label="SD of ln duration"),
        "scale": Parameter(0.01, 1e5, start=5, log_offset=0, label="median (s)"),
    },
    "gamma": {
        "shape": Parameter(0.02, 1000, start=1, log_offset=0, label="shape"),
        "scale": Parameter(1e-3, 1e6, start=5, log_offset=0, label="scale (s)"),
    },
}


class Durations(NamedTuple):
    """A renewal model's values. All but q are by separation, first (0) or later (1), and one stream (0) or two (1)."""

    shape: Floats
    scale: Floats
    q: Floats


@dataclass(frozen=True)
class Renewal:
    name: Literal["lognormal", "gamma"]
    own_first_phase: bool = True
    """Otherwise a first phase lasts as long as a later one of its percept."""

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """Those of one class of phase."""
        return PARAMETERS[self.name]

    def fit(self, phases: Phases, design: Design) -> Durations:
        """Maximum likelihood, class by class. A separation with no phases has NaN."""
        values = np.full((2, len(design.semitones), 2, 2), np.nan)
        for separation in np.unique(phases.separation):
            own = phases.select(phases.separation == separation)
            censored = own.censored(design.trial_s)
            for later, two in np.ndindex(2, 2):
                used = self._class_or_wider(own, censored, bool(later), bool(two))
                values[:, separation, later, two] = self._fit_class(own.duration[used], censored[used])
        return Durations(values[0], values[1], opening_chance(count(phases, design).starts))

    def _class_or_wider(self, phases: Phases, censored: Mask, later: bool, two: bool) -> Mask:
        percept = phases.two == two
        choices = [percept & (phases.first != later), percept] if self.own_first_phase else [percept]
        return next((used for used in choices if (used & ~censored).sum() >= FEWEST_COMPLETE), np.ones_like(percept))

    def _fit_class(self, duration: Floats, censored: Mask) -> tuple[float, float]:
        complete, cut_short = duration[~censored], duration[censored]

        def log_likelihood(p: dict[str, float]) -> Floats:
            ended = log_density(self.name, p["shape"], p["scale"], complete)
            return np.concatenate([ended, LOG_SURVIVAL[self.name](p["shape"], p["scale"], cut_short)])

        values = maximize(log_likelihood, self.parameters).values
        return values["shape"], values["scale"]

    def _log_survival(self, values: Durations, seconds: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return LOG_SURVIVAL[self.name](values.shape[..., None], values.scale[..., None], seconds)

    def predict(self, values: Durations, design: Design) -> Prediction:
        at_edges = self._log_survival(values, EDGES_S)
        # Beyond where the gamma's survivor function underflows, a phase ends for certain.
        hazard = np.where(at_edges[..., 1:] < -690, 1, -np.expm1(np.diff(at_edges)))
        first, later = np.exp(self._log_survival(values, design.survival_times)).swapaxes(0, 1)
        either_first = (1 - values.q[:, None]) * first[:, 0] + values.q[:, None] * first[:, 1]
        survival = np.stack([either_first, later[:, 0], later[:, 1]], axis=1)
        return Prediction(hazard, values.q, survival, self.buildup(values, design.buildup_times))

    def buildup(self, values: Durations, times: Floats) -> Floats:
        """P(two streams) by separation and time: q, plus the integral of u - v.

        With densities f (first) and g (later), the rates of entering two streams and one are
        u = (1 - q) f_one + v * g_one and v = q f_two + u * g_two. Transforms make these convolutions products.
        """
        points = round(times.max() / GRID_S) + 2
        edges = np.maximum(np.arange(points + 1) - 0.5, 0) * GRID_S
        mass = -np.diff(np.exp(self._log_survival(values, edges)))
        # Damping keeps late events from wrapping round to the start of the transform's period.
        damping = np.exp(-5 * np.arange(points) / points)
        (f_one, f_two), (g_one, g_two) = np.moveaxis(np.fft.rfft(mass * damping, 4 * points), 0, 2)
        q = values.q[:, None]
        with np.errstate(invalid="ignore"):
            u = ((1 - q) * f_one + q * f_two * g_one) / (1 - g_one * g_two)
        v = q * f_two + u * g_two
        change = np.fft.irfft(u - v)[:, :points] / damping
        return np.array([np.interp(times, edges[1:], curve) for curve in q + change.cumsum(axis=1)])

    def play(self, values: Durations, design: Design, rng: np.random.Generator, trials: int) -> Phases:
        """Synthetic reports, not yet cleaned: `trials` trials at each separation."""
        trial = np.arange(len(design.semitones) * trials)
        separation, onset = trial // trials, np.zeros(len(trial))
        two = rng.random(len(trial)) < values.q[separation]
        rounds: list[tuple[np.ndarray, ...]] = []
        while len(trial):
            place = (separation, min(len(rounds), 1), two.astype(int))
            rounds.append((trial, separation, two, onset))
            shape, scale = values.shape[place], values.scale[place]
            onset = onset + (rng.gamma(shape, scale) if self.name == "gamma" else rng.lognormal(np.log(scale), shape))
            trial, separation, two, onset = (each[onset < design.trial_s] for each in (trial, separation, ~two, onset))
        trial, separation, two, onset = map(np.concatenate, zip(*rounds, strict=True))
        order = np.argsort(trial, kind="stable")
        return from_onsets(trial[order], separation[order], two[order], onset[order], design.trial_s)
