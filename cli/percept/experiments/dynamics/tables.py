"""Distances between hidden states, their tests, and the drawn network's principal components."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from percept.experiments.dynamics.config import Config
from percept.experiments.dynamics.summary import DynamicsSummary
from percept.experiments.dynamics.tasks import ENDS, Inputs
from percept.paradigms.comparisons import difference_test, pairs_of, tests_table
from percept.report.content import counted, with_interval
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.dynamics import Distances, distance_difference
from percept_models.sctrnn.network import STEPS
from percept_models.sctrnn.regression import Floats
from percept_models.statistics.comparisons import Design

MOST_DOTS = 3000


def _product(**levels: Iterable[object]) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(levels.values()), names=list(levels)).to_frame(index=False)


def _count_pairs(inputs: Inputs) -> tuple[Floats, Floats]:
    """The pairs of trials in each condition, and those that involve each cell."""
    by_condition, by_cell = np.zeros(len(inputs.conditions)), np.zeros(len(inputs.training.study.cells))
    for condition, category, start, stop in inputs.groups:
        if category >= 0:
            size, own = stop - start, np.bincount(inputs.cell[start:stop], minlength=len(by_cell))
            by_condition[condition] += size * (size - 1) / 2
            by_cell += own * (size - own) + own * (own - 1) / 2
    return by_condition, by_cell


def _distance_tests(inputs: Inputs, results: Sequence[Arrays], pairs: Floats, cell_pairs: Floats) -> pd.DataFrame:
    """Over subjects, between conditions that have the same ranges of stimuli."""
    study, ranges = inputs.training.study, inputs.training.ensemble.placement.range
    summed, by_cell = (np.mean([each[name] for each in results], 0) for name in ("summed_distance", "distance_by_cell"))
    person_pairs, spans = study.by_subject(cell_pairs).fillna(0), study.by_subject(ranges)
    numbers = {name: number for number, name in enumerate(inputs.conditions) if pairs[number]}
    compared = [(one, other) for one, other in pairs_of(numbers) if {*spans[one].dropna()} == {*spans[other].dropna()}]
    tests = []
    for step, own in zip(ENDS, by_cell, strict=True):
        by_person = study.by_subject(own).fillna(0)
        sides = {
            name: Distances(
                summed[number, step], pairs[number], by_person[name].to_numpy(), person_pairs[name].to_numpy()
            )
            for name, number in numbers.items()
        }
        for one, other in compared:
            people = sides[one].pairs_by_person > 0, sides[other].pairs_by_person > 0
            design = Design(bool((people[0] & people[1]).any()), *people)
            estimate = distance_difference(sides[one], sides[other])
            tests.append(difference_test("condition", f"step {step}", one, other, estimate, design))
    table = tests_table(tests)
    table.insert(0, "step", np.repeat(ENDS, len(compared)))
    return table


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


def _verdict(tests: pd.DataFrame, conditions: int) -> str:
    if tests.p.isna().all():
        if len(tests):
            return "there are too few subjects to compare the hidden states of conditions"
        cause = (
            "there is only one condition to compare"
            if conditions == 1
            else "no two conditions share their range of stimuli"
        )
        return f"{cause}, so hidden states are described but not compared"
    clear = [
        f"{row.first} - {row.second} at step {row.step} is {with_interval(row.effect, row.low, row.high)}"
        for row in tests[tests.p_holm < 0.05].sort_values("p").itertuples()
    ]
    how = f"over subjects, with Holm's correction for {counted(int(tests.p.count()), 'test')}"
    if not clear:
        return f"the distance between hidden states does not clearly differ between conditions ({how})"
    more = f", and the table has {len(clear) - 3} more" if len(clear) > 3 else ""
    return f"the distance between hidden states differs between conditions ({how}): {'; '.join(clear[:3])}{more}"


def _finding(summary: DynamicsSummary, tests: pd.DataFrame, conditions: int) -> str:
    training = summary.training
    kind = "published network" if training.recipe == "published" else f"{training.recipe}-recipe network"
    return (
        f"In {counted(training.networks, kind)} fitted to {training.data.name}, {_verdict(tests, conditions)}. Two "
        f"principal components hold {summary.share:.0%} of the variance in network {summary.network}."
    )


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    inputs, numbers = plan.inputs, list(plan.inputs.training.ensemble.networks)
    pairs, cell_pairs = (count * plan.config.draws for count in _count_pairs(inputs))
    distance = np.stack([result["summed_distance"] for result in results]) / np.where(pairs, pairs, np.nan)[:, None]
    span = np.array([np.ptp(result["extremes"]) for result in results])
    distances = _product(network=numbers, condition=inputs.conditions, step=range(STEPS)).assign(
        distance=distance.ravel(), normalised=(distance / span[:, None, None]).ravel()
    )
    shares = np.array([result["share"][:2] for result in results])
    drawn, tests = numbers.index(plan.config.network or 0), _distance_tests(inputs, results, pairs, cell_pairs)
    summary = DynamicsSummary(
        synthetic=inputs.training.training.synthetic,
        training=inputs.training.basis,
        network=numbers[drawn],
        share=float(shares[drawn].sum()),
        categories=np.unique(inputs.categories.centres).tolist(),
        binned=inputs.categories.binned,
        trials_in_categories=int((inputs.categories.member >= 0).sum()),
        without_pairs=[name for name, count in zip(inputs.conditions, pairs, strict=True) if not count],
    )
    at_ends = {f"distance at step {step}": float(np.nanmean(distance[..., step])) for step in ENDS}
    return Results(
        _finding(summary, tests, len(inputs.conditions)),
        {"share of two components": summary.share} | at_ends,
        {
            "distances": distances,
            "tests": tests,
            "components": pd.DataFrame({"network": numbers, "pc1": shares[:, 0], "pc2": shares[:, 1]}),
            **_component_tables(inputs, results[drawn]),
        },
        summary,
    )
