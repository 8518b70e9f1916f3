"""From counts per run and bin to tidy tables."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept.experiments.localize.columns import ROUNDING, whole_steps, with_interval_columns
from percept.experiments.localize.config import Config
from percept.experiments.localize.probe_tables import probe_tables
from percept.experiments.localize.tasks import Role
from percept.experiments.localize.wording import finding
from percept.paradigms.localization.results import LocalizationSummary
from percept.runner.contract import Arrays, Plan, Results, Uncertainty
from percept_models.localization.curves import COUNTS, Curves
from percept_models.localization.exact import exact_rewards
from percept_models.localization.life import Probed
from percept_models.localization.measures import bin_ends, smooth, steps_to_share

SOURCE_COLUMNS = ["agent", "source", "step", "acceptance", "dominance"]


def tabulate(plan: Plan[Config, list[Role]], results: Sequence[Arrays]) -> Results:
    config, lives = plan.config, _by_role(plan, results)
    curves = _curves(config, lives)
    selecting = {label: own for label, own in curves.items() if own.owners}
    final_after = int(np.r_[0, (ends := curves["observer"].ends)][int(0.9 * len(ends))])
    crossovers = [(label, *own.crossover(config.smoothing, config.seed)) for label, own in selecting.items()]
    tables = {
        "agents": _agents(curves, final_after),
        "reward": pd.concat([_reward(label, own, config) for label, own in curves.items()]),
        "sources": pd.concat(
            [_source(label, own, owner, config) for label, own in selecting.items() for owner in own.owners]
            or [pd.DataFrame(columns=SOURCE_COLUMNS)]
        ),
        "crossover": whole_steps(pd.DataFrame(crossovers, columns=["agent", "step", "low", "high"])),
        "shares": whole_steps(_shares(curves, config)),
        "exact": _exact(config),
        "runs": pd.concat([_runs(label, own, final_after) for label, own in curves.items()]),
    }
    if schedule := config.schedule:
        found = {role: Probed(*(own[name] for name in Probed._fields)) for role, own in lives.items()}
        contrast = {role.label: own for role, own in found.items() if role.in_contrast}
        tables |= probe_tables(
            schedule, {label: found[Role(label)] for label in schedule.agents}, contrast, config.seed
        )
    summary = LocalizationSummary(
        reward=dict(zip(tables["agents"].agent, tables["agents"].reward, strict=True)),
        crossover=_steps_by_agent(tables["crossover"], "step"),
        bin_steps=config.bin_steps,
        smoothing_steps=config.smoothing_bins * config.bin_steps,
        final_after=final_after,
        owners={label: own.owners for label, own in curves.items()},
        gain_age=_steps_by_agent(tables["gain"], "age") if schedule else {},
    )
    headlines = _headlines(tables)
    return Results(
        finding(config, summary, tables.get("gain")),
        {name: value for name, (value, _, _) in headlines.items()},
        tables,
        summary,
        {"counts": _stored_counts(curves)},
        {name: Uncertainty(low, high) for name, (_, low, high) in headlines.items()},
    )


def _by_role(plan: Plan[Config, list[Role]], results: Sequence[Arrays]) -> dict[Role, Arrays]:
    """Each agent's results, joined over its runs."""
    groups: dict[Role, list[Arrays]] = {}
    for role, result in zip(plan.inputs, results, strict=True):
        groups.setdefault(role, []).append(result)
    return {
        role: {name: np.concatenate([result[name] for result in own])[: plan.config.runs] for name in own[0]}
        for role, own in groups.items()
    }


def _curves(config: Config, lives: dict[Role, Arrays]) -> dict[str, Curves]:
    ends, curves = bin_ends(config.steps, config.bin_steps), {}
    for label, agent in config.learners.items():
        owners = agent.owners(config.world) if agent.sources(config.world) else []
        curves[label] = Curves(ends, config.reward_width, owners, *(lives[Role(label)][name] for name in COUNTS))
    points = next(iter(lives.values()))["observer_points"]
    no_sources = (np.zeros((config.runs, count, len(ends)), int) for count in (0, 1))
    return curves | {"observer": Curves(ends, config.reward_width, [], points, *no_sources)}


