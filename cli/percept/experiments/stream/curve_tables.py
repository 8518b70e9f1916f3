"""The tables of a fit to buildup curves."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.experiments.stream.config import Config
from percept.experiments.stream.curve_tasks import CurveTask
from percept.experiments.stream.searching import uncertainty_of
from percept.experiments.stream.summary import CurveFit, Summary
from percept.paradigms.streaming.curves import Curves, group_means
from percept.report.content import Uncertainty, counted
from percept.runner.contract import Arrays, Results
from percept_models.statistics.estimates import jackknife, mean_estimate
from percept_models.streaming.buildup import BASELINES, exponential, rmse

MODELS = ("fitted", "unfitted", *BASELINES)
POOR_RMSE = 0.1


class Done(NamedTuple):
    task: CurveTask
    result: Arrays

    @property
    def values(self) -> dict[str, float]:
        return self.task.named(self.result["values"])


def _predictions(rows: pd.DataFrame, done: Done, unfitted: Done) -> pd.DataFrame:
    """Each model's P at the rows. Baselines exist only for fitted separations, so only those rows are kept."""
    task, result = done
    rows = rows[rows.semitones.isin(list(task.means))]
    predicted = {model: np.empty(len(rows)) for model in MODELS}
    for position, semitones in enumerate(task.means):
        here, curve = (rows.semitones == semitones).to_numpy(), task.design.separations.index(semitones)
        seconds = rows.seconds.to_numpy()[here] - task.latency_s
        predicted["fitted"][here] = task.design.at(seconds, result["p"][curve])
        predicted["unfitted"][here] = task.design.at(seconds, unfitted.result["p"][curve])
        for name in BASELINES:
            predicted[name][here] = exponential(seconds, *result[name][position])
    return rows.assign(**predicted)


def _held_out(rows: pd.DataFrame, folds: Sequence[Done], unfitted: Done) -> pd.DataFrame:
    errors = []
    for done in folds:
        predicted = _predictions(rows[rows.listener.isin(done.task.held_out)], done, unfitted)
        for listener, own in predicted.groupby("listener"):
            errors += [(listener, model, rmse(own.p.to_numpy(), own[model].to_numpy())) for model in MODELS]
    return pd.DataFrame(errors, columns=["listener", "model", "rmse"])


def _scores(fit: pd.DataFrame, held_out: pd.DataFrame, free: int) -> pd.DataFrame:
    errors = held_out.rmse.to_numpy(float).reshape(-1, len(MODELS)).T
    excess = mean_estimate(errors - errors[0])
    is_compared = (np.arange(len(MODELS)) > 0) & (errors.shape[1] > 1)
    per_baseline = [(3 if delayed else 2) * fit.semitones.nunique() for delayed in BASELINES.values()]
    return pd.DataFrame(
        {
            "model": MODELS,
            "parameters": [free, 0, *per_baseline],
            "rmse": [rmse(fit.observed.to_numpy(), fit[model].to_numpy()) for model in MODELS],
            "held_out_rmse": mean_estimate(errors).value,
            "held_out_excess": np.where(is_compared, excess.value, np.nan),
            "held_out_excess_se": np.where(is_compared, excess.error, np.nan),
        }
    )


def _parameters(everyone: Done, folds: Sequence[Done], delays: pd.DataFrame) -> pd.DataFrame:
    values, search = everyone.values, everyone.task.search
    without_each = np.reshape([fold.result["values"] for fold in folds], (-1, len(values))).T
    estimate = jackknife(list(values.values()), without_each)
    low, high = np.clip(estimate.interval(), *np.transpose([(p.low, p.high) for p in search.parameters.values()]))
    table = pd.DataFrame({"parameter": list(values), "value": estimate.value, "se": estimate.error})
    table = table.assign(start=list(search.start.values()), low=low, high=high)
    table["flag"] = [everyone.task.flag(name, value) for name, value in values.items()]
    table["at_bound"] = table.flag != ""
    if len(delays) > 1:
        table["latency_low"], table["latency_high"] = delays[list(values)].agg(["min", "max"]).to_numpy()
    return table


