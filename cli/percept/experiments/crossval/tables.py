"""Each model's scores on held-out trials, and how they differ from the networks'."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from percept_models.sctrnn.prediction import pooled_prediction

from percept.errors import RunError
from percept.experiments.crossval.config import Config
from percept.experiments.crossval.tasks import Inputs
from percept.experiments.crossval.wording import MEASURES, NETWORKS, finding
from percept.experiments.train.tables import describe_data
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.baselines import BASELINES, Observations, Scores, normal_log_density
from percept_models.sctrnn.mixed import mean_effect
from percept_models.sctrnn.network import VARIANCE_FLOOR, Network


def _joined(results: Sequence[Arrays], names: Sequence[str]) -> dict[str, np.ndarray]:
    return {name: np.concatenate([result[name][~result["diverged"]] for result in results]) for name in names}


def _network_scores(plan: Plan[Config, Inputs], results: Sequence[Arrays], fold: int, response: np.ndarray) -> Scores:
    own = _joined([result for result in results if result["fold"][0] == fold], ["end_mean", "end_variance"])
    if not len(own["end_mean"]):
        raise RunError(f"Every network of fold {fold} diverged. Try a lower `{plan.config.recipe}.rate`.")
    mean, variance = pooled_prediction(own["end_mean"], own["end_variance"], plan.inputs.scales[fold])
    return Scores(mean, normal_log_density(response - mean, variance))


def _held_out_scores(plan: Plan[Config, Inputs], results: Sequence[Arrays], models: list[str]) -> dict[str, Scores]:
    trials = Observations._make(plan.inputs.study.trials[name].to_numpy() for name in Observations._fields)
    scores = {name: np.empty((2, len(trials.cell))) for name in (NETWORKS, *models)}
    for fold, scale in plan.inputs.scales.items():
        rows = plan.inputs.fold == fold
        training, held_out = trials.take(~rows), trials.take(rows)
        scores[NETWORKS][:, rows] = _network_scores(plan, results, fold, held_out.response)
        least_sd = scale * np.sqrt(VARIANCE_FLOOR) / 2  # The networks' own floor, in the data's units.
        for name in models:
            scores[name][:, rows] = BASELINES[name](training, held_out, least_sd)
    return {name: Scores(*values) for name, values in scores.items()}


def _subject_scores(study_trials: pd.DataFrame, subjects: Sequence[str], scores: dict[str, Scores]) -> pd.DataFrame:
    tables = []
    for name, (prediction, log_likelihood) in scores.items():
        each = pd.DataFrame({"rmse": (study_trials.response - prediction) ** 2, "log_likelihood": log_likelihood})
        means = each.groupby(study_trials.subject).mean().loc[subjects].reset_index()
        tables.append(means.assign(model=name, rmse=np.sqrt(means.rmse)))
    return pd.concat(tables)[["model", "subject", *MEASURES]]


def _differences(by_subject: pd.DataFrame, models: list[str]) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for measure, better_when in MEASURES.items():
        table = by_subject.pivot(index="subject", columns="model", values=measure)
        for name in models:
            paired = (table[NETWORKS] - table[name]).to_numpy()
            difference, low, high, _ = map(float, mean_effect(paired))
            is_clear = low > 0 or high < 0
            winner = (NETWORKS if better_when * difference > 0 else name) if is_clear else "unclear"
            rows.append(
                {"model": name, "measure": measure, "difference": difference, "low": low, "high": high}
                | {"subjects_favouring_sctrnn": int((better_when * paired > 0).sum()), "winner": winner}
            )
    return pd.DataFrame(rows)


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    config, study = plan.config, plan.inputs.study
    not_positive = int((study.trials[["stimulus", "response"]] <= 0).any(axis=1).sum())
    models = [name for name in BASELINES if name != "log_observer" or not not_positive]
    scores = _held_out_scores(plan, results, models)
    by_subject = _subject_scores(study.trials, list(study.cells.subject.unique()), scores)
    overall = by_subject.groupby("model", sort=False)[list(MEASURES)].mean()
    differences = _differences(by_subject, models)
    predictions = study.trials.drop(columns="cell").assign(fold=plan.inputs.fold).reset_index(names="trial")
    for name, (prediction, log_likelihood) in scores.items():
        predictions[[name, f"{name}_log_likelihood"]] = np.column_stack([prediction, log_likelihood]).astype("float32")

    networks = _joined(results, ["fold", "network", *Network._fields])
    networks["scale"] = np.array([plan.inputs.scales[fold] for fold in networks["fold"]])
    summary = {
        "synthetic": config.data.path is None,
        "recipe": config.recipe,
        "data": describe_data(config, study),
        "diverged": sum(int(result["diverged"].sum()) for result in results),
        "not_positive": not_positive,
        "scores": overall.to_dict("index"),
        "differences": differences.to_dict("records"),
    }
    against_line = differences[differences.model == "line"].set_index("measure").difference
    return Results(
        finding(summary),
        {"log-likelihood over a line": against_line["log_likelihood"], **overall.loc[NETWORKS]},
        {"scores": overall.reset_index(), "differences": differences, "subjects": by_subject, "trials": predictions},
        summary,
        {"networks": networks | {name: study.cells[name].to_numpy(str) for name in ("subject", "condition")}},
    )
