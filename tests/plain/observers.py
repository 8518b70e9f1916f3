"""The observers in plain NumPy, fitted by SciPy: the tests' reference and the benchmark's baseline."""

import math

import numpy as np
from scipy.optimize import minimize

# low, high, k and starts
TABLE = {
    "slope": (0, 2, 1, [0.7]),
    "wm": (0.02, 0.8, 0, [0.05, 0.2]),
    "width": (0.05, 3, 0, [0.1, 0.4]),
    "memory": (0, 1, 1, [0.3]),
    "v": (0, 100, 0.1, [1]),
    "q": (0, 100, 0.001, [0.001, 1]),
    "gain": (0.25, 4, 0, [1]),
    "noise": (0.02, 2, 0, [0.15]),
    "power": (0, 1, 1, [0.5]),
}
OWN = {
    "line": ["slope"],
    "log_observer": ["slope"],
    "bls": ["wm"],
    "bls_gauss": ["wm", "width"],
    "irm": ["memory"],
    "kalman": ["q"],
    "two_state": ["v", "q"],
}
NODES, WEIGHTS = np.polynomial.legendre.leggauss(128)


def _filtered(model, p, seen, first):
    estimates = []
    for y, begins in zip(seen.tolist(), first.tolist(), strict=True):
        if begins:
            level, variance = y, 1.0
        if model == "irm":
            use = learn = 1 - p["memory"]
        elif model == "kalman":
            variance = learn = (variance + p["q"]) / (variance + p["q"] + 1)
            use = 2 * learn / (1 + learn)
        else:
            use, learn = (variance + p["v"]) / (variance + p["v"] + 1), variance / (variance + p["v"] + 1)
            variance += p["q"] - learn * variance
        estimates.append(level + use * (y - level))
        level += learn * (y - level)
    return np.array(estimates)


def _measured(model, p, s, a, b, c):
    wm, (low, high) = p["wm"], (a, b) if model == "bls" else (a / 3, 2 * b)
    u = low * (high / low) ** ((NODES + 1) / 2)
    start, end = math.asinh(max(0, 1 - 6 * wm)), math.asinh((1 + 6 * wm) * b / a)
    t = start + (end - start) * (np.arange(128) + 0.5) / 128
    m = a * np.sinh(t)
    log_prior = np.log(WEIGHTS) - (0 if model == "bls" else ((u - c) / (p["width"] * c)) ** 2 / 2)
    log_posterior = log_prior - ((m[:, None] / u - 1) / wm) ** 2 / 2
    posterior = np.exp(log_posterior - log_posterior.max(1, keepdims=True))
    weights = np.cosh(t) * np.exp(-(((m / s[:, None] - 1) / wm) ** 2) / 2)
    return posterior @ u / posterior.sum(1), weights / weights.sum(1, keepdims=True)


def log_likelihoods(model, p, trials, lapse=0.01):
    """Of each scored trial."""
    s, scored = trials.stimulus, ~np.isnan(trials.response)
    r, own = trials.response[scored], s[trials.own]
    a, b, c = own.min(), own.max(), own.mean()
    weights, d0 = None, c / 10
    if model == "line":
        mu = p["gain"] * (c + p["slope"] * (s[scored] - c))
    elif model == "irm":
        mu = p["gain"] * _filtered(model, p, s, trials.first)[scored]
    elif model in ("bls", "bls_gauss"):
        estimates, weights = _measured(model, p, s[scored], a, b, c)
        mu, r = p["gain"] * estimates, r[:, None]
    else:
        z = np.log1p(s / d0)
        zc = z[trials.own].mean()
        x = zc + p["slope"] * (z - zc) if model == "log_observer" else _filtered(model, p, z, trials.first)
        mu = d0 * (p["gain"] * np.exp(x[scored]) - 1)
    mu = np.maximum(mu, a / 100)
    sd = p["noise"] * c * (mu / c) ** p["power"]
    density = np.exp(-(((r - mu) / sd) ** 2) / 2) / (sd * math.sqrt(2 * math.pi))
    if weights is not None:
        density = (weights * density).sum(1)
    return np.log((1 - lapse) * density + lapse / (3 * b))


def problem(model, trials):
    """The cost over ln(value + k), its bounds and starts, and the way back to named values."""
    names = [*OWN[model], "gain", "noise", "power"]
    low, high, k = np.array([TABLE[name][:3] for name in names], float).T
    listed = [[0.3, 5] if (model, name) == ("kalman", "q") else TABLE[name][3] for name in names]
    starts = [[each[row % len(each)] for each in listed] for row in range(max(map(len, listed)))]

    def named(position):
        return dict(zip(names, (np.exp(position) - k).tolist(), strict=True))

    def cost(position):
        return -log_likelihoods(model, named(position), trials).sum()

    return cost, np.log([low + k, high + k]).T, np.log(starts + k), named


def fit(model, trials):
    """The values and the log-likelihood from the best start, by L-BFGS-B."""
    cost, bounds, starts, named = problem(model, trials)
    best = min((minimize(cost, start, method="L-BFGS-B", bounds=bounds) for start in starts), key=lambda r: r.fun)
    return named(best.x), -best.fun
