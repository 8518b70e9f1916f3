"""The tables of a fit to reports."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from percept.experiments.stream import rival_wording as wording
from percept.experiments.stream.config import Config
from percept.experiments.stream.rival_scores import (
    Done,
    Predictions,
    Scores,
    listener_table,
    mixture_misses,
    score_listeners,
)
from percept.experiments.stream.rival_tasks import RenewalTask, SimulatorTask, Split, splits_of
from percept.experiments.stream.searching import uncertainty_of
from percept.experiments.stream.summary import Comparison, Summary
from percept.paradigms.streaming import measures
from percept.paradigms.streaming.reports import Reports
from percept.report.content import Uncertainty
from percept.runner.contract import Results
from percept_models.streaming.buildup import rmse
from percept_models.streaming.phases import KINDS, survival
from percept_models.streaming.score import count

PARAMETER_COLUMNS = ["model", "condition", "parameter", "value", "start", "fitted", "at_bound", "flag", "meaning"]


def _grid(**axes: Sequence[object] | np.ndarray) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)


def _curves(
    reports: Reports, own_buildup: pd.DataFrame, models: Sequence[str], predicted: Predictions, split: Split
) -> dict[str, pd.DataFrame]:
    """One condition's listeners beside the models that were fitted to all of them."""
    design, phases = reports.design, split.training(reports)
    cell = {"condition": [split.condition], "semitones": design.semitones}
    starts = count(phases, design).starts
    opening = _grid(**cell).assign(trials=starts.sum(axis=1), observed=starts[:, 1] / np.maximum(starts.sum(axis=1), 1))
    sizes = np.bincount(phases.separation * len(KINDS) + phases.kind, minlength=len(design.semitones) * len(KINDS))
    durations = _grid(**cell, kind=KINDS, seconds=design.survival_times.round(6)).assign(
        phases=sizes.repeat(len(design.survival_times)), observed=survival(phases, design).ravel()
    )
    means = own_buildup.groupby(["condition", "semitones", "seconds"]).p.agg(observed="mean", observed_se="sem")
    buildup = _grid(**cell, seconds=design.buildup_times).join(means, on=means.index.names)
    for model in models:
        own = predicted.of(model, split)
        opening[model], durations[model], buildup[model] = own.q, own.survival.ravel(), own.buildup.ravel()
    heard = opening.semitones[opening.trials > 0]
    tables = {"fit_opening": opening, "fit_durations": durations, "fit_buildup": buildup}
    return {name: table[table.semitones.isin(heard)] for name, table in tables.items()}


def _simulator_rows(task: SimulatorTask, found: np.ndarray) -> Iterator[tuple[object, ...]]:
    condition = task.split.condition if task.split else None
    for name, value in task.named(found).items():
        flag, start, meaning = task.flag(name, value), task.search.start[name], task.search.parameters[name].label
        yield task.model.name, condition, name, value, start, name in task.search.free, bool(flag), flag, meaning


def _renewal_table(task: RenewalTask, shape: np.ndarray, scale: np.ndarray) -> pd.DataFrame:
    classes = _grid(semitones=task.design.semitones, phase=["first", "later"], percept=["one", "two"])
    table = _grid(model=[task.model.name], condition=[task.split.condition]).merge(classes, how="cross")
    limits = task.model.parameters
    at_bound = limits["shape"].at_bound(shape) | limits["scale"].at_bound(scale)
    return table.assign(shape=shape.ravel(), scale=scale.ravel(), at_bound=at_bound.ravel()).dropna()


def _parameter_tables(done: Sequence[Done]) -> tuple[pd.DataFrame, list[pd.DataFrame]]:
    rows, renewal = [], []
    for task, result in done:
        if task.split and task.split.held_out:
            continue
        if isinstance(task, SimulatorTask):
            rows += list(_simulator_rows(task, result["values"]))
        else:
            renewal.append(_renewal_table(task, result["shape"], result["scale"]))
    return pd.DataFrame(rows, columns=PARAMETER_COLUMNS).astype({"fitted": bool, "at_bound": bool}), renewal


