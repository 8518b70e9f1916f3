"""Random-effects model selection in a group (Stephan et al. 2009; Rigoux et al. 2014)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import digamma, expit, gammainc, gammaincinv, gammaln, logsumexp, roots_legendre, softmax, xlogy

from percept_models.fitting.parameters import Floats

NODES = 200


class Selection(NamedTuple):
    alpha: Floats
    """The Dirichlet posterior over how common each model is among people."""
    risk: float
    """The probability that all models are equally common."""
    pxp: Floats
    """The protected exceedance probability: that a model is the most common one, allowing for `risk`."""


def _log_beta(alpha: Floats) -> float:
    return gammaln(alpha).sum() - gammaln(alpha.sum())


def _exceedance(alpha: Floats) -> Floats:
    """The chance that each of independent gamma variables is the largest, by Gauss-Legendre quadrature."""
    low, high = gammaincinv(alpha.max(), [1e-12, 1 - 1e-12])
    nodes, weights = roots_legendre(NODES)
    x = low + (high - low) * (nodes[:, None] + 1) / 2
    density, below = np.exp(xlogy(alpha - 1, x) - x - gammaln(alpha)), gammainc(alpha, x)
    chance = weights @ (density / below * below.prod(1, keepdims=True))
    return chance / chance.sum()


def select(evidence: ArrayLike) -> Selection:
    """`evidence[n, k]` is the log evidence for model k in person n, such as a summed held-out log-likelihood."""
    log_evidence = np.asarray(evidence, float)
    log_evidence = log_evidence - log_evidence.max(1, keepdims=True)
    models = log_evidence.shape[1]
    alpha = np.ones(models)
    for _ in range(100_000):
        belongs = softmax(log_evidence + digamma(alpha), axis=1)
        alpha, before = 1 + belongs.sum(0), alpha
        if np.abs(alpha - before).max() < 1e-10:
            break
    differing = (belongs * log_evidence - xlogy(belongs, belongs)).sum() + _log_beta(alpha) - _log_beta(np.ones(models))
    equal = logsumexp(log_evidence, axis=1, b=1 / models).sum()
    risk = float(expit(equal - differing))
    return Selection(alpha, risk, (1 - risk) * _exceedance(alpha) + risk / models)
