"""Fitting, scoring and simulating any observer on many cells at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from percept_models.fitting.ascent import Rows, Summit
from percept_models.fitting.likelihood import climb, maximize_each
from percept_models.fitting.parameters import Floats, Parameter, Space
from percept_models.fitting.profile import Profile, profile
from percept_models.observers.batch import Batch, Prediction, SinglePrecisionBatch
from percept_models.observers.bayesian import MeasuringObserver
from percept_models.observers.model import Observer
from percept_models.observers.response import Stage
from percept_models.observers.trials import Mask, Trials

QUADRATURE_ERROR = 0.05
"""In nats. A cell whose likelihood changes by more with twice the nodes is fitted again with those."""
MOST_NODES = 512
SPREAD_STARTS = 6
FINE, ROUGH = 1e-7, 1e-4
"""Nats left to gain: where the estimates are reported, and where they only pick a start or give predictions."""
LONG_CELL = 200
"""From this many trials on, single precision saves more on the integrals than compiling them twice costs."""


class Fits(NamedTuple):
    """One row per cell and one column per parameter. A fit that failed has NaN for every number."""

    values: Floats
    low: Floats
    """Of the 95% interval, like `high`. NaN for a fixed parameter, or if no intervals were asked for."""
    high: Floats
    at_bound: Mask
    log_likelihood: Floats


@dataclass(frozen=True)
class Fitter:
    """An observer with its response stage and its fixed values."""

    observer: Observer
    stage: Stage = field(default_factory=Stage)
    fixed: Mapping[str, float] = field(default_factory=dict)
    longest: int = 0
    """The largest `work_size` in the study. Given that, any selection of its cells runs the same compiled code."""

    def __post_init__(self) -> None:
        if self.observer.needs_positive and self.stage.signed_range is not None:
            raise ValueError(f"The model {self.name} needs positive stimuli.")

    @property
    def name(self) -> str:
        return self.observer.name

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {**self.observer.parameters, **self.stage.parameters}

    @property
    def space(self) -> Space:
        return Space(self.parameters, self.fixed)

    def _batch(self, cells: Sequence[Trials]) -> Batch:
        return Batch(self.observer, self.stage, cells, self.longest)

    def _quick_batch(self, cells: Sequence[Trials]) -> Batch | None:
        """In single precision, which more than halves the integrals' time. Only lapses keep it from underflowing."""
        if isinstance(self.observer, MeasuringObserver) and self.longest >= LONG_CELL and self.stage.lapse > 1e-9:
            return SinglePrecisionBatch(self.observer, self.stage, cells, self.longest)
        return None

    def _finer(self) -> "Fitter":
        """With twice the nodes, if the observer has any and may have more."""
        if isinstance(self.observer, MeasuringObserver) and self.observer.nodes < MOST_NODES:
            return replace(self, observer=replace(self.observer, nodes=2 * self.observer.nodes))
        return self

    def fit(self, cells: Sequence[Trials], thorough: bool = True) -> Fits:
        """Maximum likelihood from the declared starts. A thorough fit tries more starts, and gives intervals."""
        batch, space = self._batch(cells), self.space
        if thorough:
            summit, low, high = _with_intervals(batch, self._quick_batch(cells) or batch, space)
        else:
            summit = maximize_each(batch.slopes, space, len(cells), ROUGH)
            low = high = np.full_like(summit.position, np.nan)
        good = summit.converged[:, None]
        values = np.where(good, space.from_search(summit.position), np.nan)
        low, high = (np.where(good & space.free, space.from_search(end), np.nan) for end in (low, high))
        fits = Fits(values, low, high, space.at_bound(values), np.where(summit.converged, summit.value, np.nan))
        if (finer := self._finer()) is not self:
            checked = np.array([each.log_likelihood.sum() for each in self.predict(values, cells)])
            coarse = np.flatnonzero(np.abs(checked - fits.log_likelihood) > QUADRATURE_ERROR).tolist()
            if coarse:
                for column, again in zip(fits, finer.fit([cells[row] for row in coarse], thorough), strict=True):
                    column[coarse] = again
        return fits

    def predict(self, values: Floats, cells: Sequence[Trials]) -> list[Prediction]:
        """For the scored trials of each cell, at that cell's row of `values`. NaN where its fit failed."""
        found = self._finer()._batch(cells).predictions(values)
        return [
            Prediction._make(np.where(np.isnan(row).any(), np.nan, part) for part in each)
            for row, each in zip(values, found, strict=True)
        ]

    def held_out(self, cells: Sequence[Trials], folds: Sequence[np.ndarray]) -> list[Prediction]:
        """Predicts each scored trial from a fit without its fold. `folds` has the fold of each cell's scored trials."""
        parts, training, hidden = [], [], []
        for number, (trials, fold) in enumerate(zip(cells, folds, strict=True)):
            for each in np.unique(fold):
                rows = np.zeros_like(trials.scored)
                rows[trials.scored] = fold == each
                parts.append((number, fold == each))
                training.append(trials.scoring(~rows))
                hidden.append(trials.scoring(rows))
        whole = [np.empty((len(Prediction._fields), len(fold))) for fold in folds]
        predicted = self.predict(self.fit(training, thorough=False).values, hidden)
        for (number, rows), prediction in zip(parts, predicted, strict=True):
            whole[number][:, rows] = prediction
        return [Prediction(*each) for each in whole]

    def simulate(self, values: Floats, cells: Sequence[Trials], randoms: Sequence[np.random.Generator]) -> list[Trials]:
        """The cells with a new response, which may be a lapse, on each scored trial. Each cell has its generator."""
        uniform = [
            replace(trials, response=np.where(trials.scored, random.random(len(trials.stimulus)), np.nan))
            for trials, random in zip(cells, randoms, strict=True)
        ]
        simulated = []
        for row, trials, random, (mean, sd) in zip(
            values, cells, randoms, self._batch(uniform).draws(values), strict=True
        ):
            own = trials.stimulus[trials.own]
            start, length = self.stage.lapse_range(own.min(), own.max())
            lapses = (random.random(len(mean)) < self.stage.lapse) & np.isfinite(row).all()
            attending = mean + sd * random.standard_normal(len(mean))
            response = trials.response.copy()
            response[trials.scored] = np.where(lapses, start + length * random.random(len(mean)), attending)
            simulated.append(replace(trials, response=response))
        return simulated


