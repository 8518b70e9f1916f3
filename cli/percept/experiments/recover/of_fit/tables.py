"""How well the simulated studies give back their parameters and their model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from percept.experiments.recover.config import Config
from percept.experiments.recover.of_fit.summary import SIZE, Summary, finding, first_size
from percept.experiments.recover.of_fit.tasks import Inputs, RefitTask
from percept.fitted.ranking import TIE, rank_models, winner
from percept.report.content import counted
from percept.runner.contract import Arrays, Plan, Results
from percept_models.fitting.parameters import Space

LABELS = [*SIZE, "replicate", "person", "subject", "condition"]
TIED_PXP = 0.001


def _refits(task: RefitTask, labels: pd.DataFrame, result: Arrays) -> pd.DataFrame:
    entry = task.truth.entry
    space = Space(entry.parameters, entry.fixed)
    columns = {"true": task.values, "true_at_bound": space.at_bound(task.values), "value": result["values"]}
    columns |= {name: result[name] for name in ("low", "high", "at_bound")}
    rows = labels[LABELS].iloc[np.repeat(np.arange(len(labels)), len(entry.free))]
    rows = rows.assign(parameter=entry.free * len(labels), **{k: v[:, space.free].ravel() for k, v in columns.items()})
    rows.insert(0, "model", entry.name)
    return rows


def _recovery(refits: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for key, own in refits.dropna(subset="value").groupby(["model", "parameter", *SIZE], sort=False):
        inside, error, ranks = own[~own.true_at_bound], own.value - own.true, own[["true", "value"]].rank()
        coverage = inside.true.between(inside.low, inside.high).mean()
        rows.append(
            (*key, len(own), ranks.corr().iloc[0, 1], error.median(), error.abs().median(), len(inside), coverage)
        )
    columns = ["cells", "rank_correlation", "median_error", "median_absolute_error", "inside_bounds", "coverage"]
    return pd.DataFrame(rows, columns=["model", "parameter", *SIZE, *columns])


def _best_shared(scores: np.ndarray, tie: float) -> np.ndarray:
    """Marks the highest along the last axis. Tied models share the mark, which rounding would otherwise hand to one."""
    best = scores >= scores.max(-1, keepdims=True) - tie
    return best / best.sum(-1, keepdims=True)


def _confusion(labels: pd.DataFrame, scores: pd.DataFrame) -> pd.DataFrame:
    """For each true model and size: how often each model is picked, in a cell and in a study."""
    tables = []
    for (subjects, trials, truth), cells in labels.groupby([*SIZE, "true_model"], sort=False):
        studies = []
        for _, own in cells.groupby("replicate"):
            ranking = rank_models(
                scores.loc[own.index].groupby(own.person).sum(), own.groupby("person").responses.sum()
            )
            favourite = _best_shared(ranking.pxp.to_numpy(), TIED_PXP)
            studies.append([favourite, ranking.model == winner(ranking), ranking.pxp])
        highest, named, pxp = np.mean(studies, axis=0)
        picked = _best_shared(scores.loc[cells.index].to_numpy(), TIE).mean(0)
        size = {"subjects": subjects, "trials": trials}
        shares = {"cells": picked, "studies": highest, "named": named, "pxp": pxp}
        tables.append(pd.DataFrame({"true_model": truth, "model": scores.columns, **size, **shares}))
    return pd.concat(tables, ignore_index=True)


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    inputs, fitted = plan.inputs, plan.inputs.fit.fit_summary
    refits = pd.concat(map(_refits, inputs.tasks, inputs.labels, results), ignore_index=True)
    scores = pd.DataFrame(np.vstack([result["aic_scores"] for result in results]), columns=plan.config.models)
    labels, failed = pd.concat(inputs.labels, ignore_index=True), scores.isna().any(axis=1)
    recovery, confusion = _recovery(refits), _confusion(labels[~failed], scores)
    cautions = list(fitted.cautions)
    if failures := int((failed | np.isnan(np.hstack([result["log_likelihood"] for result in results]))).sum()):
        cautions.append(f"A fit failed in {counted(failures, 'simulated cell')}, and was left out.")
    lineup = replace(fitted.lineup, entries=[fitted.lineup[name] for name in scores])
    summary = Summary(synthetic=fitted.synthetic, data=fitted.data, lineup=lineup, cautions=cautions)
    right = first_size(confusion).query("true_model == model")
    headline = {
        "true model picked (share of cells)": right.cells.mean(),
        "true model named (share of studies)": right.named.mean(),
        "mean rank correlation of parameters": recovery.merge(right[SIZE].head(1)).rank_correlation.mean(),
    }
    tables = {"recovery": recovery, "confusion": confusion, "refits": refits}
    return Results(finding(summary, recovery, confusion), headline, tables, summary)
