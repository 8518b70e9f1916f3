"""One task per agent and run, or per group of runs on a GPU."""

from percept.experiments.localize import roster, sizes
from percept.experiments.localize.config import Config
from percept.runner.contract import Plan
from percept_models.localization.agents import Agent, table_bytes
from percept_models.localization.life import Life, group_width

BLOCK_BYTES = 16 * 2**20
"""For a block of trials and its choices."""


def plan(config: Config) -> Plan[Config, list[str]]:
    """The plan's inputs are the label of each task's agent."""
    world, steps, bin_steps = config.world, config.steps, config.bin_steps
    agents: dict[str, Agent | None] = {**roster.learners(config), "observer": None}
    groups, task_bytes = [], 0
    for label, agent in agents.items():
        width = group_width(agent, world, steps)
        groups += [(range(first, first + width), label) for first in range(0, config.runs, width)]
        tables = table_bytes(agent, world, steps) if agent else 0
        task_bytes = max(task_bytes, width * (sizes.COPIES * tables + BLOCK_BYTES))
    # Run by run, so that the threads compile different agents at once.
    groups.sort(key=lambda group: group[0].start)
    tasks = [Life(agents[label], world, steps, bin_steps, config.seed, runs) for runs, label in groups]
    resolved = config.model_copy(update={"agents": roster.entries(config)})
    return Plan(resolved, tasks, [label for _, label in groups], task_bytes)
