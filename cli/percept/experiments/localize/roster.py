"""From the names in a config to the agents of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from percept.experiments.localize.sections import Variant
from percept_models.localization.agents import Agent, Subset

SETTINGS_OF = {
    "mos": ("bound", "alpha", "power_set"),
    "lus": ("bound", "alpha", "power_set"),
    "upper": ("bound", "alpha"),
    "ucb1": ("rho",),
}


class Member(NamedTuple):
    agent: Agent
    variant: Variant
    """As the config gives it."""
    takes: frozenset[str]
    """The settings that it takes from the run, having no value of its own."""


def members(entries: Sequence[str | Variant], sensors: Sequence[str], shared: Mapping[str, Any]) -> dict[str, Member]:
    """By label, in the config's order. The observer does not learn, so it is not among them."""
    roster = {}
    for entry in entries:
        if isinstance(entry, str) and entry.lower() == "observer":
            continue
        label, member = _resolve(Variant(agent=entry) if isinstance(entry, str) else entry, sensors, shared)
        if label in roster or label == "observer":
            raise ValueError(f"Two agents are labelled {label}. Remove one, or give it another `name`")
        roster[label] = member
    return roster


def _resolve(variant: Variant, sensors: Sequence[str], shared: Mapping[str, Any]) -> tuple[str, Member]:
    own = variant.model_dump(exclude_none=True, exclude={"agent", "name", "probe"})
    rule: Any = variant.agent.lower()
    label, seen, takes = rule, None, set()
    if rule not in ("mos", "lus"):
        if rule != "joint":
            seen = _sensors_in(variant.agent, sensors)
            label = "+".join(sensors[sensor] for sensor in seen)
        rule, takes = ("upper", set()) if "bound" in own else (shared["rivals"], {"rivals"})
    if unused := [key for key in own if key not in SETTINGS_OF[rule]]:
        raise ValueError(f"`{unused[0]}` has no effect on the agent {variant.agent}, whose rule is {rule}")
    words = [value if key == "bound" else f"{key}={str(value).lower()}" for key, value in own.items()]
    taken = {key: shared[key] for key in SETTINGS_OF[rule] if key not in own}
    member = Member(Agent(rule, seen, **taken, **own), variant, frozenset(takes | taken.keys()))
    return variant.name or " ".join([label, *words]), member


def _sensors_in(agent: str, sensors: Sequence[str]) -> Subset:
    known, wanted = [name.lower() for name in sensors], set(agent.lower().split("+"))
    if not wanted <= set(known):
        choices = ", ".join(["mos", "lus", *sensors, "joint"])
        raise ValueError(f"Unknown agent {agent}. `agents` is a list such as [mos, lus], from: {choices}")
    return tuple(sorted(map(known.index, wanted)))
