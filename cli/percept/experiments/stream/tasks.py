"""Split a `stream` run into tasks."""

from collections.abc import Iterator
from typing import Any

from percept.errors import InputError
from percept.experiments.stream.config import Config
from percept.experiments.stream.fit_tasks import fit_tasks
from percept.experiments.stream.listeners import Listeners, read_listeners
from percept.experiments.stream.simulation import (
    MAP_BLOCK,
    BuildupTask,
    MapTask,
    SwitchingTask,
    make_listener,
    window_cost,
)
from percept.experiments.stream.units import Timing, buildup_spacings, spacings, timings, w_label
from percept.experiments.stream.values import FLUCTUATING, LONGEST_WINDOW, MOST_MAP_POINTS
from percept.runner.contract import Plan
from percept_models.streaming.mixture import FEWEST_TONES

MAP_BLOCK_TONES = 2**23
"""The most tones that a map task holds at once."""
TASK_BYTES = 100 * 2**20


def _window(config: Config, timing: Timing, section: str) -> int:
    if config.model.memory / timing.soa >= LONGEST_WINDOW + 1:
        raise InputError(
            f"{section}: at soa {timing.soa:g} ({timing.soa_ms:g} ms) memory would hold more than "
            f"{LONGEST_WINDOW:,} tones, which is the limit. Raise the soa, or lower `model.memory`."
        )
    return make_listener(config, FLUCTUATING).window(timing.soa)


def _map_tasks(config: Config) -> Iterator[MapTask]:
    grid = config.map
    rows = spacings(config.units, grid.df, grid.semitones)
    columns = [("map", w, timing) for w in grid.w for timing in timings(config.units, grid.soa, grid.soa_ms)]
    columns += [("w_scan", w, timings(config.units, grid.scan_soa, None)[0]) for w in sorted(set(grid.scan_w))]
    if len(rows) * len(columns) > MOST_MAP_POINTS:
        raise InputError(f"The map has {len(rows) * len(columns):,} points; the limit is {MOST_MAP_POINTS:,}.")
    for table, w, timing in columns:
        listener = make_listener(config, w)
        step = MAP_BLOCK_TONES // (MAP_BLOCK * window_cost(_window(config, timing, table)))
        for first in range(0, len(rows), step):
            some = tuple(rows[first : first + step])
            yield MapTask(config.seed, w_label(w), listener, timing, some, grid.trials, table)


def _buildup_tasks(config: Config) -> Iterator[BuildupTask]:
    buildup = config.buildup
    (timing,) = timings(config.units, buildup.soa, buildup.soa_ms)
    for w in buildup.w:
        listener = make_listener(config, w)
        for spacing in buildup_spacings(config, w):
            yield BuildupTask(config.seed, w_label(w), listener, timing, spacing, buildup.tones, buildup.trials)


def _switching_tasks(config: Config) -> Iterator[SwitchingTask]:
    switching = config.switching
    (timing,) = timings(config.units, switching.soa, switching.soa_ms)
    (spacing,) = spacings(config.units, switching.df, switching.semitones)
    yield SwitchingTask(config.seed, make_listener(config, switching.w), timing, spacing, switching.tones)


def _timings(config: Config, section: str) -> list[Timing]:
    if section == "fit":
        return timings(config.units, None, config.data.soa_ms)
    return timings(config.units, getattr(config, section).soa, getattr(config, section).soa_ms)


def plan(config: Config) -> Plan[Config, Listeners | None]:
    unused = [name for name in ("map", "buildup", "switching", "fit") if name not in config.sections]
    notices = [
        f"The settings under `{name}` have no effect, because `include` leaves it out."
        for name in unused
        if getattr(config, name) != getattr(Config(), name)
    ]
    for section in config.sections:
        slow = [timing for timing in _timings(config, section) if _window(config, timing, section) < FEWEST_TONES]
        if slow:
            notices.append(
                f"{section}: from soa {slow[0].soa:g} ({slow[0].soa_ms:g} ms), memory holds fewer than "
                f"{FEWEST_TONES} tones, and every judgment is integrated."
            )
    tasks: list[Any] = []
    table = read_listeners(config.data) if "fit" in config.sections else None
    if table:
        tasks += fit_tasks(config, table.rows)
        notices += table.notices
    # Switching is one long task, so it starts first.
    for section, split in (("switching", _switching_tasks), ("buildup", _buildup_tasks), ("map", _map_tasks)):
        if section in config.sections:
            tasks += split(config)
    resolved = config.model_copy(update={"include": config.sections})
    return Plan(resolved, tasks, table, TASK_BYTES, table.files if table else (), notices)
