"""The report on a training run's hidden states."""

from functools import partial
from typing import Any

import pandas as pd

from percept.experiments.dynamics.figures import draw_components, draw_distances
from percept.experiments.train import wording
from percept.report.content import Figure, Report, Table, counted, number
from percept.report.style import COLOURS
from percept.runner.stored import Run


def _distance_table(distances: pd.DataFrame) -> Table:
    ends = distances[distances.step.isin([0, distances.step.max()])]
    means = ends.groupby(["condition", "step"], sort=False)[["distance", "normalised"]].mean().unstack(sort=False)
    rows = [[str(condition), *map(number, values)] for condition, values in means.iterrows()]
    header = [f"step {step}" + ", normalised" * (measure == "normalised") for measure, step in means.columns]
    return Table("Distance between states, mean over networks", ["condition", *header], rows)


def _test_table(tests: pd.DataFrame) -> Table:
    rows = [
        [str(row.step), f"{row.first} - {row.second}", f"{row.first_larger} of {row.n}", *wording.outcome_cells(row)]
        for row in tests.itertuples()
    ]
    header = ["step", "conditions", "networks above 0", *wording.OUTCOME_HEADER]
    note = f"Intervals are over networks. {wording.REPLICATES}"
    return Table("Differences in distance between conditions", header, rows, note)


def _cautions(summary: dict[str, Any], conditions: int) -> list[str]:
    cautions = wording.fit_cautions(summary["training"])
    if summary["training"]["recipe"] == "fast":
        cautions.append(
            "These networks were trained with the fast recipe, and the distances at step 0 depend on the optimiser. "
            "To compare with the paper, train with `--set recipe=paper`."
        )
    if lacking := summary["without_pairs"]:
        cautions.append(f"No distance, since no two trials share a stimulus category: {', '.join(lacking[:20])}.")
    return cautions + wording.pair_cautions(conditions)


def _methods(config: Any, summary: dict[str, Any], shares: pd.Series) -> list[str]:
    centres = summary["categories"]
    kind = "equal-count bins of the stimulus, with means" if summary["binned"] else "stimulus categories"
    joined = "" if summary["binned"] else ", each joining the nearest if less than half their spacing away"
    noise = f"{counted(config.draws, 'draw')} of the posterior noise (seed {config.seed})"
    trials = counted(summary["trials_in_categories"], "trial")
    return [
        f"{wording.networks_sentence(summary['training'])} Each network ran every trial with "
        f"{noise if config.sample else 'no posterior sampling'}. Principal "
        "components were taken of the standardised states of all trials and steps; the first two held "
        f"{shares.min():.0%} to {shares.max():.0%} of the variance. {trials} "
        f"fell into {len(centres)} {kind} from {centres[0]:.4g} to {centres[-1]:.4g}{joined}. A distance is the "
        "absolute difference between two states, averaged over units and over all pairs of trials that share a "
        "condition and a category. Normalised distances are those after rescaling each network's states to run from "
        "0 to 1.",
        f"{wording.MIXED_MODELS} The fixed effect was the condition, with a random intercept per network, on the raw "
        "distances.",
    ]


def describe(run: Run) -> Report:
    summary, distances, tests, components = run.summary, *map(run.table, ("distances", "tests", "components"))
    conditions = list(distances.condition.unique())
    shown = conditions[: len(COLOURS)]
    first = f" The first {len(shown)} conditions are shown." * (len(shown) < len(conditions))
    figures = [
        Figure(
            "distances",
            f"Distances between trials with a like stimulus: mean and standard error over networks.{first}",
            partial(draw_distances, distances, shown),
        ),
        Figure(
            "components",
            f"The states of network {summary['network']} in its first two principal components. Small dots are a "
            "sample of the trials; large dots and ellipses are the mean and one SD of all. Trajectories start "
            f"at the large dot.{first}",
            partial(draw_components, run, shown),
            (7.0, 2.8),
        ),
    ]
    return Report(
        "Hidden states by condition" + ", on synthetic data" * summary["synthetic"],
        [_distance_table(distances)] + [_test_table(tests)] * bool(len(tests)),
        figures,
        _methods(run.config, summary, components.pc1 + components.pc2),
        _cautions(summary, len(conditions)),
        wording.stamp(summary),
    )
