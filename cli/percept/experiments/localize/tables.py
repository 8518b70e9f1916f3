"""From counts per run and bin to tidy tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept.experiments.localize import roster
from percept.experiments.localize.config import Config
from percept.experiments.localize.curves import COUNTS, Curves
from percept.experiments.localize.wording import finding
from percept.runner.contract import Arrays, Plan, Results
from percept_models.localization.exact import exact_rewards
from percept_models.localization.measures import Estimate, mean_over_runs, smooth, steps_to_share

ROUNDING = 6
SOURCE_COLUMNS = ["agent", "source", "step", "acceptance", "dominance"]


def tabulate(plan: Plan[Config, list[str]], results: Sequence[Arrays]) -> Results:
    config, curves = plan.config, _gather(plan, results)
    selecting = {label: own for label, own in curves.items() if own.owners}
    final_after = int(np.r_[0, (ends := curves["observer"].ends)][int(0.9 * len(ends))])
    tables = {
        "agents": _agents(curves, final_after),
        "reward": pd.concat([_reward(label, own, config) for label, own in curves.items()]),
        "sources": pd.concat(
            [_source(label, own, owner, config) for label, own in selecting.items() for owner in own.owners]
            or [pd.DataFrame(columns=SOURCE_COLUMNS)]
        ),
        "crossover": pd.DataFrame(
            [(label, *own.crossover(config.smoothing, config.seed)) for label, own in selecting.items()],
            columns=["agent", "step", "low", "high"],
        ),
        "shares": _shares(curves, config),
        "exact": _exact(config),
        "runs": pd.concat([_runs(label, own, final_after) for label, own in curves.items()]),
    }
    for name in ("crossover", "shares"):
        steps = tables[name][["step", "low", "high"]].astype(float)
        tables[name] = tables[name].assign(**steps.where(np.isfinite(steps)).astype("Int64"))
    rewards = dict(zip(tables["agents"].agent, tables["agents"].reward, strict=True))
    crossovers = {row.agent: None if pd.isna(row.step) else int(row.step) for row in tables["crossover"].itertuples()}
    headline = {f"{label} reward": reward for label, reward in list(rewards.items())[:2]}
    summary = {
        "reward": rewards,
        "crossover": crossovers,
        "bin_steps": config.bin_steps,
        "smoothing_steps": config.smoothing_bins * config.bin_steps,
        "final_after": final_after,
        "owners": {label: own.owners for label, own in curves.items()},
    }
    return Results(
        finding(config, rewards, crossovers),
        headline | {f"{label} crossover": step for label, step in list(crossovers.items())[:1]},
        tables,
        summary,
        {"counts": _stored_counts(curves)},
    )


def _gather(plan: Plan[Config, list[str]], results: Sequence[Arrays]) -> dict[str, Curves]:
    config, curves = plan.config, {}
    life: Any = plan.tasks[0]
    for label, agent in {**roster.learners(config), "observer": None}.items():
        own = [result for result, owner in zip(results, plan.inputs, strict=True) if owner == label]
        counts = (np.concatenate([result[name] for result in own])[: config.runs] for name in COUNTS)
        owners = agent.owners(config.world) if agent and agent.sources(config.world) else []
        curves[label] = Curves(life.ends, config.reward_width, owners, *counts)
    return curves


def _stored_counts(curves: dict[str, Curves]) -> dict[str, NDArray]:
    """Agents go by number, since a label is a user's text."""
    stored = {"ends": curves["observer"].ends}
    for number, own in enumerate(curves.values()):
        for name in COUNTS:
            counts = getattr(own, name)
            stored[f"{name}_{number}"] = counts.astype(np.min_scalar_type(counts.max(initial=0)))
    return stored


def _columns(name: str, estimate: Estimate) -> dict[str, Any]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def _curve(name: str, counts: NDArray, ends: NDArray, config: Config) -> dict[str, NDArray]:
    """`counts` is `[run, bin]`, in units of one step's full amount."""
    smoothed = _columns(f"{name}_smoothed", mean_over_runs(smooth(counts, ends, config.smoothing_bins)))
    columns = {name: counts.mean(axis=0) / np.diff(ends, prepend=0), **smoothed}
    scale = config.reward_width if name == "reward" else 1
    return {key: np.round(np.clip(values / scale, 0, 1), ROUNDING) for key, values in columns.items()}


def _reward(label: str, own: Curves, config: Config) -> pd.DataFrame:
    return pd.DataFrame({"agent": label, "step": own.ends, **_curve("reward", own.points, own.ends, config)})


def _source(label: str, own: Curves, owner: str, config: Config) -> pd.DataFrame:
    number = own.owners.index(owner)
    dominance = _curve("dominance", own.owned[:, number], own.ends, config)
    if owner == "joint":  # takes no test
        acceptance: dict[str, Any] = {name.replace("dominance", "acceptance"): np.nan for name in dominance}
    else:
        acceptance = _curve("acceptance", own.passed[:, number], own.ends, config)
    first = dict(zip(SOURCE_COLUMNS, [label, owner, own.ends, None, None], strict=True))
    return pd.DataFrame(first | acceptance | dominance)


def _agents(curves: dict[str, Curves], final_after: int) -> pd.DataFrame:
    rows = [
        {"agent": label}
        | _columns("reward", mean_over_runs(own.reward()))
        | _columns("final_reward", mean_over_runs(own.reward(final_after)))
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
