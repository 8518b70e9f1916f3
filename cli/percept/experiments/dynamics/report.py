"""The report on a training run's hidden states."""

from functools import partial

import pandas as pd

from percept.experiments.dynamics.config import Config
from percept.experiments.dynamics.figures import draw_components, draw_differences, draw_distances
from percept.experiments.dynamics.summary import DynamicsSummary
from percept.networks import format1
from percept.networks.summary import noise_phrase
from percept.paradigms.comparisons import pair_cautions
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import Figure, Report, Table, counted, number
from percept.report.plots import palette
from percept.report.style import COLOURS
from percept.report.tests import comparison_tables
from percept.runner.stored import Run

MOST_DRAWN_PAIRS = 15
JACKKNIFE = (
    "To compare conditions, distances were averaged over networks, and each subject was left out in turn. Intervals "
    "and p come from that jackknife and Student's t, with Holm's correction over all pairs and both steps."
)


def _distance_table(distances: pd.DataFrame) -> Table:
    ends = distances[distances.step.isin([0, distances.step.max()])]
    means = ends.groupby(["condition", "step"], sort=False)[["distance", "normalised"]].mean().unstack(sort=False)
    rows = [[str(condition), *map(number, values)] for condition, values in means.iterrows()]
    header = [f"step {step}" if measure == "distance" else f"step {step}, {measure}" for measure, step in means.columns]
    return Table("Distance between states, mean over networks", ["condition", *header], rows)


def _cautions(summary: DynamicsSummary, conditions: int) -> list[str]:
    cautions = summary.training.cautions()
    if summary.training.recipe == "fast":
        cautions.append(
            "These networks were trained with the fast recipe, and the distances at step 0 depend on the optimiser. "
            "To compare with the paper, train with `--set recipe=paper`."
        )
    if len(summary.training.ranges) > 1:
        cautions.append("Hidden states are compared only between conditions that have the same range of stimuli.")
    if lacking := summary.without_pairs:
        cautions.append(f"No distance, since no two trials share a stimulus category: {', '.join(lacking[:20])}.")
    return cautions + pair_cautions(conditions)


def _methods(config: Config, summary: DynamicsSummary, shares: pd.Series) -> str:
    centres = summary.categories
    kind = "equal-count bins of the stimulus, with means" if summary.binned else "stimulus categories"
    joined = "" if summary.binned else ", each joining the nearest if less than half their spacing away"
    return (
        f"Each network ran every trial with {noise_phrase(config.draws, config.sample)} (seed {config.seed}). "
        "Principal components were taken of the standardised states of all trials and steps; the first two held "
        f"{shares.min():.0%} to {shares.max():.0%} of the variance. {counted(summary.trials_in_categories, 'trial')} "
        f"fell into {len(centres)} {kind} from {centres[0]:.4g} to {centres[-1]:.4g}{joined}. A distance is the "
        "absolute difference between two states, averaged over units and over all pairs of trials that share a "
        "condition and a category. Normalised distances are those after rescaling each network's states to run from "
        "0 to 1."
    )


def describe(run: Run) -> Report:
    summary = run.summary_as(DynamicsSummary)
    distances, tests, components = map(run.table, ("distances", "tests", "components"))
    training, conditions = summary.training, list(distances.condition.unique())
    every_colour = palette(training.conditions or conditions)
    colours = {name: every_colour[name] for name in conditions[: len(COLOURS)]}
    first = f" The first {len(colours)} conditions are shown." if len(colours) < len(conditions) else ""
    figures = [
        Figure(
            "distances",
            "Distances between trials with a like stimulus: mean and SD over networks, which shows how well the fit "
            f"repeats and not how new subjects would.{first}",
            partial(draw_distances, distances, colours),
        ),
        Figure(
            "components",
            f"The states of network {summary.network} in its first two principal components. Small dots are a "
            "sample of the trials; large dots and ellipses are the mean and one SD of all. Trajectories start "
            f"at the large dot.{first}",
            partial(draw_components, run, summary.network, colours),
            (7.0, 2.8),
        ),
    ]
    tables, cautions = [_distance_table(distances)], _cautions(summary, len(conditions))
    methods = [data_methods(training.data), training.methods()]
    methods.append(_methods(run.config, summary, components.pc1 + components.pc2))
    if run.format == 1:
        tables += format1.stored_tests(run)
        cautions.append(format1.OLD_METHODS)
    elif tests.p.notna().any():
        tables += comparison_tables(tests, "Distance")
        methods.append(JACKKNIFE)
        drawn = tests.groupby("step").head(MOST_DRAWN_PAIRS)
        caption = "Differences in distance between conditions, with 95% intervals over subjects."
        figures.insert(
            1, Figure("differences", caption, partial(draw_differences, drawn), (7.0, 1 + 0.15 * len(drawn)))
        )
    return Report(training.titled("Hidden states by condition"), tables, figures, methods, cautions, training.stamp)
