"""The tasks of a fit: the unfitted model, the fit to everyone, and one fit per group of held-out listeners."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.listeners import group_means
from percept.experiments.stream.simulation import CHUNK_WORK, BuildupTask, make_listener
from percept.experiments.stream.units import Spacing, Timing, timings
from percept.experiments.stream.values import FLUCTUATING, LONGEST_BUILDUP
from percept.runner.contract import Arrays
from percept_models.streaming import Fluctuation, Listener
from percept_models.streaming.fitting import Parameter, fit_exponential, rmse, search
from percept_models.streaming.mixture import FEWEST_TONES

MOST_EVALUATION_WORK = 2**30


def parameters(config: Config) -> dict[str, Parameter]:
    """The free parameters, within the limits of the settings that they stand for."""
    mean, sd, w_start = config.fluctuation.mean, config.fluctuation.sd, config.fluctuation.w_start
    known = {
        "w_start": Parameter(mean if w_start is None else w_start, -1.5, -8, 8),
        "sd": Parameter(sd, -0.3, 0, 3),
        "mean": Parameter(mean, 0.5, -6, 6),
        "semitones_per_unit": Parameter(config.units.semitones, config.units.semitones / 3, 0.01, 100),
    }
    return {name: parameter for name, parameter in known.items() if name in config.fit.free}


@lru_cache(maxsize=2048)
def _curve(task: BuildupTask) -> np.ndarray:
    """Remembered, because the searches of all folds take the same first steps."""
    state = task.start()
    for chunk in range(task.chunks):
        state = task.advance(state, chunk)
    return task.finish(state)["p"]


@dataclass(frozen=True)
class Design:
    """What the listeners heard, and the model before the fit."""

    seed: int
    listener: Listener
    semitones_per_unit: float
    timing: Timing
    separations: tuple[float, ...]
    tones: int

    def task(self, values: Mapping[str, float], semitones: float, noise: str, trials: int) -> BuildupTask:
        drift: dict[str, Any] = dict(values)
        spacing = Spacing(semitones / drift.pop("semitones_per_unit", self.semitones_per_unit), semitones)
        assert isinstance(self.listener.w, Fluctuation)
        listener = self.listener._replace(w=self.listener.w._replace(**drift))
        return BuildupTask(self.seed, noise, listener, self.timing, spacing, self.tones, trials)

    def at(self, seconds: np.ndarray, curve: np.ndarray) -> np.ndarray:
        return np.interp(seconds, self.timing.seconds_per_tone * np.arange(1, self.tones + 1), curve)

    def evaluation_work(self, trials: int) -> int:
        return len(self.separations) * trials * self.task({}, 0, "", trials).trial_cost


@dataclass(frozen=True)
class FitTask:
    """First the search, some evaluations per chunk; then the curves of its optimum, on fresh trials."""

    design: Design
    means: Mapping[float, tuple[np.ndarray, np.ndarray]]
    """The times and group means of each separation that is fitted."""
    free: Mapping[str, Parameter]
    trials: int
    score_trials: int
    evaluations: int
    held_out: tuple[str, ...] = ()

    @property
    def budget(self) -> int:
        return max(1, CHUNK_WORK // self.design.evaluation_work(self.trials))

    @property
    def search_chunks(self) -> int:
        return -(-self.evaluations // self.budget) if self.free else 0

    def scoring(self, values: Any, semitones: float) -> BuildupTask:
        return self.design.task(dict(zip(self.free, values, strict=True)), semitones, "score", self.score_trials)

    @property
    def chunks(self) -> int:
        return self.search_chunks + len(self.design.separations) * self.scoring(self.start()["values"], 0).chunks

    def cost(self, values: np.ndarray) -> float:
        named, design = dict(zip(self.free, values, strict=True)), self.design
        predicted = [
            design.at(seconds, _curve(design.task(named, semitones, "search", self.trials)))
            for semitones, (seconds, _) in self.means.items()
        ]
        return rmse(np.concatenate([p for _, p in self.means.values()]), np.concatenate(predicted))

    def start(self) -> Any:
        return {
            "costs": np.zeros(0),
            "values": np.array([parameter.start for parameter in self.free.values()]),
            "ended": np.array(False),
            "converged": np.array(False),
            "counts": np.zeros((len(self.design.separations), self.design.tones), np.int64),
        }

    def advance(self, state: Any, chunk: int) -> Any:
        if chunk >= self.search_chunks:
            part, row = divmod(chunk - self.search_chunks, len(self.design.separations))
            counts = state["counts"].copy()
            counts[row] = self.scoring(state["values"], self.design.separations[row]).advance(counts[row], part)
            return state | {"counts": counts}
        if state["ended"]:
            return state
        costs, best = search(self.cost, list(self.free.values()), self.evaluations, state["costs"], self.budget)
        state = state | {"costs": np.array(costs)}
        if best is None:
            return state
        return state | {"values": best.values, "ended": np.array(True), "converged": np.array(best.converged)}

    def finish(self, state: Any) -> Arrays:
        baselines = {
            name: np.array([fit_exponential(*curve, delayed) for curve in self.means.values()])
            for name, delayed in (("exponential", False), ("delayed exponential", True))
        }
        kept = {name: state[name] for name in ("costs", "values", "converged")}
        return kept | baselines | {"p": state["counts"] / self.score_trials}


def _design(config: Config, rows: pd.DataFrame) -> Design:
    (timing,) = timings(config.units, None, config.data.soa_ms)
    listener, end = make_listener(config, FLUCTUATING), rows.seconds.max()
    tones = math.ceil(end / timing.seconds_per_tone - 1e-6)
    if not FEWEST_TONES <= tones <= LONGEST_BUILDUP:
        raise InputError(
            f"The data end at {end:g} s, which is {tones:,} tones at `data.soa_ms` {timing.soa_ms:g}. "
            f"A fit needs from {FEWEST_TONES} to {LONGEST_BUILDUP:,}. Check the units of both."
        )
    if listener.window(timing.soa) < FEWEST_TONES:
        raise InputError(
            f"At `data.soa_ms` {timing.soa_ms:g} memory holds fewer than {FEWEST_TONES} tones, so the model "
            "never hears two streams. Give the time between two tones' onsets, or raise `model.memory`."
        )
    separations = tuple(np.unique(rows.semitones).tolist())
    return Design(config.seed, listener, config.units.semitones, timing, separations, tones)


def fit_tasks(config: Config, rows: pd.DataFrame) -> list[FitTask]:
    design, free, fit = _design(config, rows), parameters(config), config.fit
    if design.evaluation_work(fit.trials) > MOST_EVALUATION_WORK:
        most = MOST_EVALUATION_WORK // design.evaluation_work(1)
        raise InputError(f"For curves this long and many, the limit of `fit.trials` is {most:,}.")
    if len(group_means(rows)) <= len(free):
        raise InputError(f"Fitting {len(free)} parameters needs more than {len(free)} group means.")

    def task(free: Mapping[str, Parameter], held_out: tuple[str, ...] = ()) -> FitTask:
        cells = group_means(rows[~rows.listener.isin(held_out)]).groupby("semitones")
        means = {semitones: (cell.seconds.to_numpy(), cell.observed.to_numpy()) for semitones, cell in cells}
        return FitTask(design, means, free, fit.trials, fit.score_trials, fit.evaluations, held_out)

    everyone = tuple(rows.listener.unique())
    folds = min(fit.folds, len(everyone)) if len(everyone) > 1 else 0
    return [task({}), task(free), *(task(free, everyone[fold::folds]) for fold in range(folds))]
