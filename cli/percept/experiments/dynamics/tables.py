"""Distances between hidden states, their tests, and the drawn network's principal components."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.dynamics.config import Config
from percept.experiments.dynamics.tasks import ENDS, Inputs
from percept.experiments.train.comparisons import COLUMNS, compare, condition_pairs
from percept.report.content import counted
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.network import STEPS

MOST_DOTS = 3000


def _product(**levels: Any) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)


def _distance_tests(conditions: list[str], distance: np.ndarray) -> pd.DataFrame:
    """`distance` is networks by conditions by steps."""
    at_ends = dict(zip(conditions, distance[..., ENDS].transpose(1, 2, 0)[..., None], strict=True))
    rows = []
    for first, second in condition_pairs(conditions):
        larger = (at_ends[first] > at_ends[second]).sum((1, 2))
        for step, count, row in zip(ENDS, larger, compare(at_ends[first], at_ends[second], "network"), strict=True):
            rows.append({"step": step, "first": first, "second": second, "first_larger": count} | row)
    table = pd.DataFrame(rows, columns=["step", "first", "second", "first_larger", *COLUMNS])
    return table.sort_values("step", kind="stable")


def _component_tables(inputs: Inputs, drawn: Arrays) -> dict[str, pd.DataFrame]:
    groups = pd.DataFrame(inputs.groups)
    condition = np.repeat(groups.condition.to_numpy(), groups.stop - groups.start)
    counts, ends = np.bincount(condition), drawn["end_scores"].astype(float)
    paths = _product(condition=inputs.conditions, step=range(STEPS))
    paths[["pc1", "pc2"]] = (drawn["summed_scores"] / counts[:, None, None]).reshape(-1, 2)
    ellipses = _product(condition=inputs.conditions, step=ENDS)
    ellipses[["pc1", "pc2", "variance1", "variance2", "covariance"]] = [
        [*scores.mean(0), *np.cov(scores.T)[[0, 1, 0], [0, 1, 1]]]
        for own in np.split(ends, counts.cumsum()[:-1])
        for scores in own.swapaxes(0, 1)
    ]
    sampled = np.random.default_rng(0).permutation(len(ends))[:MOST_DOTS]
    dots = _product(condition=np.array(inputs.conditions, object)[condition[sampled]], step=ENDS)
    dots[["pc1", "pc2"]] = ends[sampled].reshape(-1, 2)
    return {"trajectories": paths.round(6), "ellipses": ellipses.round(6), "scores": dots.round(6)}


def _clause(distances: pd.DataFrame, step: int) -> str:
    table = distances[distances.step == step].pivot_table("distance", "network", "condition")
    means = table.mean()
    if means.nunique() == 1:
        return f"{means.max():.3f} at step {step}"
    agreeing = (table.idxmax(axis=1) == means.idxmax()).sum()
    measured = f"{means.max():.3f} on average, and the largest in {agreeing} of {len(table)}"
    return f"largest in the {means.idxmax()} condition at step {step} ({measured})"


def _finding(summary: dict[str, Any], distances: pd.DataFrame) -> str:
    training = summary["training"]
    kind = "published network" if training["recipe"] == "published" else f"{training['recipe']}-recipe network"
    opening = f"{'On synthetic data, in' if summary['synthetic'] else 'In'} {counted(training['networks'], kind)}"
    clauses = " and ".join(_clause(distances, step) for step in ENDS)
    return (
        f"{opening}, the distance between hidden states is {clauses}. Two principal components hold "
        f"{summary['share']:.0%} of the variance in network {summary['network']}."
    )


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    inputs, numbers = plan.inputs, list(plan.inputs.training.ensemble.networks)
    groups = pd.DataFrame(inputs.groups)
    size = (groups.stop - groups.start).where(groups.category >= 0, 0)
    pairs = np.bincount(groups.condition, size * (size - 1) // 2) * plan.config.draws
    distance = np.stack([result["summed_distance"] for result in results]) / np.where(pairs, pairs, np.nan)[:, None]
    span = np.array([np.ptp(result["extremes"]) for result in results])
    distances = _product(network=numbers, condition=inputs.conditions, step=range(STEPS)).assign(
        distance=distance.ravel(), normalised=(distance / span[:, None, None]).ravel()
    )
    shares = np.array([result["share"][:2] for result in results])
    drawn = numbers.index(plan.config.network or 0)
    summary: dict[str, Any] = inputs.training.provenance | {
        "network": plan.config.network,
        "share": shares[drawn].sum(),
        "categories": inputs.categories.centres.tolist(),
        "binned": inputs.categories.binned,
        "trials_in_categories": int(size.sum()),
        "without_pairs": [name for name, count in zip(inputs.conditions, pairs, strict=True) if not count],
    }
    at_ends = {f"distance at step {step}": float(np.nanmean(distance[..., step])) for step in ENDS}
    return Results(
        _finding(summary, distances),
        {"share of two components": summary["share"]} | at_ends,
        {
            "distances": distances,
            "tests": _distance_tests(inputs.conditions, distance),
            "components": pd.DataFrame({"network": numbers, "pc1": shares[:, 0], "pc2": shares[:, 1]}),
            **_component_tables(inputs, results[drawn]),
        },
        summary,
    )
