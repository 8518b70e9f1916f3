"""Observers in the form that tasks carry them."""

import dis
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from percept.config.own_models import OwnModel
from percept.errors import InputError
from percept.fitted.lineup import Entry, Lineup
from percept.runner.contract import Arrays
from percept_models.observers import OBSERVERS, Fitter, Observer, Stage, Trials, static
from percept_models.observers.batch import work_size
from percept_models.observers.bayesian import NODES, MeasuringObserver
from percept_models.observers.checks import EstimateError

BUILT_IN = {"mean": static.mean, **OBSERVERS}
TRIALS_IN_A_TASK = 60_000
"""For a batched observer without integrals, whose thorough fits of as many take about a second."""

Made = TypeVar("Made")


@contextmanager
def blamed(own: OwnModel | None) -> Iterator[None]:
    """Turns a mistake in a user's model into an `InputError` that points at their line."""
    if own is None:
        yield
        return
    with own.blamed():
        try:
            yield
        except EstimateError as error:
            raise InputError(f"{_place(own, error)}: in the model {own.name}, {error}.") from None


def _place(own: OwnModel, error: EstimateError) -> str:
    """The user's line that raised the error, or else the line at which their function returns."""
    code = getattr(inspect.unwrap(own.load().estimate), "__code__", None)
    if code is None:
        return own.file.name if own.file else own.name
    frames = inspect.getinnerframes(error.__traceback__, 0) if error.__traceback__ else []
    raised = [frame.lineno for frame in frames if frame.filename == code.co_filename]
    returns = [
        each.positions.lineno for each in dis.get_instructions(code) if each.positions and "RETURN" in each.opname
    ]
    return f"{Path(code.co_filename).name}, line {(raised or returns or [code.co_firstlineno])[-1]}"


@dataclass(frozen=True)
class Entrant:
    entry: Entry
    stage: Stage
    own: OwnModel | None = None
    longest: int = 0

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def observer(self) -> Observer:
        if self.own is None:
            return BUILT_IN[self.name]
        return replace(self.own.load(), sequential=self.entry.sequential, runs=self.entry.runs)

    @contextmanager
    def fitter(self) -> Iterator[Fitter]:
        # Only a model that runs cell by cell can still raise once it has passed its checks.
        with blamed(None if self.entry.runs == "batched" else self.own):
            yield Fitter(self.observer, self.stage, self.entry.fixed, self.longest)

    def sized_for(self, cells: Sequence[Trials]) -> "Entrant":
        observer = self.observer
        return replace(self, longest=max(work_size(observer, trials) for trials in cells))

    def cost(self, trials: int) -> int:
        """Of fitting a cell, in the units of `TRIALS_IN_A_TASK`."""
        if isinstance(BUILT_IN.get(self.name), MeasuringObserver):
            return 4 * (trials + 300)
        return (1 if self.entry.runs == "batched" else 30) * (trials + 100)

    @property
    def task_bytes(self) -> int:
        matrices = 8 * 2 * NODES if isinstance(BUILT_IN.get(self.name), MeasuringObserver) else 400
        return 100_000_000 + 8 * matrices * self.longest


def entrants_of(lineup: Lineup, own_models: Sequence[OwnModel], names: Sequence[str] | None = None) -> list[Entrant]:
    stage, given = Stage(lineup.lapse, lineup.d0, lineup.signed_range), {own.name: own for own in own_models}
    entries = [lineup[name] for name in (lineup.names if names is None else names)]
    return [Entrant(entry, stage, given[entry.name] if entry.origin else None) for entry in entries]


def shared_out(
    entrants: Sequence[Entrant], cells: Sequence[Trials], make: Callable[[Entrant, list[int]], Made], repeats: float = 1
) -> list[Made]:
    """Tasks of about a second, each made from an entrant and some cells' numbers. `repeats` scales a cell's cost."""
    placed = []
    for entrant in (each.sized_for(cells) for each in entrants):
        observer = entrant.observer
        costs = repeats * np.array([entrant.cost(work_size(observer, trials)) for trials in cells])
        count = np.ceil(costs.sum() / TRIALS_IN_A_TASK)
        task = ((costs.cumsum() - costs / 2) / costs.sum() * count).astype(int)
        for turn, number in enumerate(np.unique(task)):
            placed.append((turn, -costs.sum(), make(entrant, np.flatnonzero(task == number).tolist())))
    # Models take turns, so that two threads do not compile the same one at once.
    return [made for _, _, made in sorted(placed, key=lambda each: each[:2])]


class ShortTask:
    """A task that is short enough to need no state."""

    chunks = 1

    def start(self) -> tuple[()]:
        return ()

    def advance(self, state: tuple[()], chunk: int) -> tuple[()]:
        return state

    def finish(self, state: tuple[()]) -> Arrays:
        raise NotImplementedError
