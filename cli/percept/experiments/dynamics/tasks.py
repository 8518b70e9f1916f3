"""One task measures one network's hidden states, a piece of the trials at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.errors import InputError
from percept.experiments.dynamics.config import Config
from percept.networks.placement import trial_arrays
from percept.networks.run import TrainingRun
from percept.networks.settings import NOTHING_IS_DRAWN
from percept.runner.contract import Arrays, Plan
from percept_models.sctrnn import dynamics
from percept_models.sctrnn.network import STEPS, Constants, Network
from percept_models.sctrnn.regression import Trials

VALUES_PER_PIECE = 30_000_000
ENDS = [0, STEPS - 1]


class Group(NamedTuple):
    """The trials of one condition and category, as a run of the sorted trials."""

    condition: int
    category: int
    start: int
    stop: int


class Piece(NamedTuple):
    """Whole groups, since all their trials are sorted together. A very large one keeps a few steps at a time."""

    groups: list[Group]
    steps: slice
    draw: int

    @property
    def rows(self) -> slice:
        return slice(self.groups[0].start, self.groups[-1].stop)


@dataclass(frozen=True)
class Inputs:
    training: TrainingRun
    conditions: list[str]
    categories: dynamics.Categories
    groups: list[Group]
    cell: np.ndarray
    """Of the sorted trials."""


@dataclass(frozen=True)
class StatesTask:
    number: int
    network: Network
    trials: Trials
    constants: Constants
    pieces: list[Piece]
    conditions: int
    seed: int
    sample: bool
    is_drawn: bool
    """The drawn network goes through the pieces again, to project its states once its components are known."""

    @property
    def chunks(self) -> int:
        return len(self.pieces) + len(self._projected)

    @property
    def _projected(self) -> list[Piece]:
        """Scores are small, so one pass over each run of trials keeps all its steps."""
        return [piece for piece in self.pieces if self.is_drawn and piece.steps.start == piece.draw == 0]

    def start(self) -> Arrays:
        units = len(self.network.bias)
        return {
            "moments": np.zeros((units + 1, units + 1)),
            "extremes": np.array([np.inf, -np.inf]),
            "summed_distance": np.zeros((self.conditions, STEPS)),
            "distance_by_cell": np.zeros((len(ENDS), len(self.network.initial_states))),
            "summed_scores": np.zeros((self.conditions * self.is_drawn, STEPS, 2)),
            "end_scores": np.zeros((len(self.trials.cell) * self.is_drawn, len(ENDS), 2), np.float32),
        }

    def advance(self, state: Arrays, chunk: int) -> Arrays:
        totals = {name: values.copy() for name, values in state.items()}
        add = self._measure if chunk < len(self.pieces) else self._project
        add(totals, (self.pieces + self._projected)[chunk])
        return totals

    def finish(self, state: Arrays) -> Arrays:
        kept = {name: values for name, values in state.items() if name != "moments"}
        return kept | {"share": dynamics.principal_components(state["moments"]).share}

    def _blocks(self, piece: Piece) -> Iterator[tuple[slice, np.ndarray]]:
        random = np.random.default_rng([self.seed, self.number, piece.rows.start, piece.draw]) if self.sample else None
        cell, stimulus = self.trials.cell[piece.rows], self.trials.stimulus[piece.rows]
        return dynamics.state_blocks(self.network, cell, stimulus, self.constants, random)

    def _measure(self, totals: dict[str, np.ndarray], piece: Piece) -> None:
        first, steps = piece.rows.start, range(STEPS)[piece.steps]
        states = np.empty((len(steps), len(self.network.bias), piece.rows.stop - first), np.float32)
        for rows, block in self._blocks(piece):
            states[..., rows] = block[:, piece.steps].transpose(1, 2, 0)
            totals["moments"] += dynamics.moments(block[:, piece.steps])
        low, high = totals["extremes"]
        totals["extremes"][:] = min(low, states.min()), max(high, states.max())
        for condition, category, start, stop in piece.groups:
            if category < 0:
                continue
            own, cell = states[..., start - first : stop - first], self.trials.cell[start:stop]
            totals["summed_distance"][condition, piece.steps] += dynamics.summed_distance(own)
            for by_cell, step in zip(totals["distance_by_cell"], ENDS, strict=True):
                if step in steps:
                    by_cell += dynamics.distance_by_person(own[steps.index(step)], cell, len(by_cell))

    def _project(self, totals: dict[str, np.ndarray], piece: Piece) -> None:
        mean, weights, _ = dynamics.principal_components(totals["moments"])
        scores = np.concatenate([(block - mean) @ weights for _, block in self._blocks(piece)])
        totals["end_scores"][piece.rows] = scores[:, ENDS]
        for condition, _, start, stop in piece.groups:
            totals["summed_scores"][condition] += scores[start - piece.rows.start : stop - piece.rows.start].sum(0)


def _pieces(groups: list[Group], units: int, draws: int) -> list[Piece]:
    runs: list[list[Group]] = []
    for group in groups:
        if not runs or (group.stop - runs[-1][0].start) * STEPS * units > VALUES_PER_PIECE:
            runs.append([])
        runs[-1].append(group)
    pieces = []
    for run in runs:
        steps = max(1, VALUES_PER_PIECE // ((run[-1].stop - run[0].start) * units))
        pieces += [
            Piece(run, slice(first, first + steps), draw) for first in range(0, STEPS, steps) for draw in range(draws)
        ]
    return pieces


def _groups(condition: np.ndarray, category: np.ndarray) -> list[Group]:
    keys, starts, counts = np.unique(np.column_stack([condition, category]), True, return_counts=True, axis=0)
    return [Group(*row) for row in np.column_stack([keys, starts, starts + counts]).tolist()]


def _categories(config: Config, trials: Trials, ranges: np.ndarray) -> dynamics.Categories:
    """Those of all ranges, numbered through, so that no two trials of different ranges are ever compared."""
    centres: list[float] = []
    member, binned = np.full(len(trials.cell), -1), False
    for number in np.unique(ranges[trials.cell]):
        rows = ranges[trials.cell] == number
        stimulus = np.asarray(trials.stimulus[rows], float)
        chosen = config.categories
        found = dynamics.nearest_categories(stimulus, chosen) if chosen else dynamics.find_categories(stimulus)
        member[rows] = np.where(found.member >= 0, len(centres) + found.member, -1)
        centres, binned = centres + found.centres.tolist(), binned or found.binned
    return dynamics.Categories(np.array(centres), member, binned)


def plan(config: Config) -> Plan[Config, Inputs]:
    training = TrainingRun.load(str(config.run), "train")
    ensemble, cells, units = training.ensemble, training.study.cells, training.ensemble.model.units
    if units < 2:
        raise InputError("The run's networks have one unit, and two principal components need at least two.")
    if not cells.comparable.any():
        raise InputError("Every cell of the run is too small to compare.")
    drawn, trials = training.network_numbers(config.network)[0], trial_arrays(training.study.trials)
    trials = trials.take(cells.comparable.to_numpy()[trials.cell])
    categories = _categories(config, trials, ensemble.placement.range)
    conditions = list(training.indices.dropna(axis=1, how="all"))
    condition = pd.Index(conditions).get_indexer(cells.condition)[trials.cell]
    order = np.lexsort((categories.member, condition))
    groups = _groups(condition[order], categories.member[order])
    if not any(group.category >= 0 and group.stop - group.start > 1 for group in groups):
        raise InputError(
            "No two trials of a condition share a stimulus category. Set `categories` to stimuli from "
            f"{trials.stimulus.min():g} to {trials.stimulus.max():g}."
        )
    draws = config.draws if config.sample else 1
    placed, pieces = ensemble.placement.placed(trials.take(order)), _pieces(groups, units, draws)
    shared = placed, ensemble.constants, pieces, len(conditions), config.seed, config.sample
    largest = max(piece.rows.stop - piece.rows.start for piece in pieces)
    values = min(largest * STEPS * units, max(VALUES_PER_PIECE, largest * units))
    return Plan(
        config.model_copy(update={"run": training.path, "network": drawn, "draws": draws}),
        [StatesTask(number, network, *shared, number == drawn) for number, network in ensemble.networks.items()],
        Inputs(training, conditions, categories, groups, placed.cell),
        task_bytes=50 * 2**20 + 12 * values + (32 * STEPS + 80 * units) * largest,
        files=training.analysed_files,
        notices=[training.notice],
        unused={} if config.sample else dict.fromkeys(["draws", "seed"], NOTHING_IS_DRAWN),
    )