def spread_starts(space: Space, own: int) -> Floats:
    """The declared starts, then others with the observer's `own` parameters and the noise spread over their ranges."""
    rank = np.arange(SPREAD_STARTS)[:, None]
    axes = np.arange(len(space.free))
    share = ((rank * (1 + 4 * (axes % 2)) + 2 * axes) % SPREAD_STARTS + 0.5) / SPREAD_STARTS
    varied = (axes < own) | np.array([name in ("noise", "power") for name in space.parameters])
    return np.vstack([space.starts, np.where(varied, space.low + share * (space.high - space.low), space.starts[0])])


def _with_intervals(exact: Batch, quick: Batch, space: Space) -> tuple[Summit, Floats, Floats]:
    """`quick` finds the summit and the intervals' ends, which is most of the work. `exact` settles the summit."""
    trials = np.array([scored.sum() for scored in exact.scored])

    def settle(cells: Rows, start: Floats) -> tuple[Summit, Profile]:
        summit = climb(exact.slopes, space, cells, start, space.low, space.high, FINE)
        return summit, profile(lambda values, rows: quick.slopes(values, cells[rows]), space, summit, trials[cells])

    starts = spread_starts(space, len(exact.observer.parameters))
    best = maximize_each(quick.slopes, space, len(trials), ROUGH, starts)
    summit, (low, high, highest, highest_value) = settle(np.arange(len(trials)), best.position)
    if len(local := np.flatnonzero(highest_value > summit.value + 0.01)):
        better, (low[local], high[local], _, _) = settle(local, highest[local])
        for column, again in zip(summit, better, strict=True):
            column[local] = again
    return summit, low, high
