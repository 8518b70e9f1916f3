"""The two models of bistable reports that have no likelihood. They are fitted by playing trials and scoring those."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray

from percept_models.fitting.parameters import Model, Parameter
from percept_models.fitting.search import Cost, Search
from percept_models.streaming import competition
from percept_models.streaming.dynamics import Fluctuation, fluctuate, reported_percept
from percept_models.streaming.judgment import judge
from percept_models.streaming.listener import Listener, aba, listen, precision
from percept_models.streaming.phases import Design, Phases, clean, from_steps
from percept_models.streaming.score import Counts, Prediction, chances, count, predict_from, score_parts

Values = Mapping[str, float]

USUAL_START = Fluctuation(mean=-2.0, sd=1.5, tau=200.0, w_start=-4.0)
USUAL_LISTENER = Listener()
W_RANGE = (-9.0, 1.0, 9.0)
"""The least log10 W that a search tells apart, the one that most favours two streams, and the greatest."""


class Simulator(Model, Protocol):
    def play(self, values: Values, design: Design, rng: np.random.Generator, trials: int) -> Phases:
        """Synthetic reports, not yet cleaned: `trials` trials at each separation."""

    def rehearse(self, values: Values, design: Design, seed: int, trials: int) -> Phases:
        """The same for a search, with one noise for all values."""


@dataclass(frozen=True)
class Mixture:
    """The listener of Kashino, Adachi & Hirose (2013), with the drift of W set free."""

    name: ClassVar[str] = "mixture"
    start: Fluctuation = USUAL_START
    listener: Listener = USUAL_LISTENER
    """All but its W."""
    semitones_per_unit: float = 0.25
    ms_per_unit: float = 10.0
    hold: int = 1

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        """Without a `w_start`, the first tone's w is drawn from its stationary distribution."""
        mean, sd, tau, w_start = self.start
        opening = {} if w_start is None else {"w_start": Parameter(-8, 8, w_start, step=-1.5, label="first log10 W")}
        return opening | {
            "mean": Parameter(-6, 6, mean, step=0.5, label="mean of log10 W"),
            "sd": Parameter(0, 4, sd, step=0.5, label="SD of log10 W"),
            "tau": Parameter(1, 1e5, tau, log_offset=0, step=0.7, label="time constant of W (time units)"),
        }

    def tones(self, design: Design) -> NDArray[np.float64]:
        """By separation and tone. Tone k, from 1, falls at 4/3 k soa."""
        count = math.ceil(design.trial_s / design.seconds_per_tone - 1e-6) - 1
        return aba(np.array(design.semitones) / self.semitones_per_unit, count)

    def reports(self, segregated: NDArray[np.bool_], design: Design) -> Phases:
        percept = segregated if self.hold == 1 else reported_percept(segregated, self.hold)
        return from_steps(np.pad(percept, ((0, 0), (0, 0), (1, 0))), design.seconds_per_tone, design.trial_s)

    def play(self, values: Values, design: Design, rng: np.random.Generator, trials: int) -> Phases:
        listener, soa = self.listener._replace(w=Fluctuation(**values)), design.soa_ms / self.ms_per_unit
        segregated = [listen(rng, listener, tones, soa, trials).segregated for tones in self.tones(design)]
        return self.reports(np.array(segregated), design)

    def rehearse(self, values: Values, design: Design, seed: int, trials: int) -> Phases:
        """Only W changes during a search, so each window is judged once, for the range of W that splits it."""
        drift, least, most = _splitting_ranges(replace(self, start=Fluctuation()), design, seed, trials)
        w = fluctuate(drift, design.soa_ms / self.ms_per_unit, Fluctuation(**values))
        return self.reports((least < w) & (w < most), design)


@lru_cache(maxsize=2)
def _splitting_ranges(model: Mixture, design: Design, seed: int, trials: int) -> NDArray[np.float32]:
    """The noise that drives w, and the least and greatest w at which each window is heard as two streams.

    Bisection takes a tenth of the judgments of a whole search, and every fold shares it. It assumes that the
    values which split a window form one range around W = 10. The reported scores never rest on that.
    """
    tones, listener = model.tones(design), model.listener
    window, (lowest, best, highest) = listener.window(design.soa_ms / model.ms_per_unit), W_RANGE
    error, drift = np.random.default_rng(seed).standard_normal((2, len(tones), trials, tones.shape[1]), np.float32)

    def ends(heard: NDArray, dtype: type[np.floating]) -> list[NDArray]:
        def splits(w: NDArray | float) -> NDArray[np.bool_]:
            return judge(heard, 10.0**w, window, listener.prior, dtype).segregated

        def bisected(outside: float, halvings: int) -> NDArray:
            w, reach = np.full(heard.shape, (best + outside) / 2, np.float32), (outside - best) / 4
            for _ in range(halvings):
                w, reach = w + np.where(splits(w), reach, -reach), reach / 2
            return w

        return [np.where(splits(best), bisected(lowest, 7), np.inf), bisected(highest, 3)]

    ranges = [
        ends(own + listener.noise * noise, precision(listener, own.max(), window))
        for own, noise in zip(tones, error, strict=True)
    ]
    return np.array([drift, *np.swapaxes(ranges, 0, 1)], np.float32)


@dataclass(frozen=True)
class Competition:
    """The model of Rankin, Sussman & Rinzel (2015). A search frees four of its seven parameters."""

    name: ClassVar[str] = "competition"
    start: competition.Circuit = competition.PUBLISHED["local"]

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return {
            "g": Parameter(0, 1, self.start.g, step=0.04, label="strength of adaptation"),
            "gamma": Parameter(0, 1, self.start.gamma, step=0.08, label="SD of the noise"),
            "sp": Parameter(0.02, 100, self.start.sp, log_offset=0, step=-0.7, label="spread of the input (semitones)"),
            "be": Parameter(0, 3, self.start.be, step=0.25, label="strength of recurrent excitation"),
        }

    def play(self, values: Values, design: Design, rng: np.random.Generator, trials: int) -> Phases:
        return competition.simulate(self.start._replace(**values), design, rng, trials)

    def rehearse(self, values: Values, design: Design, seed: int, trials: int) -> Phases:
        return self.play(values, design, np.random.default_rng(seed), trials)


def search_cost(model: Simulator, listeners: Counts, design: Design, seed: int, trials: int) -> Cost:
    """Minus the listeners' score, in nats per trial, under the chances that the model's own trials give."""

    def cost(values: Values) -> float:
        played = count(clean(model.rehearse(values, design, seed, trials), design.trial_s), design)
        return float(-score_parts(listeners, chances(played)).sum() / listeners.starts.sum())

    return cost


def fit_simulator(
    model: Simulator, phases: Phases, design: Design, seed: int = 0, trials: int = 50, evaluations: int = 120
) -> tuple[Values, Prediction]:
    """Fits a simulator to cleaned phases in one call, and predicts from 200 fresh trials."""
    cost = search_cost(model, count(phases, design), design, seed, trials)
    values = Search(model.parameters, evaluations=evaluations).advance(cost).values
    assert values is not None
    played = model.play(values, design, np.random.default_rng([seed, 1]), 200)
    return values, predict_from(clean(played, design.trial_s), design)
