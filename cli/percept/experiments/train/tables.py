"""Trained networks as tables, and how well they fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from percept.errors import RunError
from percept.experiments.train.comparisons import contrast_tests
from percept.experiments.train.config import Config, FitConfig
from percept.experiments.train.tasks import Inputs
from percept.networks.ensemble import Ensemble, cell_labels, unstack
from percept.paradigms.magnitude.study import Study
from percept.report.content import counted, number
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.regression import regression_index

POOR_RMSE = 0.1
POOR_R = 0.9
CELLS_TO_JUDGE_R = 10


def agreement(human: np.ndarray, model: np.ndarray) -> dict[str, Any]:
    has_correlation = len(human) > 2 and human.std() > 1e-9 and model.std() > 1e-9
    return {
        "r": float(np.corrcoef(human, model)[0, 1]) if has_correlation else None,
        "rmse": float(np.sqrt(np.mean((model - human) ** 2))),
    }


def _is_poor(fit: dict[str, Any], cells: int) -> bool:
    return fit["rmse"] > POOR_RMSE or (cells >= CELLS_TO_JUDGE_R and fit["r"] is not None and fit["r"] < POOR_R)


def describe_data(config: FitConfig, study: Study) -> dict[str, Any]:
    trials, cells = study.trials, study.cells
    return {
        "source": str(config.data.path or "the built-in synthetic study"),
        "trials": len(trials),
        "subjects": cells.subject.nunique(),
        "conditions": cells.condition.nunique(),
        "cells": len(cells),
        "dropped": dict(study.dropped),
        "stimulus_range": [trials.stimulus.min(), trials.stimulus.max()],
    }


def _finding(summary: dict[str, Any]) -> str:
    data = summary["data"]
    whose = "the synthetic study's" if summary["synthetic"] else "the human"
    quality = "fit {} regression indices poorly" if summary["poor_fit"] else "reproduced {} regression indices"
    kind = "published network" if summary["recipe"] == "published" else "network"
    correlation = "" if summary["r"] is None else f"r = {summary['r']:.3f} and "
    return (
        f"{counted(summary['networks'], kind)} {quality.format(whose)}, with {correlation}"
        f"RMSE = {number(summary['rmse'])} over {counted(data['cells'], 'cell')} "
        f"({counted(data['subjects'], 'subject')}, {counted(data['conditions'], 'condition')}, "
        f"{counted(data['trials'], 'trial')})."
    )


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    config, inputs = plan.config, plan.inputs
    trials, cells = inputs.study.trials, inputs.study.cells[["subject", "condition"]]
    every = {name: np.concatenate([result[name] for result in results]) for name in results[0]}
    diverged = every["diverged"] | ~np.isfinite(every["nll"])
    if diverged.all():
        raise RunError(
            f"Every network diverged. Try a lower `{config.recipe}.rate` than "
            f"{getattr(config, config.recipe).rate}, and check the data for wild values with `percept inspect`."
        )
    kept = {name: values[~diverged] for name, values in every.items()}
    numbers = kept["network"].tolist()
    reproductions = kept["reproduction"].astype(float) * inputs.scale
    human = inputs.study.cells.regression_index.to_numpy()
    model = [regression_index(trials.cell.to_numpy(), trials.stimulus.to_numpy(), each) for each in reproductions]
    indices = pd.concat(
        [cells.assign(source="human", network=None, regression_index=human)]
        + [
            cells.assign(source="model", network=n, regression_index=each)
            for n, each in zip(numbers, model, strict=True)
        ],
        ignore_index=True,
    ).astype({"network": "Int64"})
    fits = pd.DataFrame([agreement(human, each) for each in model], dtype=float).assign(
        network=numbers, nll=kept["nll"]
    )
    networks = pd.DataFrame({"network": every["network"], "diverged": diverged}).merge(fits, how="left")
    loss = {
        "network": np.repeat(numbers, kept["step"].shape[1]),
        "step": kept["step"].ravel(),
        "nll": kept["loss"].ravel(),
    }

    headline = {name: None if fits[name].isna().all() else fits[name].mean() for name in ("r", "rmse", "nll")}
    summary = headline | {
        "synthetic": config.data.path is None,
        "recipe": inputs.recipe,
        "networks": len(numbers),
        "diverged": every["network"][diverged].tolist(),
        "poor_fit": _is_poor(headline, len(cells)),
        "scale": inputs.scale,
        "data": describe_data(config, inputs.study) | {"beyond_scale": int((trials.response > inputs.scale).sum())},
    }
    weights = dict(zip(numbers, unstack(kept), strict=True))
    ensemble = Ensemble(weights, cell_labels(cells), inputs.scale, inputs.constants, inputs.recipe)
    return Results(
        _finding(summary),
        headline,
        {
            "regression_index": indices[["source", "network", "subject", "condition", "regression_index"]],
            "networks": networks,
            "tests": contrast_tests(inputs.study.cells, np.array(model)),
            "loss": pd.DataFrame(loss),
            "trials": trials.drop(columns="cell")
            .assign(model=reproductions.mean(0).astype(np.float32))
            .reset_index(names="trial"),
        },
        summary,
        {"networks": ensemble.to_arrays()},
    )
