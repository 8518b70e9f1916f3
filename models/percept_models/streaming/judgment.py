"""Judge any number of windows, or every tone of a sequence, in batches of one fixed shape."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, DTypeLike, NDArray

from percept_models.compiler import vector_kernel
from percept_models.streaming.mixture import FEWEST_TONES, Prior, evidence

DEFAULT_PRIOR = Prior()
SMALLEST_CAPACITY = 64


class Judgments(NamedTuple):
    margin: NDArray[np.floating]
    """Log evidence for two sources over one."""
    segregated: NDArray[np.bool_]
    """Whether the margin is positive, with at least three tones in memory."""


def batch_shape(tones: int, backend: str) -> tuple[int, int, int]:
    """Tones per window, windows per call and windows per tile. A CPU's tile stays in its cache."""
    capacity = max(SMALLEST_CAPACITY, 1 << (tones - 1).bit_length())
    windows = max(16, (2**20 if backend == "cpu" else 2**24) // capacity)
    return capacity, windows, min(windows, 512) if backend == "cpu" else windows


def _margins(x: Array, count: Array, w: Array, tiles: Array, prior: Prior) -> Array:
    """`x` holds the tiles one below the other, so that each is read in place. `count` and `w` have a row for each."""

    def add_tile(index: Array, margins: Array) -> Array:
        return margins.at[index].set(evidence(x, count[index], w[index], prior, index * (len(x) // len(w))).margin)

    return lax.fori_loop(0, tiles, add_tile, jnp.zeros_like(w))


kernel = vector_kernel(_margins)


def _aligned_empty(shape: tuple[int, int], dtype: np.dtype) -> NDArray[np.floating]:
    """JAX reads an array in place, with no copy, if it starts on a 64-byte boundary: 7% of `percept stream`."""
    size = shape[0] * shape[1] * dtype.itemsize
    raw = np.empty(size + 64, np.uint8)
    return raw[-raw.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def judge_columns(x: NDArray, count: NDArray, w: NDArray, prior: Prior, dtype: DTypeLike) -> Judgments:
    """Judge the first `count` tones of each column. `x` may be a view: it is copied one batch at a time."""
    dtype = np.dtype(dtype)
    capacity, width, tile = batch_shape(len(x), jax.default_backend())
    # What is not filled in below is masked by its count, or cut from the result.
    batch = _aligned_empty((width // tile * capacity, tile), dtype)
    counts, scales = np.ones(width, np.int32), np.ones(width, dtype)
    prior = Prior(float(prior.beta0), float(prior.nu0), float(prior.alpha0), int(prior.sweeps))
    margin: NDArray[np.floating] = np.empty(len(count), dtype)
    with jax.enable_x64(dtype == np.float64):
        for start in range(0, len(count), width):
            used = min(width, len(count) - start)
            part = slice(start, start + used)
            counts[:used], scales[:used], tiles = count[part], w[part], -(-used // tile)
            for index in range(tiles):
                columns = x[:, part][:, index * tile : (index + 1) * tile]
                batch[index * capacity :][: len(x), : columns.shape[1]] = columns
            margins = kernel(batch, counts.reshape(-1, tile), scales.reshape(-1, tile), tiles, prior)
            margin[part] = np.asarray(margins).ravel()[:used]
    return Judgments(margin, (margin > 0) & (count >= FEWEST_TONES))


def _checked(tones: ArrayLike, w: ArrayLike, prior: Prior) -> tuple[NDArray, NDArray]:
    tones, w = np.asarray(tones), np.asarray(w)
    if tones.ndim == 0 or tones.size == 0 or not np.isfinite(tones).all():
        raise ValueError("the tones should be a sequence of finite numbers, and not empty")
    if not (np.isfinite(w) & (w > 0)).all():
        raise ValueError("W should be positive and finite")
    if not all(0 < value < np.inf for value in prior):
        raise ValueError(f"every value of {prior} should be positive and finite")
    return tones, w


def judge_windows(
    windows: ArrayLike, w: ArrayLike, prior: Prior = DEFAULT_PRIOR, dtype: DTypeLike = np.float64
) -> Judgments:
    """One judgment per window, with its tones along the last axis. `w` broadcasts over the windows.

    >>> bool(judge_windows([0.1, 3.2, -0.4, 0.3, 2.7, 0, -0.2, 3.4, 0.5], w=10).segregated)
    True
    """
    windows, w = _checked(windows, w, prior)
    shape, tones = np.broadcast_shapes(windows.shape[:-1], w.shape), windows.shape[-1]
    columns = np.broadcast_to(windows, (*shape, tones)).reshape(-1, tones).T
    count = np.full(columns.shape[1], tones, np.int32)
    margin, segregated = judge_columns(columns, count, np.broadcast_to(w, shape).ravel(), prior, dtype)
    return Judgments(margin.reshape(shape), segregated.reshape(shape))


def judge(
    tones: ArrayLike, w: ArrayLike, window: int, prior: Prior = DEFAULT_PRIOR, dtype: DTypeLike = np.float64
) -> Judgments:
    """One judgment per tone of any sequence, from the latest `window` tones. No noise is added.

    Time runs along the last axis; other axes hold separate sequences. `w` broadcasts against the tones.

    >>> judge([0, 9, 0] * 3, w=1, window=20).segregated[[0, -1]].tolist()
    [False, True]
    """
    tones, w = _checked(tones, w, prior)
    if window < 1:
        raise ValueError("the window should hold at least one tone")
    tones, w = (array.T for array in np.broadcast_arrays(tones, w))
    window, sequences = min(window, len(tones)), tones[0].size
    # With time first, going back one tone is a fixed step through the flat array, so all windows are one view.
    padded = np.concatenate([np.zeros((window - 1) * sequences, dtype), tones.ravel()], dtype=dtype)
    columns = sliding_window_view(padded, tones.size)[::-sequences]
    count = np.minimum(np.arange(1, len(tones) + 1, dtype=np.int32), window).repeat(sequences)
    margin, segregated = judge_columns(columns, count, w.ravel(), prior, dtype)
    return Judgments(margin.reshape(tones.shape).T, segregated.reshape(tones.shape).T)
