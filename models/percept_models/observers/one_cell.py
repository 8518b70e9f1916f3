"""Fitting one cell in one call, for notebooks."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from percept_models.fitting.parameters import Floats
from percept_models.observers.bayesian import bls, bls_gauss
from percept_models.observers.checks import check_likelihood, checked
from percept_models.observers.fitter import Fitter
from percept_models.observers.model import Observer
from percept_models.observers.response import LAPSE, Stage
from percept_models.observers.sequential import irm, kalman, two_state
from percept_models.observers.static import line, log_observer
from percept_models.observers.trials import Trials

OBSERVERS = {each.name: each for each in (line, log_observer, bls, bls_gauss, irm, kalman, two_state)}


@dataclass(frozen=True)
class CellFit:
    values: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    """95% profile-likelihood intervals of the parameters that were free."""
    at_bound: tuple[str, ...]
    log_likelihood: float
    mean: Floats = field(repr=False)
    """The predicted response on each trial that has one, like `sd`."""
    sd: Floats = field(repr=False)


def fit(
    observer: Observer | str,
    stimulus: ArrayLike,
    response: ArrayLike,
    *,
    first: ArrayLike | None = None,
    fixed: Mapping[str, float] | None = None,
    lapse: float = LAPSE,
    d0: float | None = None,
) -> CellFit:
    """Fits an observer to trials in presentation order. A missing response is NaN, and `first` marks new sequences."""
    trials = Trials.of(stimulus, response, first)
    if isinstance(observer, str):
        if observer not in OBSERVERS:
            raise ValueError(f"There is no observer `{observer}`. There are: {', '.join(OBSERVERS)}.")
        observer = OBSERVERS[observer]
    if len(np.unique(trials.stimulus[trials.scored])) < 2:
        raise ValueError("A fit needs responses to at least two different stimuli.")
    if observer.sequential is None:
        observer = checked(observer, trials.cell(d0))
    fitter = Fitter(observer, Stage.for_stimuli(trials.stimulus, lapse, d0), fixed or {})
    if trials.scored.sum() <= (free := fitter.space.free.sum()):
        raise ValueError(f"{trials.scored.sum()} responses are too few to fit {free} parameters.")
    if observer not in OBSERVERS.values():
        check_likelihood(fitter, [trials])
    fits = fitter.fit([trials])
    values, low, high, at_bound, log_likelihood = (column[0].tolist() for column in fits)
    if np.isnan(log_likelihood):
        raise ArithmeticError(f"The likelihood of {observer.name} is not finite, or its search did not settle.")
    (prediction,), names = fitter.predict(fits.values, [trials]), list(fitter.parameters)
    return CellFit(
        dict(zip(names, values, strict=True)),
        {name: (low[axis], high[axis]) for axis, name in enumerate(names) if name not in fitter.fixed},
        tuple(name for name, flag in zip(names, at_bound, strict=True) if flag),
        log_likelihood,
        prediction.mean,
        prediction.sd,
    )
