"""How much memory a run needs, and the limits that follow from several settings together."""

from __future__ import annotations

import math
from decimal import Decimal
from typing import TYPE_CHECKING

from percept.experiments.localize import roster
from percept_models.localization.agents import Agent, table_bytes

if TYPE_CHECKING:
    from percept.experiments.localize.config import Config

COPIES = 3
"""Of an agent's tables: those in use, those that the runner holds, and those on their way to a checkpoint."""
SENSORS = 16
POWER_SET_SENSORS = 6
AGENTS = 50
COUNTS = 50_000_000
ROWS = 5_000_000


def check(config: Config) -> None:
    world, sensors = config.world, len(config.sensors)
    # The joint table comes first, whatever the agents: it also bounds the work of the exact rewards.
    _check_memory(config, Agent("ucb1"))
    if sensors > SENSORS:
        raise ValueError(f"{sensors} sensors are too many; the limit is {SENSORS}")
    agents = roster.learners(config).values()
    if len(agents) > AGENTS:
        raise ValueError(f"{len(agents)} agents are too many; the limit is {AGENTS}")
    for agent in agents:
        if agent.power_set and sensors > POWER_SET_SENSORS:
            raise ValueError(f"`power_set` takes at most {POWER_SET_SENSORS} sensors (got {sensors})")
        _check_memory(config, agent)
    rows = math.ceil(config.steps / config.bin_steps) * (1 + sum(len(agent.owners(world)) for agent in agents))
    if rows > ROWS:
        raise ValueError(f"The tables would have {rows:,} rows; the limit is {ROWS:,}. Lower `bins`")
    if (counts := 2 * rows * config.runs) > COUNTS:
        raise ValueError(f"The run would keep {counts:,} counts; the limit is {COUNTS:,}. Lower `bins` or `runs`")


def _check_memory(config: Config, agent: Agent) -> None:
    needed = Decimal(COPIES * table_bytes(agent, config.world, config.steps)) / 10**9
    if needed > config.memory_gb:
        raise ValueError(
            f"Too many sensors or positions: {len(config.sensors)} sensors of {config.positions} positions "
            f"would need {needed:{',.1f' if 1 < needed < 10**9 else '.2g'}} GB of memory, and the limit is "
            f"{config.memory_gb:g} GB. Use fewer of either, or raise `memory_gb`"
        )
