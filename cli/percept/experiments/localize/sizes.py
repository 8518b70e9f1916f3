"""How much memory a run needs, and the limits that follow from several settings together."""

from collections.abc import Collection
from decimal import Decimal

from percept.experiments.localize.probing import Schedule
from percept_models.localization.agents import Agent, table_bytes
from percept_models.localization.world import World

COPIES = 3
"""Of an agent's tables: those in use, those that the runner holds, and those on their way to a checkpoint."""
SENSORS = 16
POWER_SET_SENSORS = 6
AGENTS = 50
COUNTS = 50_000_000
ROWS = 5_000_000


def check_world(world: World, steps: int, memory_gb: float) -> None:
    # The joint table comes first, whatever the agents: it also bounds the work of the exact rewards.
    _check_memory(Agent("ucb1"), world, steps, memory_gb)
    if len(world.sensors) > SENSORS:
        raise ValueError(f"{len(world.sensors)} sensors are too many; the limit is {SENSORS}")


def check_agents(agents: Collection[Agent], world: World, steps: int, memory_gb: float) -> None:
    if len(agents) > AGENTS:
        raise ValueError(f"{len(agents)} agents are too many; the limit is {AGENTS}")
    for agent in agents:
        if agent.power_set and len(world.sensors) > POWER_SET_SENSORS:
            raise ValueError(f"`power_set` takes at most {POWER_SET_SENSORS} sensors (got {len(world.sensors)})")
        _check_memory(agent, world, steps, memory_gb)


def check_curves(agents: Collection[Agent], world: World, bins: int, runs: int) -> None:
    rows = bins * (1 + sum(len(agent.owners(world)) for agent in agents))
    if rows > ROWS:
        raise ValueError(f"The tables would have {rows:,} rows; the limit is {ROWS:,}. Lower `bins`")
    if (counts := 2 * rows * runs) > COUNTS:
        raise ValueError(f"The run would keep {counts:,} counts; the limit is {COUNTS:,}. Lower `bins` or `runs`")


def why_too_large(schedule: Schedule | None, runs: int, memory_gb: float) -> str:
    """Empty if the probe fits."""
    if schedule is None:
        return ""
    world, probes = schedule.probe.world, len(schedule.agents) * len(schedule.all_ages) * len(schedule.probe.conflicts)
    needed = (COPIES * table_bytes(Agent(), world, schedule.all_ages[-1]) + probe_bytes(world)) / 10**9
    if needed > memory_gb:
        return f"With the probe, a run would need {needed:.2g} GB of memory, and `memory_gb` is {memory_gb:g}"
    if (rows := probes * 2 * world.positions) > ROWS or rows * runs > COUNTS:
        return (
            f"The probe would keep {rows * runs:,} values in {rows:,} rows; the limits are {COUNTS:,} and {ROWS:,}. "
            "Use fewer `runs`, `probe.ages` or `probe.conflicts`"
        )
    return ""


def probe_bytes(world: World) -> int:
    """The value and the chance of every answer in every joint state, and the distributions made from them."""
    return 4 * 8 * world.positions**3


def _check_memory(agent: Agent, world: World, steps: int, memory_gb: float) -> None:
    needed = Decimal(COPIES * table_bytes(agent, world, steps)) / 10**9
    if needed > memory_gb:
        raise ValueError(
            f"Too many sensors or positions: {len(world.sensors)} sensors of {world.positions} positions "
            f"would need {needed:{',.1f' if 1 < needed < 10**9 else '.2g'}} GB of memory, and the limit is "
            f"{memory_gb:g} GB. Use fewer of either, or raise `memory_gb`"
        )
