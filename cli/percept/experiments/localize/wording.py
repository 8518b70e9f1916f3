"""The sentences of a localisation run."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from percept.experiments.localize import roster
from percept.experiments.localize.config import Config, SensorSettings
from percept.report.content import counted
from percept_models.localization.agents import Agent

BOUNDS = {"student": "Student", "chebyshev": "Chebyshev", "bernstein": "empirical Bernstein"}


def step_with_interval(row: Any, interval: bool = True) -> str:
    """A row of the crossover or shares table."""
    value, low, high = ("none" if pd.isna(step) else f"{step:,.0f}" for step in (row.step, row.low, row.high))
    return f"{value} ({low} to {high})" if interval and low != "none" else value


def finding(config: Config, rewards: Mapping[str, float], crossovers: Mapping[str, int | None]) -> str:
    learners = sorted((label for label in rewards if label != "observer"), key=lambda label: -rewards[label])
    rivals = [label for label in learners if label not in crossovers]
    shown = [label for label in learners if label in crossovers][:4] + rivals[:1]
    earned = [
        f"{rewards[label]:.3f} for {'the best rival, ' * (label in rivals and len(rivals) > 1)}{label}"
        for label in shown
    ]
    text = f"Over {counted(config.steps, 'step')} and {counted(config.runs, 'run')}, mean reward is " + "; ".join(
        [*earned, f"{rewards['observer']:.3f} for the Bayesian observer."]
    )
    for label, step in list(crossovers.items())[:1]:
        if step:
            text += f" In {label}, the joint space decides more often than any source from step {step:,} on."
        else:
            text += f" In {label}, the joint space takes no lasting lead over the sources."
    return text


def _sensor(sensor: SensorSettings) -> str:
    if sensor.kind == "noise":
        return f"{sensor.name} (uniformly random)"
    failure = f", uniformly random from step {sensor.fails_at:,}" if sensor.fails_at else ""
    return f"{sensor.name} (Gaussian noise of variance {sensor.variance:g}{failure})"


def _agent(label: str, agent: Agent) -> str:
    if agent.rule == "ucb1":
        return f"{label} (UCB1, rho {agent.rho:g})"
    rule = "highest upper end" if agent.rule == "upper" else agent.rule.upper()
    subsets = " over all proper subsets of the sensors" * agent.power_set
    return f"{label} ({rule}{subsets}, {BOUNDS[agent.bound]} bound, alpha {agent.alpha:g})"


def methods(config: Config) -> list[str]:
    agents = [*(_agent(label, agent) for label, agent in roster.learners(config).items()), "a Bayesian observer"]
    return [
        "We simulated the localisation task of Daee, Mirian and Ahmadabadi (2014, "
        f"doi:10.1371/journal.pone.0103143). A target was drawn uniformly from {config.positions} positions, and an "
        f"answer earned max(0, 1 - error / {config.reward_width}). Readings were rounded and clamped to the "
        f"positions. Sensors: {'; '.join(map(_sensor, config.sensors))}. Agents: {'; '.join(agents)}. A rival is "
        f"named after the readings that it sees. Each agent lived {counted(config.runs, 'run')} of "
        f"{counted(config.steps, 'step')} (seed {config.seed}), and all agents of a run met the same targets and "
        "readings. The formulas and most default values are a reconstruction, not quoted from the paper.",
        f"Steps were counted in bins of {config.bin_steps:,}, and curves were smoothed with a trailing average of "
        f"{counted(config.smoothing_bins * config.bin_steps, 'step')}. Acceptance is how often a source passed the "
        "generalisation test for the played action, and dominance how often it gave that action its value. The "
        "crossover is the first step from which the joint space's smoothed dominance, averaged over runs, stays "
        "strictly above that of every source. Intervals on means are 95% Student intervals over runs. Those on "
        "steps are 95% percentile intervals from 1,000 bootstrap resamples of the runs.",
    ]
