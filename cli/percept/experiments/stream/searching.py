"""What the fits of simulators share: a task that searches, and then plays fresh trials at its optimum."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.simulation import checked_window
from percept.paradigms.streaming.units import Timing, timings
from percept.report.content import Uncertainty
from percept.runner.contract import Arrays
from percept_models.fitting.search import Search, bound_near
from percept_models.statistics.estimates import Estimate
from percept_models.streaming.mixture import FEWEST_TONES

Values = dict[str, float]
Played = tuple[np.ndarray, ...]


class Searched(NamedTuple):
    costs: np.ndarray
    values: np.ndarray
    ended: np.ndarray
    converged: np.ndarray
    played: Played


class Searching(ABC):
    search: Search

    @property
    @abstractmethod
    def budget(self) -> int:
        """Evaluations per chunk."""

    @property
    @abstractmethod
    def pieces(self) -> int:
        """Chunks of fresh trials."""

    @abstractmethod
    def cost(self, values: Values) -> float: ...

    @abstractmethod
    def nothing_played(self) -> Played: ...

    @abstractmethod
    def play(self, values: Values, piece: int) -> Played:
        """Arrays that are joined to those of the earlier pieces."""

    @abstractmethod
    def conclude(self, played: Played) -> Arrays: ...

    @property
    def search_chunks(self) -> int:
        return max(1, -(-self.search.most_evaluations // self.budget))

    @property
    def chunks(self) -> int:
        return self.search_chunks + self.pieces

    def named(self, values: np.ndarray) -> Values:
        return dict(zip(self.search.parameters, values.tolist(), strict=True))

    def start(self) -> Searched:
        return Searched(np.zeros(0), np.zeros(0), np.array(False), np.array(False), self.nothing_played())

    def advance(self, state: Searched, chunk: int) -> Searched:
        if chunk >= self.search_chunks:
            new = self.play(self.named(state.values), chunk - self.search_chunks)
            return state._replace(played=tuple(map(np.concatenate, zip(state.played, new, strict=True))))
        if state.ended:
            return state
        budget = self.budget if chunk + 1 < self.search_chunks else None
        costs, values, converged = self.search.advance(self.cost, state.costs, budget)
        if values is None:
            return state._replace(costs=costs)
        return Searched(costs, np.array(list(values.values())), np.array(True), np.array(converged), state.played)

    def finish(self, state: Searched) -> Arrays:
        return {
            "costs": state.costs,
            "values": state.values,
            "converged": state.converged,
            **self.conclude(state.played),
        }

    def flag(self, name: str, value: float) -> str:
        """Empty unless a free parameter has ended at or near a bound."""
        side = bound_near(self.search.parameters[name], value) if name in self.search.free else ""
        return f"at or near its {side} bound" if side else ""


def data_timing(config: Config) -> Timing:
    if config.data.soa_ms is None:
        raise InputError(
            "A fit needs `data.soa_ms`, the milliseconds from one tone's onset to the next: "
            "for instance --set data.soa_ms=120."
        )
    return timings(config.units.ms, None, config.data.soa_ms)[0]


def check_memory(config: Config) -> None:
    timing = data_timing(config)
    if checked_window(config, timing, "fit") < FEWEST_TONES:
        raise InputError(
            f"At `data.soa_ms` {timing.soa_ms:g} memory holds fewer than {FEWEST_TONES} tones, so the model "
            "never hears two streams. Give the time between two tones' onsets, or raise `model.memory`."
        )


def uncertainty_of(estimate: Estimate) -> Uncertainty:
    low, high = estimate.interval()
    return Uncertainty(float(low), float(high), float(estimate.error))
