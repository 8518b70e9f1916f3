"""Reward, acceptance and dominance against age, and the look that all figures of a run share."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.experiments.localize.config import Config
from percept.report.plots import label_ends, palette
from percept.report.style import COLOURS, short

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_POINTS = 300
TICK_DIGITS = [(60, [1]), (10, [1, 3]), (4, [1, 2, 5]), (0, [1, 2, 3, 4, 5, 6, 7, 8, 9])]
"""The first digits of the ticks on a logarithmic axis, by the least ratio of its ends."""
MOST_LINES = 6
"""In one panel of rewards. Beyond that, MOS, LUS and the rivals get a panel each."""
REFERENCE_GREY = "0.25"
STRONG_COLOURS = (*COLOURS[:7], "#5D3A9B", "#000000", "#A50026", "#0B6E6E", "#8C8C8C", "#6B8E23", "#FF5FA2")


def colours(config: Config) -> dict[str, str]:
    """A sensor has one colour as a source and as a rival. The usual names keep theirs from run to run."""
    learners, world, senses = config.learners, config.world, [sensor.name for sensor in config.sensors]
    sources = [owner for agent in learners.values() if agent.sources(world) for owner in agent.owners(world)]
    names = list(dict.fromkeys([*senses[:2], "joint", "mos", "lus", *senses[2:], *learners, *sources]))
    if len(names) > len(STRONG_COLOURS):
        return palette(names)
    return dict(zip(names, STRONG_COLOURS, strict=False))


def has_failure(config: Config) -> bool:
    return any(sensor.fails_at for sensor in config.sensors)


def steps_of_order(config: Config) -> int:
    return min(config.steps, config.world.steps_of_guessing)


def logarithmic_ages(axes: Axes, first: float, last: float) -> None:
    from matplotlib.ticker import EngFormatter, FixedLocator, NullLocator

    axes.set(xscale="log", xlim=(first, last))
    digits = next(digits for ratio, digits in TICK_DIGITS if last / first >= ratio)
    ticks = [digit * 10**power for power in range(10) for digit in digits if first <= digit * 10**power <= last]
    axes.xaxis.set(major_locator=FixedLocator(ticks), minor_locator=NullLocator(), major_formatter=EngFormatter(sep=""))


def legend(figure: Figure, lines: dict[str, Artist]) -> None:
    labels = [short(name, 32) for name in lines]
    letters = sum(8 + min(32, len(name)) for name in lines)
    columns = max(1, len(lines) // math.ceil(letters / (13 * figure.get_figwidth())))
    figure.legend(list(lines.values()), labels, loc="outside upper center", ncols=columns)


def _age_axis(axes: Axes, config: Config) -> None:
    """A logarithmic axis would squeeze all that follows a sensor's failure into its last corner."""
    from matplotlib.ticker import EngFormatter, MaxNLocator

    if has_failure(config):
        axes.set_xlim(0, config.steps)
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(6, integer=True))
    else:
        logarithmic_ages(axes, min(config.bin_steps, config.steps / 2), config.steps)
    for step in {sensor.fails_at for sensor in config.sensors if sensor.fails_at}:
        axes.axvline(step, color="0.6", linewidth=0.8, zorder=0)


def _curve(axes: Axes, rows: pd.DataFrame, measure: str, colour: str, config: Config) -> Artist:
    spaced = np.linspace if has_failure(config) else np.geomspace
    rows = rows.iloc[np.unique(np.rint(spaced(1, len(rows), MOST_POINTS)).astype(int) - 1)]
    steps, mean, low, high = (
        rows[column].to_numpy(float)
        for column in ("step", *(f"{measure}_smoothed{end}" for end in ("", "_low", "_high")))
    )
    axes.fill_between(steps, low, high, color=colour, alpha=0.2, linewidth=0)
    return axes.plot(steps, mean, color=colour, linewidth=1, marker="." if len(steps) == 1 else "")[0]


def reward_panels(config: Config) -> list[list[str]]:
    learners = config.learners
    if len(learners) <= MOST_LINES:
        return [list(learners)]
    groups = (
        [label for label, agent in learners.items() if agent.rule in rules]
        for rules in (["mos"], ["lus"], ["ucb1", "upper"])
    )
    return [group for group in groups if group]


