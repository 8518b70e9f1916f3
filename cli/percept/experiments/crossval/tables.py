"""Each model's scores on held-out trials, and how the models compare."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from percept.errors import RunError
from percept.experiments.crossval.config import Config
from percept.experiments.crossval.summary import MEASURES, NETWORKS, Summary, finding
from percept.experiments.crossval.tasks import Inputs
from percept.fitted.cells import cell_trials, named_cells
from percept.fitted.ranking import headline_of, rank_models, winner
from percept.runner.contract import Arrays, Plan, Results
from percept_models.fitting.folds import NO_FOLD
from percept_models.observers import Stage
from percept_models.statistics.estimates import mean_estimate


def _network_scores(inputs: Inputs, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """With the same lapses as the observers."""
    trials, cells = inputs.study.trials, [each.cell() for each in cell_trials(inputs.study)]
    density = -(np.log(2 * np.pi * variance) + (trials.response.to_numpy() - mean) ** 2 / variance) / 2
    low, high = np.array([(cell.low, cell.high) for cell in cells])[trials.cell].T
    with np.errstate(invalid="ignore"):  # A trial in no fold has no prediction.
        return Stage(inputs.lineup.lapse, signed_range=inputs.lineup.signed_range).with_lapses(density, low, high)


def _by_trial(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Predictions and log-likelihoods, as trials by models. NaN where a trial was not scored."""
    inputs, first = plan.inputs, len(results) - len(plan.inputs.observers)
    mean, score = ({name: np.full(len(inputs.fold), np.nan) for name in plan.config.models or ()} for _ in range(2))
    if inputs.networks:
        mean[NETWORKS], variance = inputs.networks.predictions(results[:first])
        score[NETWORKS] = _network_scores(inputs, mean[NETWORKS], variance)
    for task, result in zip(inputs.observers, results[first:], strict=True):
        mean[task.entrant.name][task.rows] = result["mean"]
        score[task.entrant.name][task.rows] = result["log_likelihood"]
    return pd.DataFrame(mean), pd.DataFrame(score)


def _differences(people: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """The S-CTRNN minus each other model. `people` has subjects by models for each measure."""
    rows = []
    for measure, better_when in MEASURES.items():
        for name in people[measure].columns.drop(NETWORKS):
            paired = people[measure][NETWORKS] - people[measure][name]
            estimate = mean_estimate(paired)
            better = (NETWORKS if better_when * estimate.value > 0 else name) if estimate.p < 0.05 else "unclear"
            rows.append((name, measure, estimate.value, *estimate.interval(), (better_when * paired > 0).sum(), better))
    columns = ["model", "measure", "difference", "low", "high", "subjects_favouring_sctrnn", "winner"]
    return pd.DataFrame(rows, columns=columns)


def _headline(scores: pd.DataFrame) -> dict[str, pd.Series]:
    """The subjects' values behind each headline number."""
    people = {f"log-likelihood of {name} (nats per trial)": scores[name] for name in scores}
    if {NETWORKS, "line"} <= set(scores):
        return {"S-CTRNN's log-likelihood over a line (nats per trial)": scores[NETWORKS] - scores["line"]} | people
    return people


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    study, fold, networks = plan.inputs.study, plan.inputs.fold, plan.inputs.networks
    trials, (mean, score) = study.trials, _by_trial(plan, results)
    unscored = ~np.isfinite(score + mean)
    failed = unscored.mul(fold != NO_FOLD, axis=0).groupby(trials.cell).any()
    counted = (study.cells.comparable & ~unscored.groupby(trials.cell).any().any(axis=1)).to_numpy()[trials.cell]
    if not counted.any():
        raise RunError("No cell was fitted by every model. Leave the failing ones out of `models`.")
    subject = trials.subject[counted]
    order = [each for each in study.cells.subject.unique() if each in set(subject)]
    counts, summed = subject.value_counts()[order], score[counted].groupby(subject).sum().loc[order]
    squared = (mean.sub(trials.response, axis=0) ** 2)[counted].groupby(subject).mean().loc[order]
    people = {"log_likelihood": summed.div(counts, axis=0), "rmse": np.sqrt(squared)}

    scores = rank_models(summed, counts)
    for place, (measure, values) in enumerate(people.items(), 1):
        scores.insert(place, measure, values.mean().to_numpy())
    by_subject = pd.DataFrame({measure: values.unstack() for measure, values in people.items()})
    tables = {"scores": scores, "subjects": by_subject.rename_axis(["model", "subject"]).reset_index()}
    if networks and len(scores) > 1:
        tables["differences"] = _differences(people)
    tables |= study.tables()
    predicted = {
        name + suffix: each[name] for name in mean for suffix, each in (("", mean), ("_log_likelihood", score))
    }
    tables["trials"] = tables["trials"].assign(fold=fold).join(pd.DataFrame(predicted, dtype="float32"))

    failures = [
        f"The fit of {name} failed in a fold for {named_cells(study.cells[failed[name]])}. Those cells are left out of "
        "every model's score."
        for name in failed
        if failed[name].any()
    ]
    trained = results[: len(networks.tasks)] if networks else ()
    summary = Summary(
        synthetic=study.provenance.synthetic,
        data=study.describe(),
        lineup=plan.inputs.lineup,
        winner=winner(scores),
        diverged=networks.diverged(trained) if networks else 0,
        cautions=[*plan.inputs.cautions, *failures],
    )
    headline, uncertainty = headline_of(_headline(people["log_likelihood"]))
    arrays = {"networks": networks.arrays(trained)} if networks else {}
    words = finding(summary.data, scores, tables.get("differences"))
    return Results(words, headline, tables, summary, arrays, uncertainty)
