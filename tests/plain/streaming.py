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
