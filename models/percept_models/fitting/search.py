"""Nelder-Mead for models that can only be simulated, in steps that can be saved and taken up again."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from percept_models.fitting.parameters import Floats, Parameter, Space

Cost = Callable[[dict[str, float]], float]
"""Takes every parameter's value by name. A simulator must use the same noise at every call."""

NEAR_BOUND = 0.25
"""In first steps. A search over a noisy cost stalls short of a bound that it is heading for."""


class Progress(NamedTuple):
    costs: Floats
    """Of every evaluation so far. They are all that is needed to go on."""
    values: dict[str, float] | None
    """The optimum, or None if the search has only paused."""
    converged: bool


class _Paused(Exception):
    pass


def first_step(parameter: Parameter) -> float:
    low, high = parameter.to_search([parameter.low, parameter.high])
    return parameter.step or float(high - low) / 10


def bound_near(parameter: Parameter, value: float) -> str:
    """Which bound an estimate is at or near: "lower", "upper" or ""."""
    low, position, high = parameter.to_search([parameter.low, value, parameter.high])
    if min(position - low, high - position) > NEAR_BOUND * abs(first_step(parameter)):
        return ""
    return "lower" if position - low < high - position else "upper"


@dataclass(frozen=True)
class Search:
    """Minimises a cost, from each parameter's first start.

    >>> search = Search({"x": Parameter(-5, 5, start=0, step=1)}, evaluations=50)
    >>> round(search.advance(lambda p: (p["x"] - 2) ** 2).values["x"], 1)
    2.0
    """

    parameters: Mapping[str, Parameter]
    fixed: Mapping[str, float] = field(default_factory=dict)
    evaluations: int = 400
    """The most in one round."""
    rounds: int = 1
    """Each begins with a new simplex around the best point so far, because a noisy cost shrinks one too early."""

    @property
    def free(self) -> list[str]:
        return [name for name in self.parameters if name not in self.fixed]

    @property
    def most_evaluations(self) -> int:
        return self.evaluations * self.rounds if self.free else 0

    @property
    def start(self) -> dict[str, float]:
        return {name: self.fixed.get(name, each.starts[0]) for name, each in self.parameters.items()}

    def advance(self, cost: Cost, known: Sequence[float] | Floats = (), budget: int | None = None) -> Progress:
        """Searches to the end, or pauses after `budget` new evaluations.

        The search is deterministic, so handing its costs back as `known` replays it for free up to that point.
        """
        if not self.free:
            return Progress(np.zeros(0), self.start, True)
        from scipy.optimize import minimize

        space = Space({name: self.parameters[name] for name in self.free})
        costs: list[float] = []

        def replayed(position: Floats) -> float:
            if budget is not None and len(costs) == len(known) + budget:
                raise _Paused
            is_known = len(costs) < len(known)
            costs.append(known[len(costs)] if is_known else cost(self.start | space.named(position)))
            return costs[-1]

        position, bounds = space.starts[0], np.c_[space.low, space.high]
        for _ in range(self.rounds):
            simplex = _simplex(space, position)
            options = {"initial_simplex": simplex, "xatol": 0.01, "fatol": 1e-4, "maxfev": self.evaluations}
            try:
                best = minimize(replayed, position, method="Nelder-Mead", bounds=bounds, options=options)
            except _Paused:
                return Progress(np.array(costs), None, False)
            position = best.x
        return Progress(np.array(costs), self.start | space.named(position), bool(best.success))


def _simplex(space: Space, position: Floats) -> Floats:
    """SciPy's own is relative to the start, and would leave a parameter that starts at 0 stuck there."""
    step = np.array([first_step(parameter) for parameter in space.parameters.values()])
    inside = (space.low <= position + step) & (position + step <= space.high)
    return np.vstack([position, position + np.diag(np.where(inside, step, -step))])