def _steps_by_agent(table: pd.DataFrame, column: str) -> dict[str, int | None]:
    return {agent: None if pd.isna(step) else int(step) for agent, step in zip(table.agent, table[column], strict=True)}


def _headlines(tables: dict[str, pd.DataFrame]) -> dict[str, list[float | None]]:
    """Each name's value and the ends of its interval."""
    wanted = [
        ("gain", 1, "age of gain from two senses (steps)", ["age", "low", "high"]),
        ("agents", 2, "mean reward (0 to 1)", ["reward", "reward_low", "reward_high"]),
        ("crossover", 1, "crossover of dominance (step)", ["step", "low", "high"]),
    ]
    return {
        f"{row['agent']} {words}": [None if pd.isna(row[column]) else row[column] for column in columns]
        for name, count, words, columns in wanted
        if name in tables
        for row in tables[name].head(count).to_dict("records")
    }


def _stored_counts(curves: dict[str, Curves]) -> dict[str, NDArray]:
    """Agents go by number, since a label is a user's text."""
    stored = {"ends": curves["observer"].ends}
    for number, own in enumerate(curves.values()):
        for name in COUNTS:
            counts = getattr(own, name)
            stored[f"{name}_{number}"] = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return stored


def _curve(name: str, counts: NDArray, ends: NDArray, config: Config) -> dict[str, NDArray]:
    """`counts` is `[run, bin]`, in units of one step's full amount."""
    smoothed = with_interval_columns(f"{name}_smoothed", smooth(counts, ends, config.smoothing_bins))
    columns = {name: counts.mean(axis=0) / np.diff(ends, prepend=0), **smoothed}
    scale = config.reward_width if name == "reward" else 1
    return {key: np.round(np.clip(values / scale, 0, 1), ROUNDING) for key, values in columns.items()}


def _reward(label: str, own: Curves, config: Config) -> pd.DataFrame:
    return pd.DataFrame({"agent": label, "step": own.ends, **_curve("reward", own.points, own.ends, config)})


def _source(label: str, own: Curves, owner: str, config: Config) -> pd.DataFrame:
    number = own.owners.index(owner)
    dominance = _curve("dominance", own.owned[:, number], own.ends, config)
    if owner == "joint":  # takes no test
        acceptance = {name.replace("dominance", "acceptance"): np.full(len(own.ends), np.nan) for name in dominance}
    else:
        acceptance = _curve("acceptance", own.passed[:, number], own.ends, config)
    first = dict(zip(SOURCE_COLUMNS, [label, owner, own.ends, None, None], strict=True))
    return pd.DataFrame(first | acceptance | dominance)


def _agents(curves: dict[str, Curves], final_after: int) -> pd.DataFrame:
    rows = [
        {"agent": label}
        | with_interval_columns("reward", own.reward())
        | with_interval_columns("final_reward", own.reward(final_after))
        for label, own in curves.items()
    ]
    return pd.DataFrame(rows)


def _runs(label: str, own: Curves, final_after: int) -> pd.DataFrame:
    columns = {"run": np.arange(len(own.points)), "reward": own.reward(), "final_reward": own.reward(final_after)}
    return pd.DataFrame({"agent": label, **columns})


def _shares(curves: dict[str, Curves], config: Config) -> pd.DataFrame:
    observer = curves["observer"].points
    rows = [
        (label, share, *steps_to_share(own.points, observer, own.ends, share, config.seed))
        for label, own in curves.items()
        if label != "observer"
        for share in config.shares
    ]
    return pd.DataFrame(rows, columns=["agent", "share", "step", "low", "high"])


def _exact(config: Config) -> pd.DataFrame:
    rows = []
    for start, stop in config.world.phases(0, config.steps):
        exact = exact_rewards(config.world, start)
        policies = {"observer": exact.observer, "joint": exact.joint, **exact.sensors, "random": exact.random}
        rows += [(policy, start + 1, stop, reward) for policy, reward in policies.items()]
    return pd.DataFrame(rows, columns=["policy", "first_step", "last_step", "reward"]).round(12)
