"""The sentences of a localisation run."""

import pandas as pd

from percept.experiments.localize.config import Config
from percept.experiments.localize.probing import Schedule
from percept.experiments.localize.sections import SensorSettings
from percept.paradigms.localization.results import LocalizationSummary
from percept.report.content import counted, listed, span
from percept_models.localization.agents import Agent
from percept_models.localization.probe import middle_third

BOUNDS = {"student": "Student", "chebyshev": "Chebyshev", "bernstein": "empirical Bernstein"}
MOST_NAMED = 4


def finding(config: Config, summary: LocalizationSummary, gain: pd.DataFrame | None) -> str:
    sentences = [] if gain is None else _gain(gain.head(MOST_NAMED), config.steps)
    rewards, crossovers = summary.reward, summary.crossover
    learners = sorted((label for label in rewards if label != "observer"), key=lambda label: -rewards[label])
    earned = [f"{rewards[label]:.3f} for {label}" for label in learners if label in crossovers][:MOST_NAMED]
    if rivals := [label for label in learners if label not in crossovers]:
        earned.append(f"{rewards[rivals[0]]:.3f} for {'the best rival, ' if len(rivals) > 1 else ''}{rivals[0]}")
    earned.append(f"{rewards['observer']:.3f} for the Bayesian observer")
    size = f"{counted(config.steps, 'step')} and {counted(config.runs, 'run')}"
    sentences.append(f"Over {size}, mean reward is {'; '.join(earned)}.")
    for label, step in list(crossovers.items())[:1]:
        if step:
            sentences.append(
                f"From step {step:,} on, the joint table of {label} supplies more of its decisions than any source "
                "does; this crossover describes its memory, not its answers."
            )
        else:
            sentences.append(f"The joint table of {label} takes no lasting lead over the sources in its decisions.")
    return " ".join(sentences)


def _gain(gain: pd.DataFrame, steps: int) -> list[str]:
    reached = []
    for row in gain.dropna(subset="age").itertuples():
        interval = ""
        if pd.notna(row.low):
            interval = f" (95% interval {span(row.low, None if pd.isna(row.high) else row.high, ',.0f')})"
        reached.append(f"{row.age:,} steps in {row.agent}{interval}")
    sentences = [f"Two senses beat the best one from an age of {listed(reached)}."] if reached else []
    if others := list(gain.agent[gain.age.isna()]):
        sentences.append(f"In {listed(others)}, two senses do not beat the best one by {counted(steps, 'step')}.")
    return sentences


def _sensor(sensor: SensorSettings) -> str:
    if sensor.kind == "noise":
        return f"{sensor.name} (uniformly random)"
    failure = f", uniformly random from step {sensor.fails_at:,}" if sensor.fails_at else ""
    return f"{sensor.name} (Gaussian noise of variance {sensor.variance:g}{failure})"


def _agent(label: str, agent: Agent, config: Config) -> str:
    seen = listed([config.sensors[sensor].name for sensor in agent.joint(config.world)], most=16)
    bound = f"{BOUNDS[agent.bound]} bound, alpha {agent.alpha:g}"
    if agent.rule == "ucb1":
        return f"{label} (UCB1 on the {seen} readings, rho {agent.rho:g})"
    if agent.rule == "upper":
        return f"{label} (the highest upper confidence limit on the {seen} readings, {bound})"
    rule = "most optimistic source" if agent.rule == "mos" else "least uncertain source"
    if agent.power_set:
        rule += " among all proper subsets of the sensors"
    return f"{label} ({rule}, {bound})"


def methods(config: Config, summary: LocalizationSummary, schedule: Schedule | None) -> list[str]:
    agents = [_agent(label, agent, config) for label, agent in config.learners.items()]
    agents.append("a Bayesian observer, which answered the rounded, precision-weighted mean of the working sensors")
    task = (
        "We simulated the localisation task of Daee, Mirian and Ahmadabadi (2014, "
        f"doi:10.1371/journal.pone.0103143); no human data were used. At each step a target was drawn uniformly from "
        f"{config.positions} positions, and an answer earned max(0, 1 - error / {config.reward_width}). The target "
        f"was read by these sensors: {listed([_sensor(sensor) for sensor in config.sensors], most=16)}. "
        f"Readings were rounded and clamped to the positions. The agents were: {'; '.join(agents)}. "
        f"Each agent lived {counted(config.runs, 'run')} of {counted(config.steps, 'step')} (seed {config.seed}), "
        "and all agents of a run met the same targets and readings. No run was excluded. The formulas and most "
        "default values are a reconstruction, not quoted from the paper."
    )
    return [task, _measures(config, summary), *([_probe(schedule, config.runs)] if schedule else [])]


def _measures(config: Config, summary: LocalizationSummary) -> str:
    sentences = [
        f"Steps were counted in bins of {summary.bin_steps:,}, and curves were smoothed with a trailing average of "
        f"{counted(summary.smoothing_steps, 'step')}."
    ]
    if summary.crossover:
        sentences.append(
            "Acceptance is how often a source passed the generalisation test for the played action, and dominance "
            "how often it gave that action its value. The crossover is the first step from which the joint space's "
            "smoothed dominance, averaged over runs, stays strictly above that of every source."
        )
    if config.runs > 1:
        sentences.append("Intervals on means are 95% Student intervals over runs.")
    if config.runs > 1 and config.learners:
        sentences.append("Those on steps are 95% percentile intervals from 1,000 bootstrap resamples of the runs.")
    return " ".join(sentences)


def _probe(schedule: Schedule, runs: int) -> str:
    world, conflicts = schedule.probe.world, [str(conflict) for conflict in schedule.probe.conflicts]
    places, (first, second) = middle_third(world.positions), (sensor.name for sensor in world.sensors)
    sentences = [
        f"In an addition to the paper, we froze the tables of {listed(schedule.agents, most=50)} after "
        f"{listed([f'{age:,}' for age in schedule.ages], most=100)} steps, and worked out the exact distribution of "
        f"answers with the {first} stimulus at x + d/2 and the {second} one at x - d/2, for x from {places[0]} to "
        f"{places[-1]} and conflicts d of {listed(conflicts, most=101)} in both directions. Probing did not affect "
        "learning. The SD of answers was taken within each run, place and direction."
    ]
    if len(conflicts) > 1:
        sentences.append(
            f"The weight of the {first} sensor is one half plus the shift of the mean answer per unit of conflict. "
            "The switching index places the variance of answers between that predicted by fusion (0) and that "
            "predicted by switching between the senses (1), both at the measured weight."
        )
    sentences.append(
        "Two senses were taken to beat the best one from the age at which the mean SD with no conflict stayed below "
        f"that of the best single sense, interpolated on a logarithmic scale between {len(schedule.all_ages)} ages"
        + (", provided that the last SD's 95% interval lay below it." if runs > 1 else ".")
    )
    if schedule.contrast:
        variances = listed([f"{sensor.variance:g}" for sensor in schedule.contrast.world.sensors])
        sentences.append(f"The probed agents that select sources lived again with sensor variances of {variances}.")
    return " ".join(sentences)
