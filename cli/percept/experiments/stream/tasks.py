"""Split a `stream` run into tasks."""

from collections.abc import Iterator

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.curve_tasks import curve_tasks
from percept.experiments.stream.rival_tasks import mixture_bytes, rival_tasks
from percept.experiments.stream.simulation import (
    MAP_BLOCK,
    BuildupTask,
    MapTask,
    SwitchingTask,
    checked_window,
    make_listener,
    window_cost,
)
from percept.experiments.stream.unused import unused_settings
from percept.experiments.stream.values import MOST_MAP_POINTS
from percept.paradigms.streaming.curves import Curves, read_curves
from percept.paradigms.streaming.reports import Reports, read_reports
from percept.paradigms.streaming.units import FLUCTUATING, spacings, timings, w_label
from percept.runner.contract import Plan, Task
from percept_models.streaming.mixture import FEWEST_TONES

FIXED_W_DF = [4.0, 4.5, 5.0, 6.0, 8.0]
FLUCTUATING_W_DF = [1.5, 2.0, 2.5, 3.0, 4.0, 6.0]
MAP_BLOCK_TONES = 2**23
"""The most tones that a map task holds at once."""
TASK_BYTES = 100 * 2**20

Listeners = Curves | Reports | None


def _map_tasks(config: Config) -> Iterator[MapTask]:
    grid, units = config.map, config.units
    rows = spacings(units.semitones, grid.df, grid.semitones)
    columns = [("map", w, timing) for w in grid.w for timing in timings(units.ms, grid.soa, grid.soa_ms)]
    columns += [("w_scan", w, timings(units.ms, grid.scan_soa, None)[0]) for w in sorted(set(grid.scan_w))]
    if len(rows) * len(columns) > MOST_MAP_POINTS:
        raise InputError(f"The map has {len(rows) * len(columns):,} points; the limit is {MOST_MAP_POINTS:,}.")
    for table, w, timing in columns:
        listener = make_listener(config, w)
        step = MAP_BLOCK_TONES // (MAP_BLOCK * window_cost(checked_window(config, timing, table)))
        for first in range(0, len(rows), step):
            some = tuple(rows[first : first + step])
            yield MapTask(config.seed, w_label(w), listener, timing, some, grid.trials, table)


def _buildup_tasks(config: Config) -> Iterator[BuildupTask]:
    buildup, units = config.buildup, config.units
    (timing,) = timings(units.ms, buildup.soa, buildup.soa_ms)
    given = spacings(units.semitones, buildup.df, buildup.semitones)
    for w in buildup.w:
        listener, usual = make_listener(config, w), FLUCTUATING_W_DF if w == FLUCTUATING else FIXED_W_DF
        for spacing in given or spacings(units.semitones, usual, None):
            yield BuildupTask(config.seed, w_label(w), listener, timing, spacing, buildup.tones, buildup.trials)


def _switching_tasks(config: Config) -> Iterator[SwitchingTask]:
    switching = config.switching
    (timing,) = timings(config.units.ms, switching.soa, switching.soa_ms)
    (spacing,) = spacings(config.units.semitones, switching.df, switching.semitones)
    yield SwitchingTask(config.seed, make_listener(config, switching.w), timing, spacing, switching.tones)


def _too_slow(config: Config) -> Iterator[str]:
    for section, settings in (("map", config.map), ("buildup", config.buildup), ("switching", config.switching)):
        every = timings(config.units.ms, settings.soa, settings.soa_ms) if section in config.sections else []
        if slow := [timing for timing in every if checked_window(config, timing, section) < FEWEST_TONES]:
            yield (
                f"{section}: from soa {slow[0].soa:g} ({slow[0].soa_ms:g} ms), memory holds fewer than "
                f"{FEWEST_TONES} tones, and every judgment is integrated."
            )


def plan(config: Config) -> Plan[Config, Listeners]:
    notices = list(_too_slow(config))
    listeners: Listeners = None
    tasks: list[Task] = []
    if config.fitted == "curves":
        listeners = curves = read_curves(config.data)
        tasks += curve_tasks(config, curves.rows)
    elif config.fitted == "reports":
        listeners = reports = read_reports(config.data)
        tasks += rival_tasks(config, reports)
    # Switching is one long task, so it starts first.
    for section, split in (("switching", _switching_tasks), ("buildup", _buildup_tasks), ("map", _map_tasks)):
        if section in config.sections:
            tasks += split(config)
    fit = config.fit.model_copy(update=config.sizes._asdict()) if config.fitted else config.fit
    resolved = config.model_copy(update={"include": config.sections, "fit": fit})
    notices += listeners.summary.cautions if listeners else []
    files = listeners.files if listeners else ()
    task_bytes = TASK_BYTES + mixture_bytes(tasks)
    return Plan(resolved, tasks, listeners, task_bytes, files, notices, unused=unused_settings(config))