def _score_table(held_out: Scores, everyone: Scores, buildup: pd.DataFrame, parameters: dict[str, int]) -> pd.DataFrame:
    ranked, rows = (held_out if len(held_out.listeners) else everyone).ranked(), []
    for model in ranked:
        gap = held_out.difference(model, ranked[0])
        low, high = gap.interval()
        uncertainty = {"difference_se": gap.error, "difference_low": low, "difference_high": high, "p": gap.p}
        rows.append(
            {"model": model, "held_out_score": held_out.total(model), "difference": gap.value}
            | (dict.fromkeys(uncertainty, np.nan) if model == ranked[0] else uncertainty)
            | {"score": everyone.total(model), "buildup_rmse": rmse(buildup.observed, buildup[model])}
            | {"parameters": parameters[model]}
        )
    return pd.DataFrame(rows)


def _headline(
    held_out: Scores, scores: pd.DataFrame, parameters: pd.DataFrame, models: Sequence[str]
) -> tuple[dict[str, float | None], dict[str, Uncertainty]]:
    headline: dict[str, float | None] = {}
    uncertainty = {}
    column, kind = ("held_out_score", "Held-out score") if len(held_out.listeners) else ("score", "Fitted score")
    for model in models:
        headline[f"{kind}, {model} (nats per phase)"] = scores.set_index("model")[column][model]
    for model in models[1:] if len(held_out.listeners) else []:
        name, gap = f"{model} minus {models[0]} (nats per phase)", held_out.difference(model, models[0])
        headline[name], uncertainty[name] = float(gap.value), uncertainty_of(gap)
    for row in parameters[parameters.fitted].itertuples():
        name = f"{row.model} {row.parameter}" + (f" in {row.condition}" if parameters.condition.nunique() > 1 else "")
        headline[name], uncertainty[name] = row.value, Uncertainty(flag=row.flag)
    return headline, uncertainty


def tabulate_rivals(config: Config, reports: Reports, done: Sequence[Done]) -> Results:
    models, predicted, data = config.fit.models, Predictions(done), reports.summary
    splits = splits_of(reports, config.sizes.folds)
    whole, folds = [each for each in splits if not each.held_out], [each for each in splits if each.held_out]
    everyone, held_out = (score_listeners(reports, models, predicted, chosen) for chosen in (whole, folds))

    cells, own_buildup = measures.by_separation(reports), measures.listener_buildup(reports)
    listeners = measures.by_listener(cells)
    by_condition = [_curves(reports, own_buildup, models, predicted, split) for split in whole]
    curves = {name: pd.concat([own[name] for own in by_condition], ignore_index=True) for name in by_condition[0]}
    parameters, renewal = _parameter_tables(done)
    # For each condition and separation, a renewal model has q, and a shape and a scale for each class.
    per_renewal = len(curves["fit_opening"]) * (9 if config.fit.own_first_phase else 5)
    sizes = dict.fromkeys(models, per_renewal) | parameters.groupby("model").fitted.sum().to_dict()
    scores = _score_table(held_out, everyone, curves["fit_buildup"], sizes)

    tables = {"fit_scores": scores, "phases": reports.table(), "held_out": listener_table(held_out), **curves}
    tables |= {"listener_measures": listeners, "listener_separations": cells, "listener_buildup": own_buildup}
    if len(parameters):
        tables["fit_parameters"] = parameters
    if renewal:
        tables["fit_renewal"] = pd.concat(renewal, ignore_index=True)
    if len(data.conditions) > 1:
        tables["tests"] = measures.condition_tests(listeners, list(data.conditions))
    if "mixture" in models and len(models) > 1 and len(held_out.listeners):
        tables["mixture_misses"] = mixture_misses(held_out, reports.design.semitones)

    comparison = Comparison(
        best=scores.model[0] if len(held_out.listeners) else None,
        folds=max(sum(fold.condition == split.condition for fold in folds) for split in whole),
        scored_phases=int(held_out.phases.sum()),
        shared_semitones=measures.shared_separations(cells),
    )
    headline, uncertainty = _headline(held_out, scores, parameters, models)
    summary = Summary(data=data, comparison=comparison, cautions=wording.cautions(config, data, comparison, tables))
    return Results(wording.finding(data, comparison, tables), headline, tables, summary, uncertainty=uncertainty)
