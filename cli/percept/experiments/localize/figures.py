"""Reward, acceptance and dominance over time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from percept.report.style import COLOURS, colour, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from percept.experiments.localize.config import Config

MOST_POINTS = 400
DASHES = ("-", "--", "-.")


def _styles(names: list[str], config: Config) -> dict[str, dict[str, Any]]:
    """A sensor has one colour as a source, as a rival and as an exact reward, and so has the joint space."""
    spaces = [*(sensor.name for sensor in config.sensors), "joint"]
    order = [name for name in dict.fromkeys([*spaces, *names]) if name != "observer"]
    styles = {
        name: {"color": colour(number), "linestyle": DASHES[number // len(COLOURS) % len(DASHES)]}
        for number, name in enumerate(order)
    }
    return styles | {"observer": {"color": "black"}, "random": {"color": "0.5"}}


def _curve(axes: Axes, rows: pd.DataFrame, measure: str, style: dict[str, Any]) -> Any:
    rows = rows.iloc[np.unique(np.linspace(0, len(rows) - 1, MOST_POINTS).astype(int))]
    steps, mean, low, high = (
        rows[column].to_numpy(float)
        for column in ("step", *(f"{measure}_smoothed{end}" for end in ("", "_low", "_high")))
    )
    axes.fill_between(steps, low, high, color=style["color"], alpha=0.2, linewidth=0)
    return axes.plot(steps, mean, linewidth=0.9, marker="." if len(steps) == 1 else "", **style)[0]


def _time_axis(axes: Axes, config: Config) -> None:
    from matplotlib.ticker import EngFormatter, MaxNLocator

    axes.set_xlim(0, config.steps)
    axes.xaxis.set(major_formatter=EngFormatter(sep=""), major_locator=MaxNLocator(4, integer=True, steps=[1, 2, 5]))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5]))
    for step in {sensor.fails_at for sensor in config.sensors if sensor.fails_at}:
        axes.axvline(step, color="0.6", linewidth=0.8, zorder=0)


def _legend(figure: Figure, lines: dict[str, Any]) -> None:
    labels = [short(name, 32) for name in lines]
    figure.legend(list(lines.values()), labels, loc="outside right upper", ncols=1 + len(labels) // 18)


def draw_reward(reward: pd.DataFrame, exact: pd.DataFrame, config: Config, figure: Figure) -> None:
    styles, axes, lines = _styles(list(reward.agent.unique()), config), figure.subplots(), {}
    for label, rows in reward.groupby("agent", sort=False):
        lines[label] = _curve(axes, rows, "reward", styles[label])
    on_a_sensor = exact.policy.isin([sensor.name for sensor in config.sensors])
    best_sensor = exact.loc[exact[on_a_sensor].groupby("first_step").reward.idxmax()]
    for policy, rows in pd.concat([exact[~on_a_sensor], best_sensor]).groupby("policy", sort=False):
        name = f"exact: {policy}" if policy in ("observer", "random") else f"exact: best {policy}"
        dots = (3 * (policy == "joint"), (3, 3))  # out of step with the observer's, which lies very close
        lines[name] = axes.hlines(
            rows.reward, rows.first_step - 1, rows.last_step, styles[policy]["color"], dots, lw=0.8, zorder=3
        )
    _time_axis(axes, config)
    axes.set(xlabel="Step", ylabel="Reward")
    _legend(figure, lines)


def draw_sources(sources: pd.DataFrame, crossover: pd.DataFrame, config: Config, figure: Figure) -> None:
    """A row of panels for each agent in `crossover`."""
    styles, lines = _styles(list(sources.source.unique()), config), {}
    panels = figure.subplots(len(crossover), 2, squeeze=False)
    for (left, right), agent in zip(panels, crossover.itertuples(), strict=True):
        for source, rows in sources[sources.agent == agent.agent].groupby("source", sort=False):
            lines[source] = _curve(right, rows, "dominance", styles[source])
            if source != "joint":
                _curve(left, rows, "acceptance", styles[source])
        if pd.notna(agent.step):
            right.axvline(agent.step, color="black", linestyle=":", linewidth=1)
        left.set_title(short(agent.agent, 40), loc="left")
        left.set(ylabel="Acceptance", ylim=(0, 1.02))
        right.set(ylabel="Dominance", ylim=(0, None))
        for axes in (left, right):
            _time_axis(axes, config)
    for axes in panels[-1]:
        axes.set_xlabel("Step")
    _legend(figure, lines)
