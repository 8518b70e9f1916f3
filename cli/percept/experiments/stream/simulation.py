"""The tasks of the three simulated experiments."""

import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.values import LONGEST_WINDOW
from percept.paradigms.streaming.units import FLUCTUATING, Spacing, Timing
from percept.runner.contract import Arrays
from percept_models.streaming import Fluctuation, Listener, Listening, Prior, aba, judge_full_windows, listen
from percept_models.streaming.listener import draw_noise, listen_through

CHUNK_WORK = 2**26
"""Tones weighed per chunk, over all its windows."""
MAP_BLOCK = 900
"""Trials that are drawn together: a multiple of the three starting phases."""
MOST_KEPT_TONES = 2**16
TRACE_TONES = 600


def make_listener(config: Config, w: float | str) -> Listener:
    model = config.model
    scale = Fluctuation(**config.fluctuation.model_dump()) if isinstance(w, str) else w
    return Listener(scale, model.noise, model.memory, Prior(model.beta0, model.nu0, model.alpha0, model.sweeps))


def checked_window(config: Config, timing: Timing, section: str) -> int:
    if config.model.memory / timing.soa >= LONGEST_WINDOW + 1:
        raise InputError(
            f"{section}: at soa {timing.soa:g} ({timing.soa_ms:g} ms) memory would hold more than "
            f"{LONGEST_WINDOW:,} tones, which is the limit. Raise the soa, or lower `model.memory`."
        )
    return make_listener(config, FLUCTUATING).window(timing.soa)


def generator(seed: int, *identity: str | float) -> np.random.Generator:
    """Noise that depends on what is simulated, and not on its place among the run's other tasks."""
    text = " ".join(part if isinstance(part, str) else f"{part:.12g}" for part in identity)
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])])


def window_cost(window: int) -> int:
    """The work of one judgment, in tones. Its sweeps have a fixed part too."""
    return window + 8


class Counting(ABC):
    """A task that counts segregated judgments over blocks of trials, each with its own noise."""

    trials: int

    @property
    @abstractmethod
    def block(self) -> int: ...

    @property
    @abstractmethod
    def trial_cost(self) -> int: ...

    @abstractmethod
    def count(self, block: int, trials: int) -> np.ndarray: ...

    @property
    def chunk_trials(self) -> int:
        return self.block * max(1, CHUNK_WORK // (self.block * self.trial_cost))

    @property
    def chunks(self) -> int:
        return -(-self.trials // self.chunk_trials)

    def start(self) -> np.ndarray:
        return np.zeros(1, np.int64)

    def advance(self, state: np.ndarray, chunk: int) -> np.ndarray:
        end = min(self.trials, (chunk + 1) * self.chunk_trials)
        for first in range(chunk * self.chunk_trials, end, self.block):
            state = state + self.count(first // self.block, min(self.block, end - first))
        return state

    def finish(self, state: np.ndarray) -> Arrays:
        return {"p": state / self.trials}


@dataclass(frozen=True)
class MapTask(Counting):
    """Some of the separations of one column of a map."""

    seed: int
    w: str
    listener: Listener
    timing: Timing
    spacings: tuple[Spacing, ...]
    trials: int
    table: str

    @property
    def block(self) -> int:
        return MAP_BLOCK

    @property
    def trial_cost(self) -> int:
        return len(self.spacings) * window_cost(self.listener.window(self.timing.soa))

    def count(self, block: int, trials: int) -> np.ndarray:
        rng = generator(self.seed, "map", self.w, self.timing.soa, block)
        df = [spacing.df for spacing in self.spacings]
        return judge_full_windows(rng, self.listener, df, self.timing.soa, trials).sum(axis=1)


@lru_cache(maxsize=64)
def _buildup_noise(seed: int, w: str, semitones: float, block: int, trials: int, tones: int) -> np.ndarray:
    """Remembered, because every evaluation of a fit to curves plays the same trials."""
    return draw_noise(generator(seed, "buildup", w, semitones, block), trials, tones)


@dataclass(frozen=True)
class BuildupTask(Counting):
    """One curve. Only the label `w` and the semitones pick its noise, so a fit varies the rest over the same trials."""

    seed: int
    w: str
    listener: Listener
    timing: Timing
    spacing: Spacing
    tones: int
    trials: int

    @property
    def block(self) -> int:
        return max(1, min(500, CHUNK_WORK // self.trial_cost, 2**19 // self.tones))

    @property
    def trial_cost(self) -> int:
        return self.tones * window_cost(min(self.tones, self.listener.window(self.timing.soa)))

    def count(self, block: int, trials: int) -> np.ndarray:
        draw = _buildup_noise if trials * self.tones <= MOST_KEPT_TONES else _buildup_noise.__wrapped__
        noise = draw(self.seed, self.w, self.spacing.semitones, block, trials, self.tones)
        tones = aba(self.spacing.df, self.tones)
        return listen_through(noise, self.listener, tones, self.timing.soa).segregated.sum(axis=0)


class Sequenced(NamedTuple):
    segregated: np.ndarray
    """Every judgment so far."""
    opening: Listening
    """The tones that the trace shows."""
    past: Listening
    """The tones in memory."""


@dataclass(frozen=True)
class SwitchingTask:
    """One long sequence."""

    seed: int
    listener: Listener
    timing: Timing
    spacing: Spacing
    tones: int

    @property
    def chunk_tones(self) -> int:
        return min(2**18, CHUNK_WORK // window_cost(self.listener.window(self.timing.soa)))

    @property
    def chunks(self) -> int:
        return -(-self.tones // self.chunk_tones)

    def start(self) -> Sequenced:
        nothing = Listening._make([np.zeros((1, 0))] * 4)
        return Sequenced(np.zeros(0, bool), nothing, nothing)

    def advance(self, state: Sequenced, chunk: int) -> Sequenced:
        segregated, opening, past = state
        rng, soa = generator(self.seed, "switching", chunk), self.timing.soa
        tones = aba(self.spacing.df, min(self.chunk_tones, self.tones - len(segregated)), len(segregated))
        new = listen(rng, self.listener, tones, soa, past=past if chunk else None)
        if chunk == 0:
            opening = Listening._make(field[:, :TRACE_TONES] for field in new)
        past = Listening._make(field[:, -self.listener.window(soa) :] for field in new)
        return Sequenced(np.concatenate([segregated, new.segregated[0]]), opening, past)

    def finish(self, state: Sequenced) -> Arrays:
        segregated, opening, _ = state
        return {"segregated": segregated, "w": opening.w[0], "margin": opening.margin[0]}
