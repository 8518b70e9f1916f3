"""The streaming model in plain NumPy, one window at a time."""

import itertools
import warnings

import numpy as np
from scipy.special import digamma, entr, expit, gammaln, logsumexp

PRIOR = {"beta0": 0.001, "nu0": 1.0, "alpha0": 1.0}


def posterior(y, r, w, beta0, nu0):
    n, s, q = r.sum(-1), r @ y, r @ y**2
    beta = beta0 + n
    return n, beta, s / beta, nu0 + n, np.maximum(1 / w + q - s**2 / beta, 1 / w)


def source_evidence(y, r, w, beta0, nu0):
    n, beta, _, nu, scatter = posterior(y, r, w, beta0, nu0)
    normaliser = np.log(beta0 / beta) / 2 + gammaln(nu / 2) - gammaln(nu0 / 2) - n / 2 * np.log(np.pi)
    return normaliser - nu0 / 2 * np.log(w) - nu / 2 * np.log(scatter)


def two_source_bound(y, r, w, beta0, nu0, alpha0):
    sources = sum(
        source_evidence(y, share, w, beta0, nu0) + gammaln(alpha0 + share.sum(-1)) + entr(share).sum(-1)
        for share in (r, 1 - r)
    )
    return sources + gammaln(2 * alpha0) - 2 * gammaln(alpha0) - gammaln(len(y) + 2 * alpha0)


def evidence(x, w, beta0=0.001, nu0=1.0, alpha0=1.0, sweeps=10):
    """L1 and F2."""
    y = x - x.mean()
    r = (y > 0).astype(float)
    for _ in range(sweeps):
        scores = []
        for share in (r, 1 - r):
            n, beta, m, nu, scatter = posterior(y, share, w, beta0, nu0)
            spread = (digamma(nu / 2) - np.log(scatter)) / 2
            scores.append(digamma(alpha0 + n) + spread - (1 / beta + nu / scatter * (y - m) ** 2) / 2)
        r = expit(scores[0] - scores[1])
    return source_evidence(y, np.ones_like(y), w, beta0, nu0), two_source_bound(y, r, w, beta0, nu0, alpha0)


def margin(x, w, **prior):
    one, two = evidence(x, w, **prior)
    return two + np.log(2) - one


def exact_log_bayes_factor(x, w):
    """Sum over all 2^N ways to assign the tones to two sources."""
    y = x - x.mean()
    assignments = (np.arange(2 ** len(y))[:, None] >> np.arange(len(y)) & 1).astype(float)
    return logsumexp(two_source_bound(y, assignments, w, **PRIOR)) - evidence(x, w, sweeps=0)[0]


def sliding_margins(x, w, window):
    return np.array([margin(x[max(0, t + 1 - window) : t + 1], w[t]) for t in range(len(x))])


def reported_percept(judgments, hold):
    percept, contrary, percepts = False, 0, []
    for judgment in judgments:
        contrary = contrary + 1 if judgment != percept else 0
        if contrary == hold:
            percept, contrary = not percept, 0
        percepts.append(percept)
    return np.array(percepts)


def phase_lengths(percepts):
    return [len(list(phase)) for _, phase in itertools.groupby(percepts)][1:-1]


def random_windows(rng, count, tones):
    """ABA from any phase with df from 0 to 12, and W from the fluctuating distribution."""
    is_b = (np.arange(tones) + rng.integers(3, size=(count, 1))) % 3 == 1
    return is_b * rng.uniform(0, 12, (count, 1)) + rng.normal(0, 0.5, (count, tones)), 10 ** rng.normal(size=count)