def draw_reward(reward: pd.DataFrame, exact: pd.DataFrame, config: Config, figure: Figure) -> None:
    groups = reward_panels(config)
    for axes, group in zip(figure.subplots(len(groups), squeeze=False)[:, 0], groups, strict=True):
        _reward_panel(axes, reward[reward.agent.isin(group)], exact, config)
    axes.set_xlabel("Age (steps)")


def _reward_panel(axes: Axes, reward: pd.DataFrame, exact: pd.DataFrame, config: Config) -> None:
    colour_of, ends = colours(config), []
    _age_axis(axes, config)
    for label, rows in reward.groupby("agent", sort=False):
        _curve(axes, rows, "reward", colour_of[label], config)
        is_rival = not config.learners[label].sources(config.world)
        name = label if len(label) <= 28 else f"{label[:14]}…{label[-13:]}"
        ends.append((f"{name} (rival)" if is_rival else name, rows.reward.tail(20).mean(), colour_of[label]))
    on_a_sensor = exact[exact.policy.isin([sensor.name for sensor in config.sensors])]
    references = [
        ("Bayesian observer", exact[exact.policy == "observer"], True),
        ("Best single sensor", exact.loc[on_a_sensor.groupby("first_step").reward.idxmax()], False),
        ("Guessing", exact[exact.policy == "random"], False),
    ]
    for name, rows, is_above in references:
        axes.hlines(rows.reward, rows.first_step - 1, rows.last_step, REFERENCE_GREY, "dashed", linewidth=0.7, zorder=3)
        # The corners that the curves leave free: they start at the level of guessing, and end near the top.
        place, level = (0.99, rows.reward.iloc[-1]) if name == "Guessing" else (0.01, rows.reward.iloc[0])
        if has_failure(config) and name == "Best single sensor":
            place = max(place, rows.last_step.iloc[0] / config.steps - 0.21)
        _name_line(axes, name, place, level, is_above)
    axes.set(ylabel="Reward per step (0 to 1)", ylim=(0, min(1.06, exact.reward.max() + 0.07)))
    label_ends(axes, ends)


def _name_line(axes: Axes, name: str, place: float, level: float, is_above: bool) -> None:
    """`place` is a share of the axes' width."""
    axes.annotate(
        name,
        (place, level),
        (0, 2 if is_above else -3),
        axes.get_yaxis_transform(),
        "offset points",
        ha="left" if place < 0.9 else "right",
        va="bottom" if is_above else "top",
        color=REFERENCE_GREY,
        size=7.5,
    )


def reference_line(axes: Axes, name: str, level: float, is_above: bool, place: float = 0.02) -> None:
    axes.axhline(level, color=REFERENCE_GREY, linestyle="dashed", linewidth=0.7, zorder=1)
    _name_line(axes, name, place, level, is_above)


def draw_sources(sources: pd.DataFrame, crossover: pd.DataFrame, config: Config, figure: Figure) -> None:
    """A row of panels for each agent in `crossover`."""
    colour_of, lines = colours(config), {}
    panels = figure.subplots(len(crossover), 2, squeeze=False)
    for (left, right), agent in zip(panels, crossover.itertuples(), strict=True):
        for axes in (left, right):
            _age_axis(axes, config)
        for source, rows in sources[sources.agent == agent.agent].groupby("source", sort=False):
            lines[source] = _curve(right, rows, "dominance", colour_of[source], config)
            if source != "joint":
                _curve(left, rows, "acceptance", colour_of[source], config)
        if pd.notna(agent.step):
            right.axvline(agent.step, color="black", linestyle=":", linewidth=1)
        if len(config.sensors) > 1:
            shaded = right.axvspan(0, steps_of_order(config), color="0.9", linewidth=0, zorder=0)
        left.set_title(short(agent.agent, 40), loc="left")
        left.set(ylabel="Acceptance\n(share of steps)", ylim=(0, 1.02))
        right.set(ylabel="Dominance\n(share of steps)", ylim=(0, 1.02))
    for axes in panels[-1]:
        axes.set_xlabel("Age (steps)")
    legend(figure, lines | ({"set by sensor order": shaded} if len(config.sensors) > 1 else {}))
