"""The tables of a fit to listeners."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.stream.config import Config
from percept.experiments.stream.fit_tasks import FitTask
from percept.experiments.stream.listeners import Listeners, group_means
from percept.report.content import counted
from percept.runner.contract import Arrays, Results
from percept_models.streaming.fitting import exponential, rmse

BASELINES = {"exponential": 2, "delayed exponential": 3}
"""Parameters per separation."""
MODELS = ("fitted", "unfitted", *BASELINES)
POOR_RMSE = 0.1

Done = tuple[FitTask, Arrays]


def _predictions(rows: pd.DataFrame, done: Done, unfitted: Arrays) -> pd.DataFrame:
    """Each model's P at the rows. Baselines exist only for fitted separations, so only those rows are kept."""
    task, result = done
    rows = rows[rows.semitones.isin(list(task.means))]
    predicted = {model: np.empty(len(rows)) for model in MODELS}
    for position, semitones in enumerate(task.means):
        here, curve = (rows.semitones == semitones).to_numpy(), task.design.separations.index(semitones)
        seconds = rows.seconds.to_numpy()[here]
        predicted["fitted"][here] = task.design.at(seconds, result["p"][curve])
        predicted["unfitted"][here] = task.design.at(seconds, unfitted["p"][curve])
        for name in BASELINES:
            predicted[name][here] = exponential(seconds, *result[name][position])
    return rows.assign(**predicted)


def _held_out(rows: pd.DataFrame, folds: Sequence[Done], unfitted: Arrays) -> pd.DataFrame:
    errors = []
    for done in folds:
        predicted = _predictions(rows[rows.listener.isin(done[0].held_out)], done, unfitted)
        for listener, own in predicted.groupby("listener"):
            errors += [(listener, model, rmse(own.p.to_numpy(), own[model].to_numpy())) for model in MODELS]
    return pd.DataFrame(errors, columns=["listener", "model", "rmse"])


def _scores(fit: pd.DataFrame, held_out: pd.DataFrame, free: int) -> list[dict[str, Any]]:
    sizes = {"fitted": free, "unfitted": 0} | {name: n * fit.semitones.nunique() for name, n in BASELINES.items()}
    scores = []
    for model in MODELS:
        own, ours = (held_out.rmse[held_out.model == name].to_numpy() for name in (model, "fitted"))
        paired = len(own) > 1 and model != "fitted"
        scores.append(
            {
                "model": model,
                "parameters": sizes[model],
                "rmse": rmse(fit.observed.to_numpy(), fit[model].to_numpy()),
                "held_out_rmse": float(own.mean()) if len(own) else None,
                "held_out_excess": float((own - ours).mean()) if paired else None,
                "held_out_excess_se": float((own - ours).std(ddof=1) / len(own) ** 0.5) if paired else None,
            }
        )
    return scores


def _parameters(everyone: Done, folds: Sequence[Done]) -> pd.DataFrame:
    task, result = everyone
    table = pd.DataFrame({"parameter": list(task.free), "value": result["values"], "se": None})
    if folds:  # The jackknife: how far the estimates move when listeners are left out.
        table["se"] = np.sqrt((len(folds) - 1) * np.var([fold["values"] for _, fold in folds], axis=0))
    return table.assign(start=[parameter.start for parameter in task.free.values()])


def _cautions(done: Sequence[Done], error: float, scored: int, listeners: int) -> list[str]:
    (task, result), cautions = done[0], []
    if unfinished := sum(not result["converged"] for _, result in done):
        cautions.append(f"{unfinished} of {len(done)} searches did not converge. Raise `fit.evaluations`.")
    for (name, parameter), value in zip(task.free.items(), result["values"], strict=True):
        if min(value - parameter.low, parameter.high - value) < 0.01:
            cautions.append(f"{name} ended at the limit of its range, {value:.2f}, so it is not an estimate.")
    if {"mean", "semitones_per_unit"} <= set(task.free):
        cautions.append("mean trades against semitones_per_unit: the curves do not identify either.")
    if error > POOR_RMSE:
        cautions.append(
            f"The model describes these curves poorly (RMSE above {POOR_RMSE}), so its parameters say little. "
            "Check `data.soa_ms` and the columns' units, or add to `fit.free`."
        )
    if listeners == 1:
        cautions.append("With one listener nobody can be held out, and the parameters have no standard error.")
    elif scored < listeners:
        cautions.append(
            f"{listeners - scored} of {listeners} listeners have no held-out error: "
            "nobody outside their group heard their separations."
        )
    return cautions


def tabulate_fit(config: Config, table: Listeners | None, done: Sequence[Done]) -> Results:
    assert table is not None
    rows, ((_, unfitted), everyone, *folds) = table.rows, done
    fit = _predictions(group_means(rows), everyone, unfitted)
    held_out, parameters = _held_out(rows, folds, unfitted), _parameters(everyone, folds)
    scores, design = _scores(fit, held_out, len(parameters)), everyone[0].design
    values = dict(zip(parameters.parameter, parameters.value, strict=True))
    fit["df"] = fit.semitones / values.get("semitones_per_unit", config.units.semitones)
    fit = fit[["semitones", "seconds", "observed", *MODELS, "observed_se", "listeners", "df"]]
    listeners, error = rows.listener.nunique(), scores[0]["rmse"]
    return Results(
        f"Fitted to {counted(listeners, 'listener')}, the model misses the group means by an RMSE of "
        f"{error:.3f} (unfitted: {scores[1]['rmse']:.3f}), with "
        f"{', '.join(f'{name} {value:.2f}' for name, value in values.items())}.",
        {"rmse": error, "held_out_rmse": scores[0]["held_out_rmse"], **values},
        {
            "fit": fit.rename(columns={"delayed exponential": "delayed_exponential"}),
            "fit_parameters": parameters,
            "fit_scores": pd.DataFrame(scores),
            "held_out": held_out,
            "listeners": rows,
        },
        {
            "parameters": values,
            "scores": scores,
            "listeners": listeners,
            "folds": len(folds),
            "dropped": dict(table.dropped),
            "tones": design.tones,
            "window": design.listener.window(design.timing.soa),
            "evaluations": len(everyone[1]["costs"]),
            "cautions": _cautions(done[1:], error, held_out.listener.nunique(), listeners),
        },
    )
