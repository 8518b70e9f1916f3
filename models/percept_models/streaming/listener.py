"""A simulated listener: tones are heard with noise, kept for a while and judged under a fixed or drifting W."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from percept_models.streaming.dynamics import Fluctuation, fluctuate
from percept_models.streaming.judgment import judge, judge_columns
from percept_models.streaming.mixture import Prior


class Listener(NamedTuple):
    w: float | Fluctuation = Fluctuation()
    """The Wishart scale of the prior on a source's precision, or how it drifts."""
    noise: float = 0.5
    """SD of the error with which a tone is heard."""
    memory: float = 200.0
    """How long a tone is remembered, in time units."""
    prior: Prior = Prior()

    def window(self, soa: float) -> int:
        """Tones in memory. The tone that is sounding always counts."""
        if not soa > 0:
            raise ValueError("soa should be positive")
        return max(1, math.floor(self.memory / soa + 1e-9))  # 0.3 / 0.1 falls just short of 3


class Listening(NamedTuple):
    """Each field has a row per trial and a column per tone."""

    heard: NDArray[np.float64]
    w: NDArray[np.float64]
    """W itself, not its logarithm."""
    margin: NDArray[np.floating]
    segregated: NDArray[np.bool_]


def aba(df: ArrayLike, tones: int, first: int = 0) -> NDArray[np.float64]:
    """Feature values 0, df, 0, 0, df, 0, ... along a new last axis, from tone number `first` (from 0)."""
    return np.multiply.outer(np.asarray(df, float), np.arange(first, first + tones) % 3 == 1)


def precision(listener: Listener, spread: float, window: int) -> type[np.floating]:
    """Single precision, unless its rounding of the sums of squares could change a decision."""
    usual = listener.prior[:3] == Prior()[:3] and listener.noise >= 0.05
    return np.float32 if usual and spread <= 100 * listener.noise and window <= 512 else np.float64


def listen(
    rng: np.random.Generator,
    listener: Listener,
    tones: ArrayLike,
    soa: float,
    trials: int = 1,
    past: Listening | None = None,
) -> Listening:
    """Play one sequence of feature values `trials` times. With `past`, those trials go on where they stopped."""
    tones = np.asarray(tones, float)
    if tones.ndim != 1 or tones.size == 0:
        raise ValueError("the tones should be one sequence of numbers, and not empty")
    return listen_through(draw_noise(rng, trials, len(tones)), listener, tones, soa, past)


def draw_noise(rng: np.random.Generator, trials: int, tones: int) -> NDArray[np.float32]:
    """The errors of hearing, and the noise that drives w. Asking for more trials leaves the first ones unchanged."""
    return np.moveaxis(rng.standard_normal((trials, tones, 2), np.float32), -1, 0)


def listen_through(
    noise: NDArray, listener: Listener, tones: NDArray, soa: float, past: Listening | None = None
) -> Listening:
    """`listen`, with the noise of `draw_noise`, which a fit draws only once."""
    (error, drift), window = noise, listener.window(soa)
    heard = tones + listener.noise * error
    if isinstance(listener.w, Fluctuation):
        w = 10 ** _drift(drift, soa, listener.w, past)
    else:
        w = np.full(heard.shape, float(listener.w))
    held, held_w = heard, w
    if past is not None:
        held, held_w = np.hstack([past.heard[:, -window:], heard]), np.hstack([past.w[:, -window:], w])
    dtype = precision(listener, np.abs(tones).max(), window)
    margin, segregated = judge(held, held_w, window, listener.prior, dtype)
    return Listening(heard, w, margin[:, -len(tones) :], segregated[:, -len(tones) :])


def _drift(noise: NDArray, soa: float, fluctuation: Fluctuation, past: Listening | None) -> NDArray:
    if past is None:
        return fluctuate(noise, soa, fluctuation)
    # The filter is linear, so the last w adds a decaying term to a path that starts at the mean.
    path = fluctuate(np.pad(noise, ((0, 0), (1, 0))), soa, fluctuation._replace(w_start=fluctuation.mean))
    decay = np.exp(-soa / fluctuation.tau * np.arange(1, path.shape[1]))
    return path[:, 1:] + (np.log10(past.w[:, -1:]) - fluctuation.mean) * decay


def judge_full_windows(
    rng: np.random.Generator, listener: Listener, df: ArrayLike, soa: float, trials: int
) -> NDArray[np.bool_]:
    """Whether full windows of ABA are segregated, with a row per separation and a column per trial.

    Trials take the three starting phases in turn, and each has its own stationary w. They are independent of
    each other, but every separation meets the same noise, which keeps a curve over `df` smooth.
    """
    df, window = np.asarray(df, float).ravel(), listener.window(soa)
    dtype = precision(listener, np.abs(df).max(), window)
    noise = rng.standard_normal((trials, window + 1), np.float32).T
    is_b = (np.arange(window)[:, None] + np.arange(trials)) % 3 == 1
    heard = is_b.astype(dtype)[:, None] * df.astype(dtype)[:, None]
    heard += np.ascontiguousarray(listener.noise * noise[1:])[:, None]
    if isinstance(listener.w, Fluctuation):
        w = 10 ** (listener.w.mean + listener.w.sd * noise[0].astype(float))
    else:
        w = np.full(trials, float(listener.w))
    count = np.full(len(df) * trials, window, np.int32)
    judgments = judge_columns(heard.reshape(window, -1), count, np.tile(w, len(df)), listener.prior, dtype)
    return judgments.segregated.reshape(len(df), trials)
