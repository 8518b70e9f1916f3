"""The tasks of a fit to buildup curves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Literal

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.searching import Played, Searching, Values, check_memory, data_timing
from percept.experiments.stream.simulation import CHUNK_WORK, BuildupTask, make_listener
from percept.experiments.stream.values import LONGEST_BUILDUP
from percept.paradigms.streaming.curves import group_means, longest_latency
from percept.paradigms.streaming.folds import held_out_groups
from percept.paradigms.streaming.units import FLUCTUATING, Spacing, Timing
from percept.runner.contract import Arrays
from percept_models.fitting.search import Search
from percept_models.streaming import Fluctuation, Listener
from percept_models.streaming.buildup import BASELINES, fit_exponential, listener_parameters, rmse
from percept_models.streaming.mixture import FEWEST_TONES

MOST_EVALUATION_WORK = 2**30
Role = Literal["unfitted", "everyone", "fold", "latency"]


@lru_cache(maxsize=2048)
def _curve(task: BuildupTask) -> np.ndarray:
    """Remembered, because the searches of all folds take the same first steps: a quarter of the whole fit."""
    return task.finish(reduce(task.advance, range(task.chunks), task.start()))["p"]


@dataclass(frozen=True)
class Design:
    """What the listeners heard, and the model before the fit."""

    seed: int
    listener: Listener
    semitones_per_unit: float
    timing: Timing
    separations: tuple[float, ...]
    tones: int

    def task(self, values: Values, semitones: float, noise: str, trials: int) -> BuildupTask:
        drift = dict(values)
        spacing = Spacing(semitones / drift.pop("semitones_per_unit", self.semitones_per_unit), semitones)
        assert isinstance(self.listener.w, Fluctuation)
        listener = self.listener._replace(w=self.listener.w._replace(**drift))
        return BuildupTask(self.seed, noise, listener, self.timing, spacing, self.tones, trials)

    def at(self, seconds: np.ndarray, curve: np.ndarray) -> np.ndarray:
        return np.interp(seconds, self.timing.seconds_per_tone * np.arange(1, self.tones + 1), curve)

    def evaluation_work(self, trials: int) -> int:
        return len(self.separations) * trials * self.task({}, 0, "", trials).trial_cost


@dataclass(frozen=True)
class CurveTask(Searching):
    role: Role
    design: Design
    means: Mapping[float, tuple[np.ndarray, np.ndarray]]
    """The times, less the delay, and the group means of each separation that is fitted."""
    latency_s: float
    search: Search
    trials: int
    score_trials: int
    held_out: tuple[str, ...]

    @property
    def budget(self) -> int:
        return max(1, CHUNK_WORK // self.design.evaluation_work(self.trials))

    @property
    def pieces(self) -> int:
        return len(self.design.separations) * self.design.task({}, 0, "score", self.score_trials).chunks

    def cost(self, values: Values) -> float:
        predicted = [
            self.design.at(seconds, _curve(self.design.task(values, semitones, "search", self.trials)))
            for semitones, (seconds, _) in self.means.items()
        ]
        return rmse(np.concatenate([p for _, p in self.means.values()]), np.concatenate(predicted))

    def nothing_played(self) -> Played:
        return (np.zeros((0, self.design.tones), np.int64),)

    def play(self, values: Values, piece: int) -> Played:
        chunk, row = divmod(piece, len(self.design.separations))
        task = self.design.task(values, self.design.separations[row], "score", self.score_trials)
        return (task.advance(task.start(), chunk)[None],)

    def conclude(self, played: Played) -> Arrays:
        counts = played[0].reshape(-1, len(self.design.separations), self.design.tones).sum(axis=0)
        baselines = {
            name: np.array([fit_exponential(*curve, delayed) for curve in self.means.values()])
            for name, delayed in BASELINES.items()
        }
        return baselines | {"p": counts / self.score_trials}


def _design(config: Config, rows: pd.DataFrame) -> Design:
    timing, end = data_timing(config), rows.seconds.max()
    tones = math.ceil(end / timing.seconds_per_tone - 1e-6)
    if not FEWEST_TONES <= tones <= LONGEST_BUILDUP:
        raise InputError(
            f"The data end at {end:g} s, which is {tones:,} tones at `data.soa_ms` {timing.soa_ms:g}. "
            f"A fit needs from {FEWEST_TONES} to {LONGEST_BUILDUP:,}. Check the units of both."
        )
    check_memory(config)
    separations = tuple(np.unique(rows.semitones).tolist())
    return Design(config.seed, make_listener(config, FLUCTUATING), config.units.semitones, timing, separations, tones)


def curve_tasks(config: Config, rows: pd.DataFrame) -> list[CurveTask]:
    """The unfitted model, the fit to everyone, one per fold, and one at each end of the delays that the data allow."""
    design, fit, latency_s = _design(config, rows), config.sizes, config.data.latency_s
    known = listener_parameters(Fluctuation(**config.fluctuation.model_dump()), config.units.semitones)
    search = Search({name: each for name, each in known.items() if name in fit.free}, evaluations=fit.evaluations)
    if not fit.free:
        raise InputError("`fit.free` is empty, but a fit to curves needs a parameter. It shows the unfitted model too.")
    if design.evaluation_work(fit.trials) > MOST_EVALUATION_WORK:
        most = MOST_EVALUATION_WORK // design.evaluation_work(1)
        raise InputError(f"For curves this long and many, the limit of `fit.trials` is {most:,}.")
    if len(group_means(rows)) <= len(fit.free):
        raise InputError(f"Fitting {len(fit.free)} parameters needs more than {len(fit.free)} group means.")
    if latency_s >= rows.seconds.max():
        raise InputError(f"`data.latency_s` is {latency_s:g}, but the data end at {rows.seconds.max():g} s.")

    def task(role: Role, held_out: tuple[str, ...] = (), delay: float = latency_s) -> CurveTask:
        cells = group_means(rows[~rows.listener.isin(held_out)]).groupby("semitones")
        means = {semitones: (own.seconds.to_numpy() - delay, own.observed.to_numpy()) for semitones, own in cells}
        own_search = Search({}) if role == "unfitted" else search
        return CurveTask(role, design, means, delay, own_search, fit.trials, fit.score_trials, held_out)

    folds = [task("fold", group) for group in held_out_groups(rows.listener.unique(), fit.folds)]
    delays = sorted({0.0, longest_latency(rows)} - {latency_s}) if "w_start" in fit.free else []
    return [task("unfitted"), task("everyone"), *folds, *(task("latency", delay=delay) for delay in delays)]