def scikit_learn_margin(x, w, beta0=0.001, nu0=1.0, alpha0=1.0):
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import BayesianGaussianMixture

    class FromOurStart(BayesianGaussianMixture):
        def _initialize_parameters(self, y, random_state, **_):
            self._initialize(y, np.hstack([y > 0, y <= 0]) * 1.0 if self.n_components == 2 else np.ones_like(y))

    def bound(components):
        mixture = FromOurStart(
            n_components=components,
            weight_concentration_prior_type="dirichlet_distribution",
            weight_concentration_prior=alpha0,
            mean_precision_prior=beta0,
            degrees_of_freedom_prior=nu0,
            covariance_prior=[[1 / w]],
            reg_covar=0,
            tol=0,
            max_iter=10,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return mixture.fit((x - x.mean())[:, None]).lower_bound_

    # scikit-learn leaves out the priors' normalisers, which do not cancel between one source and two.
    source = np.log(beta0) / 2 - nu0 / 2 * np.log(2 * w) - gammaln(nu0 / 2)
    return bound(2) - bound(1) + source + gammaln(2 * alpha0) - 2 * gammaln(alpha0) + np.log(2)


def clean(reports, trial_s):
    """One trial's (two, onset, duration), in order."""
    survivors = [(two, onset) for two, onset, duration in reports if duration >= 0.5 - 1e-6]
    starts = [next(same) for _, same in itertools.groupby(survivors, lambda phase: phase[0])]
    edges = [0, *(onset for _, onset in starts[1:]), trial_s]
    return [(two, edges[k], edges[k + 1] - edges[k]) for k, (two, _) in enumerate(starts)]


def trial_score(phases, trial_s, hazard, q):
    """Of one cleaned trial. `hazard` is by first or later, percept and bin."""
    score = np.log(q if phases[0][0] else 1 - q)
    for k, (two, onset, duration) in enumerate(phases):
        for place, (low, high) in enumerate(itertools.pairwise([0, 1, 2, 4, 8, 16, 32, 64, 128])):
            if duration >= low - 1e-6 and onset + high <= trial_s + 1e-6:
                h = hazard[min(k, 1), int(two), place]
                score += np.log(h if duration < high - 1e-6 else 1 - h)
    return score


def competition_trial(circuit, df, soa, r_middle, noise):
    """Whether two streams are heard at each 5 ms step, given noise by step and unit (A, M, B).

    Written with scalars, so that the benchmark can compile this same function with numba.
    """
    be, kappa, g, gamma, ip, sp, si = circuit
    steps = len(noise)
    r, a, d, x = np.array([0, r_middle, 0]), np.zeros(3), np.ones(3), np.zeros(3)
    e, j, drive, lead = r + 0.3, np.zeros(3), np.zeros(3), np.zeros(steps + 1)
    c_half, c_whole = np.exp(-((df / 2) ** 2) / (2 * si**2)), np.exp(-(df**2) / (2 * si**2))
    w_half, w_whole = np.exp(-df / 2 / sp), np.exp(-df / sp)
    s = 5.0 * np.arange(round(4 * soa / 5))
    pulse = (s / 15) ** 2 * np.exp(2 - 2 * s / 15) + (s / 82.5) ** 2 * np.exp(2 - 2 * s / 82.5) / 6
    for k in range(steps):
        lead[k + 1] = lead[k] + r[1] - (r[0] + r[2]) / 2
        p_a, p_b = pulse[k % (len(pulse) // 2)], pulse[(k - len(pulse) // 4) % len(pulse)]
        j[0] = r[0] + 2 * c_half * r[1] + c_whole * r[2]
        j[1] = r[1] + c_half * (r[0] + r[2])
        j[2] = r[2] + 2 * c_half * r[1] + c_whole * r[0]
        drive[0], drive[1], drive[2] = p_a + w_whole * p_b, w_half * (p_a + p_b), p_b + w_whole * p_a
        for u in range(3):
            total = be * d[u] * e[u] - 0.3 * j[u] - g * a[u] + ip * drive[u] + x[u]
            a[u] += 5 / 1400 * (r[u] - a[u])
            e[u] += 5 / 70 * (r[u] - e[u])
            d[u] += 5 / 3000 * (1 - kappa * r[u] - d[u])
            r[u] += 5 / 10 * (1 / (1 + np.exp(12 * (0.2 - total))) - r[u])
            x[u] = 0.95 * x[u] + gamma * np.sqrt(0.1) * noise[k, u]
    two = np.empty(steps, np.bool_)
    for k in range(steps):
        two[k] = lead[min(k + 51, steps)] < lead[max(k - 50, 0)]
    return two
