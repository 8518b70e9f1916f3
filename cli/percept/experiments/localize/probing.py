"""Which agents a run probes, at which ages and conflicts."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from percept.experiments.localize.roster import Member
from percept.experiments.localize.sections import ProbeSettings
from percept_models.localization.probe import Probe, largest_conflict, why_not_probed
from percept_models.localization.world import World

AGES = (3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000)
CONFLICTS = (4, 8, 12)


class Schedule(NamedTuple):
    probe: Probe
    agents: list[str]
    ages: tuple[int, ...]
    """Those that the tables report in full."""
    all_ages: tuple[int, ...]
    """With enough others between them to place the age at which two senses beat the best one."""
    contrast: Probe | None
    """In a second world, where MOS and LUS live again."""


def is_asked_for(settings: ProbeSettings, members: Mapping[str, Member]) -> bool:
    """Otherwise the probe is taken only as far as it fits the run."""
    by_an_agent = any(member.variant.probe for member in members.values())
    return settings.ages != [] and (settings != ProbeSettings() or by_an_agent)


def schedule(settings: ProbeSettings, members: Mapping[str, Member], world: World, steps: int) -> Schedule | None:
    """None if nothing is probed. What was asked for, and cannot be done, raises a ValueError."""
    if cause := why_not_probed(world):
        if is_asked_for(settings, members):
            raise ValueError(f"The probe needs exactly two working Gaussian sensors, but {cause}")
        return None
    largest = largest_conflict(world.positions)
    if (age := max(settings.ages or [0])) > steps:
        raise ValueError(
            f"The probe's age {age:,} is beyond the run's {steps:,} steps. Raise `steps`, or lower `probe.ages`"
        )
    if (conflict := max(settings.conflicts or [0])) > largest:
        raise ValueError(
            f"A conflict of {conflict:,} moves a stimulus off the line. With {world.positions} positions, "
            f"`probe.conflicts` can go up to {largest}"
        )
    ages = [age for age in AGES if age <= steps] if settings.ages is None else settings.ages
    conflicts = settings.conflicts or [conflict for conflict in CONFLICTS if conflict <= largest]
    agents = [label for label, member in members.items() if _is_probed(member, settings)]
    if not ages or not agents:
        return None
    contrast = None
    if settings.contrast and any(members[label].agent.sources(world) for label in agents):
        sensors = (replace(sensor, variance=new) for sensor, new in zip(world.sensors, settings.contrast, strict=True))
        contrast = Probe(replace(world, sensors=tuple(sensors)), (0,))
    ladder = [digit * 10**power for power in range(10) for digit in (1, 2, 3, 5)]
    between = [age for age in ladder if world.steps_of_guessing <= age < steps]
    probe = Probe(world, tuple(sorted({0, *conflicts})))
    return Schedule(probe, agents, tuple(sorted(ages)), tuple(sorted({*ages, *between, steps})), contrast)


def _is_probed(member: Member, settings: ProbeSettings) -> bool:
    if member.variant.probe is not None:
        return member.variant.probe
    return member.agent.rule in ("mos", "lus") or settings.rivals
