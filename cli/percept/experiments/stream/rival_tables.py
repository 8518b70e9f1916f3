"""The tables of a fit to reports."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from percept.experiments.stream.config import Config
from percept.experiments.stream.rival_tasks import RenewalTask, RivalTask, SimulatorTask
from percept.experiments.stream.searching import uncertainty_of
from percept.experiments.stream.summary import Summary
from percept.paradigms.streaming import findings, measures
from percept.paradigms.streaming.folds import splits_of
from percept.paradigms.streaming.overlays import combinations, overlays
from percept.paradigms.streaming.reports import Reports
from percept.paradigms.streaming.scores import Scores, listener_table, mixture_misses, score_listeners, score_table
from percept.paradigms.streaming.summary import Comparison
from percept.report.content import Uncertainty
from percept.runner.contract import Arrays, Results
from percept_models.streaming.score import Prediction

Done = tuple[RivalTask, Arrays]

PARAMETER_COLUMNS = ["model", "condition", "parameter", "value", "start", "fitted", "at_bound", "flag", "meaning"]


def _simulator_rows(task: SimulatorTask, found: np.ndarray) -> Iterator[tuple[object, ...]]:
    condition = task.split.condition if task.split else None
    for name, value in task.named(found).items():
        flag, start, meaning = task.flag(name, value), task.search.start[name], task.search.parameters[name].label
        yield task.model.name, condition, name, value, start, name in task.search.free, bool(flag), flag, meaning


def _renewal_table(task: RenewalTask, shape: np.ndarray, scale: np.ndarray) -> pd.DataFrame:
    classes = combinations(semitones=task.design.semitones, phase=["first", "later"], percept=["one", "two"])
    table = combinations(model=[task.model.name], condition=[task.split.condition]).merge(classes, how="cross")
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
    models, data = config.fit.models, reports.summary
    splits = splits_of(reports, config.sizes.folds)
    predicted = {
        (task.model.name, split): Prediction(*(made[key] for key in Prediction._fields))
        for task, made in done
        for split in ([task.split] if task.split else splits)
    }
    whole, folds = [each for each in splits if not each.held_out], [each for each in splits if each.held_out]
    everyone, held_out = (score_listeners(reports, models, predicted, chosen) for chosen in (whole, folds))

    cells, own_buildup = measures.by_separation(reports), measures.listener_buildup(reports)
    listeners = measures.by_listener(cells)
    by_condition = [overlays(reports, own_buildup, models, predicted, split) for split in whole]
    curves = {name: pd.concat([own[name] for own in by_condition], ignore_index=True) for name in by_condition[0]}
    parameters, renewal = _parameter_tables(done)
    # For each condition and separation, a renewal model has q, and a shape and a scale for each class.
    per_renewal = len(curves["fit_opening"]) * (9 if config.fit.own_first_phase else 5)
    sizes = dict.fromkeys(models, per_renewal) | parameters.groupby("model").fitted.sum().to_dict()
    scores = score_table(held_out, everyone, curves["fit_buildup"], sizes)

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
    summary = Summary(
        data=data, comparison=comparison, cautions=findings.cautions(config.data.soa_ms, data, comparison, tables)
    )
    return Results(findings.finding(data, comparison, tables), headline, tables, summary, uncertainty=uncertainty)