def _delays(rows: pd.DataFrame, fits: Sequence[Done], unfitted: Done) -> pd.DataFrame:
    """The fit to everyone, at each delay of the key press."""
    table = []
    for done in sorted(fits, key=lambda done: done.task.latency_s):
        fit = _predictions(group_means(rows), done, unfitted)
        table.append({"latency_s": done.task.latency_s, **done.values, "rmse": rmse(fit.observed, fit.fitted)})
    return pd.DataFrame(table)


def _cautions(searches: Sequence[Done], parameters: pd.DataFrame, error: float, scored: int, people: int) -> list[str]:
    cautions = [
        f"{row.parameter} ended {row.flag}, at {row.value:.2f}, so it is not an estimate."
        for row in parameters[parameters.at_bound].itertuples()
    ]
    if unfinished := sum(not done.result["converged"] for done in searches):
        cautions.append(f"{unfinished} of {len(searches)} searches did not converge. Raise `fit.evaluations`.")
    if {"mean", "semitones_per_unit"} <= set(parameters.parameter):
        cautions.append("mean trades against semitones_per_unit: the curves do not identify either.")
    if error > POOR_RMSE:
        cautions.append(
            f"The model describes these curves poorly (RMSE above {POOR_RMSE}), so its parameters say little. "
            "Check `data.soa_ms` and the columns' units, or add to `fit.free`."
        )
    if people == 1:
        cautions.append("With one listener nobody can be held out, and the parameters have no standard error.")
    elif scored < people:
        cautions.append(
            f"{people - scored} of {people} listeners have no held-out error: "
            "nobody outside their group heard their separations."
        )
    return cautions


def tabulate_curves(config: Config, curves: Curves, done: Sequence[Done]) -> Results:
    (unfitted, everyone, *others), rows, people = done, curves.rows, curves.summary.listeners
    folds = [each for each in others if each.task.role == "fold"]
    delays = _delays(rows, [each for each in done if each.task.role in ("everyone", "latency")], unfitted)
    fit = _predictions(group_means(rows), everyone, unfitted)
    held_out, parameters = _held_out(rows, folds, unfitted), _parameters(everyone, folds, delays)
    scores, values = _scores(fit, held_out, len(parameters)), everyone.values
    fit["df"] = fit.semitones / values.get("semitones_per_unit", config.units.semitones)
    fit = fit[["semitones", "seconds", "observed", *MODELS, "observed_se", "listeners", "df"]]

    estimates = [f"{row.parameter} {row.value:.2f}{row.flag and f' ({row.flag})'}" for row in parameters.itertuples()]
    finding = (
        f"Fitted to {counted(people, 'listener')} of {curves.summary.name}, the model misses the group means by an "
        f"RMSE of {scores.rmse[0]:.3f} (unfitted: {scores.rmse[1]:.3f}), with {', '.join(estimates)}."
    )
    if len(delays) > 1:
        finding += (
            f" w_start also absorbs the delay of the key press: it runs from {delays.w_start.min():.1f} to "
            f"{delays.w_start.max():.1f} over delays of 0 to {delays.latency_s.max():g} s."
        )
    errors = mean_estimate(held_out.rmse[held_out.model == "fitted"].to_numpy(float))
    uncertainty = {row.parameter: Uncertainty(row.low, row.high, row.se, row.flag) for row in parameters.itertuples()}
    return Results(
        finding,
        {"RMSE of the group means": scores.rmse[0], "RMSE of held-out listeners": scores.held_out_rmse[0], **values},
        {
            "fit": fit.rename(columns={"delayed exponential": "delayed_exponential"}),
            "fit_parameters": parameters,
            "fit_scores": scores,
            "fit_latency": delays,
            "held_out": held_out,
            "listeners": rows,
        },
        Summary(
            data=curves.summary,
            fit=CurveFit(
                parameters=values,
                folds=len(folds),
                tones=everyone.task.design.tones,
                evaluations=len(everyone.result["costs"]),
            ),
            cautions=_cautions(done[1:], parameters, scores.rmse[0], held_out.listener.nunique(), people),
        ),
        uncertainty=uncertainty | {"RMSE of held-out listeners": uncertainty_of(errors)},
    )
