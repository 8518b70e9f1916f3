"""From the names in a config to the agents of a run."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from percept_models.localization.agents import Agent, Subset

if TYPE_CHECKING:
    from percept.experiments.localize.config import Config, Variant

RESERVED = ("mos", "lus", "joint", "observer", "random")
SETTINGS_OF = {
    "mos": ("bound", "alpha", "power_set"),
    "lus": ("bound", "alpha", "power_set"),
    "upper": ("bound", "alpha"),
    "ucb1": ("rho",),
}


def entries(config: Config) -> list[str | Variant]:
    return config.agents or ["mos", "lus", *(sensor.name for sensor in config.sensors), "joint"]


def learners(config: Config) -> dict[str, Agent]:
    """By label, in the config's order. The observer does not learn, so it is not among them."""
    agents = {}
    for entry in entries(config):
        if isinstance(entry, str) and entry.lower() == "observer":
            continue
        own = {"agent": entry} if isinstance(entry, str) else entry.model_dump(exclude_none=True)
        label, agent = _resolve(config, **own)
        if label in agents or label == "observer":
            raise ValueError(f"Two agents are labelled {label}. Remove one, or give it another `name`")
        agents[label] = agent
    return agents


def _resolve(config: Config, agent: str, name: str | None = None, **own: Any) -> tuple[str, Agent]:
    rule: Any = agent.lower()
    label, sensors = rule, None
    if rule not in ("mos", "lus"):
        if rule != "joint":
            sensors = _sensors_in(agent, config)
            label = "+".join(config.sensors[sensor].name for sensor in sensors)
        rule = "upper" if "bound" in own else config.rivals
    if unused := [key for key in own if key not in SETTINGS_OF[rule]]:
        raise ValueError(f"`{unused[0]}` has no effect on the agent {agent}, whose rule is {rule}")
    words = [value if key == "bound" else f"{key}={str(value).lower()}" for key, value in own.items()]
    settings = {key: getattr(config, key) for key in SETTINGS_OF[rule]} | own
    return name or " ".join([label, *words]), Agent(rule, sensors, **settings)


def _sensors_in(agent: str, config: Config) -> Subset:
    known, wanted = [sensor.name.lower() for sensor in config.sensors], set(agent.lower().split("+"))
    if not wanted <= set(known):
        choices = ", ".join(["mos", "lus", *(sensor.name for sensor in config.sensors), "joint"])
        raise ValueError(f"Unknown agent {agent}. `agents` is a list such as [mos, lus], from: {choices}")
    return tuple(sorted(map(known.index, wanted)))
