"""One task per agent and run, or per group of runs on a GPU."""

from dataclasses import replace
from typing import NamedTuple

from percept.experiments.localize import sizes
from percept.experiments.localize.config import Config
from percept.experiments.localize.probing import AGES
from percept.experiments.localize.sections import Variant
from percept.runner.contract import Plan
from percept_models.localization.agents import table_bytes
from percept_models.localization.life import Life, group_width

BLOCK_BYTES = 16 * 2**20
"""For a block of trials and its choices."""


class Role(NamedTuple):
    """Whose life a task is."""

    label: str
    in_contrast: bool = False


def plan(config: Config) -> Plan[Config, list[Role]]:
    groups, task_bytes = [], 0
    for role, life in _lives(config).items():
        width = group_width(life.agent, life.world, life.steps)
        groups += [(replace(life, runs=range(first, first + width)), role) for first in range(0, config.runs, width)]
        tables = table_bytes(life.agent, life.world, life.steps) if life.agent else 0
        probe = sizes.probe_bytes(life.world) if life.probe else 0
        task_bytes = max(task_bytes, width * (sizes.COPIES * tables + probe + BLOCK_BYTES))
    # Run by run, so that the threads compile different agents at once.
    groups.sort(key=lambda group: group[0].runs.start)
    resolved = config.model_copy(update={"agents": config.entries})
    tasks, roles = [life for life, _ in groups], [role for _, role in groups]
    return Plan(resolved, tasks, roles, task_bytes, unused=_unused(config))


def _lives(config: Config) -> dict[Role, Life]:
    """The observer answers the trials of the first, which spares drawing them again."""
    alone, schedule = Life(None, config.world, config.steps, config.bin_steps, config.seed), config.schedule
    lives: dict[Role, Life] = {}
    for label, agent in config.learners.items():
        life = replace(alone, agent=agent, with_observer=not lives)
        if schedule and label in schedule.agents:
            life = replace(life, probe=schedule.probe, ages=schedule.all_ages)
        lives[Role(label)] = life
        if life.probe and schedule and (contrast := schedule.contrast) and agent.sources(config.world):
            last, ages = schedule.ages[-1], schedule.ages
            lives[Role(label, True)] = Life(agent, contrast.world, last, last, config.seed, probe=contrast, ages=ages)
    return lives or {Role("observer"): replace(alone, with_observer=True)}


def _unused(config: Config) -> dict[str, str]:
    members = config.members.values()
    takers = {
        "alpha": "MOS, LUS and rivals that play a bound",
        "bound": "MOS, LUS and rivals that play a bound",
        "power_set": "MOS and LUS",
        "rho": "rivals that play UCB1",
        "rivals": "rivals",
    }
    unused = {
        key: f"it is for {who}, and `agents` has none that leaves it to the run"
        for key, who in takers.items()
        if not any(key in member.takes for member in members)
    }
    if len(config.sensors) <= 2:
        variants = [f"agents.{number}." for number, entry in enumerate(config.entries) if isinstance(entry, Variant)]
        reason = "with fewer than three sensors, the only proper subsets are the single sensors"
        unused |= {f"{owner}power_set": reason for owner in ["", *variants]}
    if not members:
        unused["shares"] = "only the observer runs"
    return unused | _unused_of_probe(config)


def _unused_of_probe(config: Config) -> dict[str, str]:
    settings, schedule = config.probe, config.schedule
    if schedule is None:
        if settings.ages == []:
            reason = "`probe.ages` is empty, so nothing is probed"
        elif settings.ages is None and config.steps < AGES[0]:
            reason = f"the probe's first default age, {AGES[0]:,}, is beyond the run. Give `probe.ages`"
        else:
            reason = "no agent is probed. Rivals are probed only with `probe.rivals: true`"
        keys = [f"probe.{key}" for key, value in settings if value]
        keys += [f"agents.{n}.probe" for n, entry in enumerate(config.entries) if getattr(entry, "probe", False)]
        return dict.fromkeys(keys, reason)
    unused = {}
    rivals = [member for member in config.members.values() if not member.agent.sources(config.world)]
    if not any(member.variant.probe is None for member in rivals):
        unused["probe.rivals"] = "`agents` has no rival that leaves it to the run"
    if schedule.contrast is None:
        unused["probe.contrast"] = "it is for MOS and LUS, and neither is probed"
    return unused
