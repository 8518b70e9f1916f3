"""The sweeps, and the H that matches each other condition or group."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace

import numpy as np
import pandas as pd

from percept.experiments.sweep_h.config import Config
from percept.experiments.sweep_h.pairs import Pair
from percept.experiments.sweep_h.summary import MATCHED, NO_INTERVAL, OTHER_RANGE, OUTSIDE, MatchRow, SweepSummary
from percept.experiments.sweep_h.tasks import Inputs
from percept.networks.placement import trial_arrays
from percept.report.content import Uncertainty
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.curves import interpolation, slope_weights
from percept_models.sctrnn.matching import Match, Side, match
from percept_models.sctrnn.regression import Floats, power_law_index

TEST_COLUMNS = ["parameter", "condition", "group", "reference", "swept", "h", "effect", "low", "high", "p", "design"]


@dataclass(frozen=True)
class Sweep:
    """The half of one parameter's sweep that strengthens the prior, averaged over networks. Cells not run are 0."""

    parameter: str
    ratio: Floats
    """H_prior over H_sensor, descending from 1."""
    delta: Floats
    """By ratio and cell."""
    curves: Floats
    """By ratio, cell and knot."""

    def h(self, ratio: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return ratio if self.parameter == "prior" else 1 / ratio


def _sweeps(inputs: Inputs, delta: Floats, curves: Floats) -> list[Sweep]:
    sweeps = []
    for parameter, own in inputs.points.groupby("parameter"):
        ratio = own.h if parameter == "prior" else 1 / own.h
        ratio = ratio[(ratio > 0) & (ratio <= 1)].sort_values(ascending=False)
        all_delta, all_curves = np.zeros((len(ratio), len(inputs.knots))), np.zeros((len(ratio), *inputs.knots.shape))
        all_delta[:, inputs.swept], all_curves[:, inputs.swept] = delta[ratio.index], curves[ratio.index]
        sweeps.append(Sweep(str(parameter), ratio.to_numpy(), all_delta, all_curves))
    return sweeps


def _power_law_difference(inputs: Inputs, pair: Pair) -> float:
    other, reference = pair.counted_cells()
    trials, cells = trial_arrays(inputs.training.study.trials), np.sort([*other, *reference])
    own = trials.take(np.isin(trials.cell, cells))
    index = power_law_index(own._replace(cell=np.searchsorted(cells, own.cell)))
    return float(index[np.searchsorted(cells, other)].mean() - index[np.searchsorted(cells, reference)].mean())


def _with_responses(row: MatchRow, inputs: Inputs, pair: Pair, sweep: Sweep, ratio: float) -> MatchRow:
    """How the swept side answers the other's trials: each subject by their own cell, or else by the mean cell."""
    target, source = pair.counted_cells()[:: -1 if row.is_reversed else 1]
    trials = inputs.trials.take(np.isin(inputs.trials.cell, target))
    shares, person = interpolation(inputs.knots[trials.cell], trials.stimulus), np.searchsorted(target, trials.cell)
    outward, strength = inputs.training.ensemble.placement.outward, -np.log(sweep.ratio)

    def answers(at: float) -> Floats:
        weights = [np.interp(at, strength, unit) for unit in np.eye(len(strength))]
        curves = np.tensordot(weights, sweep.curves[:, source], 1)
        return outward(trials.cell, (shares * (curves[person] if row.design == "paired" else curves.mean(0))).sum(1))

    observed, before, after = outward(trials.cell, trials.response), answers(0), answers(abs(math.log(ratio)))
    return replace(
        row,
        target_mean=observed.mean(),
        mean_at_one=before.mean(),
        mean_at_match=after.mean(),
        rmse_at_one=np.sqrt(np.mean((before - observed) ** 2)),
        rmse_at_match=np.sqrt(np.mean((after - observed) ** 2)),
    )


def _known(value: float | Floats) -> float | None:
    return None if np.isnan(value) else float(value)


def _matched_row(row: MatchRow, inputs: Inputs, pair: Pair, sweep: Sweep, found: Match, power_law: float) -> MatchRow:
    difference, (other, reference) = found.difference, pair.counted_cells()
    least, most = difference.interval(pair.level)
    row = replace(
        row,
        swept=pair.other if difference.value < 0 else pair.reference,
        status=OUTSIDE,
        difference=float(difference.value),
        difference_low=_known(least),
        difference_high=_known(most),
        differs=bool(least > 0 or most < 0),
        p=_known(np.minimum(1, difference.p * pair.comparisons)),
        n=len(other),
        n_reference=len(reference),
        power_law_difference=_known(power_law),
    )
    if not 0 < found.h < math.inf:
        return row
    ends = np.sort(sweep.h(np.array([found.low, found.high])))
    low, high = (float(end) if 0 < end < math.inf else None for end in ends)
    is_explained = power_law * difference.value > 0 and abs(power_law) >= abs(difference.value) / 2
    reliable = not (inputs.training.training.poor_fit or is_explained)
    status = NO_INTERVAL if np.isnan(least) else MATCHED
    row = replace(row, h=float(sweep.h(found.h)), low=low, high=high, status=status, reliable=reliable)
    return _with_responses(row, inputs, pair, sweep, float(found.h))


def _tests(row: MatchRow, pair: Pair, sweep: Sweep, found: Match) -> list[pd.DataFrame]:
    """The test behind the interval, at each H: the networks' rise minus the observed difference."""
    sides = [(pair.reference, sweep.ratio, found.stronger, slice(None))]
    if sweep.delta[:, pair.counted_cells()[0]].any(0).all():
        sides.append((pair.other, 1 / sweep.ratio, found.weaker, slice(1, None)))
    tables = []
    for swept, ratio, remaining, rows in sides:
        (low, high), p = remaining.interval(pair.level), np.minimum(1, remaining.p * pair.comparisons)
        tested = {"swept": swept, "h": sweep.h(ratio), "effect": -remaining.value, "low": -high, "high": -low, "p": p}
        tables.append(pd.DataFrame(asdict(row) | tested)[TEST_COLUMNS][rows])
    return tables


def _matches(inputs: Inputs, sweeps: list[Sweep]) -> tuple[list[MatchRow], pd.DataFrame]:
    index, rows, tests = inputs.training.study.cells.regression_index.to_numpy(), [], []
    for pair in inputs.pairs:
        power_law = _power_law_difference(inputs, pair) if pair.design else math.nan
        for sweep in sweeps:
            labels = {"condition": pair.condition, "group": pair.group or None, "reference": pair.reference}
            row = MatchRow(parameter=sweep.parameter, status=OTHER_RANGE, level=pair.level, **labels)  # type: ignore[arg-type]
            if pair.design:
                reference, other = (
                    Side(index[cells], sweep.delta[:, cells]) for cells in (pair.reference_cells, pair.other_cells)
                )
                found = match(sweep.ratio, reference, other, pair.design, pair.level)
                row = _matched_row(replace(row, design=pair.design.name), inputs, pair, sweep, found, power_law)
                tests += _tests(row, pair, sweep, found)
            rows.append(row)
    table = pd.concat(tests, ignore_index=True) if tests else pd.DataFrame(columns=TEST_COLUMNS)
    return sorted(rows, key=lambda row: row.parameter), table


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    inputs, training = plan.inputs, plan.inputs.training
    cells, weights = training.study.cells, slope_weights(inputs.trials, inputs.knots)[inputs.swept]
    index = np.stack([1 - (result["curves"] * weights).sum(-1) for result in results], 1)
    delta = index - index[inputs.points.h.eq(1).argmax()]
    curves = np.mean([result["curves"] for result in results], 0, dtype=float)
    rows, tests = _matches(inputs, _sweeps(inputs, delta.mean(1), curves))

    swept = inputs.points.merge(pd.DataFrame({"network": list(training.ensemble.networks)}), how="cross")
    swept = swept.merge(cells.loc[inputs.swept, ["subject", "condition"]], how="cross")
    swept = swept.assign(regression_index=index.ravel().round(7), delta=delta.ravel().round(7))
    is_reference = swept.condition.isin(inputs.references)
    summary = SweepSummary(
        synthetic=training.training.synthetic,
        training=training.basis,
        reference=inputs.references[0],
        reference_chosen=plan.config.reference is None,
        level=rows[0].level if rows else 0.95,
        matches=rows,
    )
    named = {f"H_prior {row.name}": row for row in summary.prior_matches}
    return Results(
        summary.finding(),
        {name: row.h for name, row in named.items()},
        {
            "matches": pd.DataFrame(map(asdict, rows), columns=[each.name for each in fields(MatchRow)]),
            "sweep": swept[is_reference],
            "other_sweeps": swept[~is_reference],
            "human": cells.assign(range=training.ensemble.placement.range),
            "tests": tests,
        },
        summary,
        uncertainty={
            name: Uncertainty(row.low, row.high, flag="" if row.reliable or row.h is None else "unreliable")
            for name, row in named.items()
        },
    )
