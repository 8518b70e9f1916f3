"""The streaming judgment as a plain numba loop in double precision, the peer of benchmarks/stream.py."""

import math

import numba
import numpy as np

BETA0, NU0, ALPHA0, SWEEPS = 0.001, 1.0, 1.0, 10


@numba.njit(fastmath=True, error_model="numpy")
def digamma(x):
    total = 0.0
    while x < 6:
        total -= 1 / x
        x += 1
    f = 1 / (x * x)
    return total + math.log(x) - 0.5 / x - f * (1 / 12 - f * (1 / 120 - f * (1 / 252 - f / 240)))


@numba.njit(fastmath=True, error_model="numpy")
def source_evidence(n, s, q, a):
    scatter = max(a + q - s * s / (BETA0 + n), a)
    normaliser = math.log(BETA0 / (BETA0 + n)) / 2 + math.lgamma((NU0 + n) / 2) - math.lgamma(NU0 / 2)
    return normaliser - n / 2 * math.log(math.pi) + NU0 / 2 * math.log(a) - (NU0 + n) / 2 * math.log(scatter)


@numba.njit(fastmath=True, error_model="numpy")
def score(n, s, q, a):
    """A tone's score under one source is `level - curvature * (y - mean)^2`."""
    beta, nu = BETA0 + n, NU0 + n
    scatter = max(a + q - s * s / beta, a)
    level = digamma(ALPHA0 + n) + (digamma(nu / 2) - math.log(scatter) - 1 / beta) / 2
    return level, nu / scatter / 2, s / beta


@numba.njit(fastmath=True, error_model="numpy")
def segregated(windows, w, stop_early):
    """Judge each row. The bound never falls, so with `stop_early` a positive first margin is final."""
    tones = windows.shape[1]
    decisions = np.empty(len(windows), np.bool_)
    y, r = np.empty(tones), np.empty(tones)
    constant = math.lgamma(2 * ALPHA0) - 2 * math.lgamma(ALPHA0) - math.lgamma(tones + 2 * ALPHA0)
    for row in range(len(windows)):
        a, mean, total = 1 / w[row], windows[row].mean(), 0.0
        for i in range(tones):
            y[i] = windows[row, i] - mean
            r[i] = 1.0 if y[i] > 0 else 0.0
            total += y[i] * y[i]
        base = constant + math.log(2) - source_evidence(float(tones), 0.0, total, a)
        for sweep in range(SWEEPS + 1):
            n = s = q = 0.0
            for i in range(tones):
                n += r[i]
                s += r[i] * y[i]
                q += r[i] * y[i] * y[i]
            if sweep == SWEEPS or (stop_early and sweep == 0):
                margin = base + source_evidence(n, s, q, a) + source_evidence(tones - n, -s, total - q, a)
                margin += math.lgamma(ALPHA0 + n) + math.lgamma(ALPHA0 + tones - n)
                for i in range(tones):
                    if 0 < r[i] < 1:
                        margin -= r[i] * math.log(r[i]) + (1 - r[i]) * math.log(1 - r[i])
                decisions[row] = margin > 0
                if margin > 0 or sweep == SWEEPS:
                    break
            level1, curvature1, mean1 = score(n, s, q, a)
            level2, curvature2, mean2 = score(tones - n, -s, total - q, a)
            for i in range(tones):
                gap = level1 - level2 - curvature1 * (y[i] - mean1) ** 2 + curvature2 * (y[i] - mean2) ** 2
                r[i] = 1 / (1 + math.exp(min(-gap, 700.0)))
    return decisions
