"""The tasks of a fit to reports: each model, in each condition, fitted to everyone and with each fold held out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.fit_config import ModelName
from percept.experiments.stream.searching import Played, Searching, Values, check_memory, data_timing
from percept.experiments.stream.simulation import generator, make_listener
from percept.paradigms.streaming.folds import Split, splits_of
from percept.paradigms.streaming.reports import Reports
from percept.paradigms.streaming.units import FLUCTUATING
from percept.runner.contract import Arrays
from percept_models.fitting.search import Search
from percept_models.streaming import Fluctuation
from percept_models.streaming.competition import PUBLISHED, TILE_TRIALS
from percept_models.streaming.mixture import FEWEST_TONES
from percept_models.streaming.phases import Design, Phases, clean
from percept_models.streaming.renewal import Renewal
from percept_models.streaming.score import Counts, count, predict_from
from percept_models.streaming.simulators import Competition, Mixture, Simulator, search_cost

CHUNK_SECONDS = 2_000_000
"""Seconds of listening that the evaluations of one chunk simulate."""
BYTES_PER_TONE = 60
MOST_SEARCH_TONES = 10_000_000
MOST_SCORE_SECONDS = 10_000_000


@dataclass(frozen=True)
class RenewalTask:
    model: Renewal
    split: Split
    design: Design
    phases: Phases
    chunks: int = 1

    def start(self) -> Arrays:
        return {}

    def advance(self, state: Arrays, chunk: int) -> Arrays:
        values = self.model.fit(self.phases, self.design)
        return values._asdict() | self.model.predict(values, self.design)._asdict()

    def finish(self, state: Arrays) -> Arrays:
        return state


@dataclass(frozen=True)
class SimulatorTask(Searching):
    model: Simulator
    split: Split | None
    """None for a model with nothing to fit, whose one prediction serves every split."""
    design: Design
    listeners: Counts
    search: Search
    seed: int
    trials: int
    score_trials: int

    @property
    def budget(self) -> int:
        return max(1, int(CHUNK_SECONDS / (self.trials * len(self.design.semitones) * self.design.trial_s)))

    @property
    def pieces(self) -> int:
        return -(-self.score_trials // TILE_TRIALS)

    def cost(self, values: Values) -> float:
        return search_cost(self.model, self.listeners, self.design, self.seed, self.trials)(values)

    def nothing_played(self) -> Played:
        return tuple(np.zeros(0, kind) for kind in (int, int, bool, float, float))

    def play(self, values: Values, piece: int) -> Played:
        rng, trials = generator(self.seed, self.model.name, piece), self.score_trials - piece * TILE_TRIALS
        return tuple(clean(self.model.play(values, self.design, rng, min(trials, TILE_TRIALS)), self.design.trial_s))

    def conclude(self, played: Played) -> Arrays:
        return predict_from(Phases._make(played), self.design)._asdict()


RivalTask = RenewalTask | SimulatorTask


def _mixture(config: Config, design: Design) -> tuple[Simulator, Search, int]:
    start, sizes = config.fit.mixture, config.sizes
    drift = Fluctuation(start.mean, start.sd, start.tau, start.w_start)
    model = Mixture(drift, make_listener(config, FLUCTUATING), start.semitones, config.units.ms, start.hold)
    check_memory(config)
    if "semitones_per_unit" in sizes.free:
        raise InputError("`fit.free`: reports cannot tell semitones_per_unit from mean. Set `fit.mixture.semitones`.")
    if "w_start" in sizes.free and start.w_start is None:
        raise InputError("`fit.free` names w_start, so `fit.mixture.w_start` needs a number to start from.")
    tones = model.tones(design)
    if tones.shape[1] < FEWEST_TONES:
        raise InputError(f"A trial holds fewer than {FEWEST_TONES} tones. Check `data.trial_s` and `data.soa_ms`.")
    if tones.size * TILE_TRIALS > 2 * MOST_SEARCH_TONES:
        raise InputError(
            f"One trial at each separation makes {tones.size:,} tones, and the mixture listener's limit is "
            f"{2 * MOST_SEARCH_TONES // TILE_TRIALS:,}. Check `data.soa_ms`, or leave it out of `fit.models`."
        )
    if sizes.free and tones.size * sizes.trials > MOST_SEARCH_TONES:
        most = MOST_SEARCH_TONES // tones.size
        raise InputError(f"For trials this long and many separations, the limit of `fit.trials` is {most:,}.")
    fixed = {name: each.starts[0] for name, each in model.parameters.items() if name not in sizes.free}
    return model, Search(model.parameters, fixed, sizes.evaluations), sizes.trials


def _competition(config: Config) -> tuple[Simulator, Search, int]:
    data_timing(config)
    settings = config.fit.competition
    model = Competition(PUBLISHED[settings.published])
    fixed = {} if settings.fitted else {name: each.starts[0] for name, each in model.parameters.items()}
    return model, Search(model.parameters, fixed, settings.evaluations, settings.rounds), settings.trials


def mixture_bytes(tasks: Iterable[object]) -> int:
    """The mixture listener holds every tone of the trials that it plays together."""
    sizes = [
        task.model.tones(task.design).size * max(task.trials if task.search.free else 0, TILE_TRIALS)
        for task in tasks
        if isinstance(task, SimulatorTask) and isinstance(task.model, Mixture)
    ]
    return BYTES_PER_TONE * max(sizes, default=0)


def rival_tasks(config: Config, reports: Reports) -> list[RivalTask]:
    design, sizes = reports.design, config.sizes
    training = {split: split.training(reports) for split in splits_of(reports, sizes.folds)}

    def tasks_of(name: ModelName) -> Iterator[RivalTask]:
        if name == "lognormal" or name == "gamma":
            renewal = Renewal(name, config.fit.own_first_phase)
            yield from (RenewalTask(renewal, split, design, phases) for split, phases in training.items())
            return
        model, search, trials = _mixture(config, design) if name == "mixture" else _competition(config)
        if sizes.score_trials > (most := int(MOST_SCORE_SECONDS / (len(design.semitones) * design.trial_s))):
            raise InputError(f"For trials this long and many separations, the limit of `fit.score_trials` is {most:,}.")
        for split, phases in training.items() if search.free else [(None, reports.phases)]:
            counts = count(phases, design)
            yield SimulatorTask(model, split, design, counts, search, config.seed, trials, sizes.score_trials)

    tasks = [task for name in config.fit.models for task in tasks_of(name)]
    # The mixture's first search prepares what all its others share, so it leads, and they come last.
    mixtures = [task for task in tasks if task.model.name == "mixture"]
    return [*mixtures[:1], *(task for task in tasks if task.model.name != "mixture"), *mixtures[1:]]
