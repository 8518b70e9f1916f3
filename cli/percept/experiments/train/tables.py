"""Trained networks as tables, and how well they fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from percept.errors import RunError
from percept.experiments.train.config import Config
from percept.experiments.train.tasks import Inputs
from percept.networks.ensemble import unstack
from percept.networks.placement import trial_arrays
from percept.networks.summary import CELLS_TO_JUDGE_R, POOR_R, POOR_RMSE, StimulusRange, TrainingSummary
from percept.paradigms.comparisons import design_tests
from percept.paradigms.magnitude.study import Study
from percept.report.content import counted
from percept.runner.contract import Arrays, Plan, Results
from percept_models.sctrnn.ranges import Placement
from percept_models.sctrnn.regression import Floats, regression_index


def _agreement(human: Floats, model: Floats) -> dict[str, float]:
    has_correlation = len(human) > 2 and human.std() > 1e-9 and model.std() > 1e-9
    r = np.corrcoef(human, model)[0, 1] if has_correlation else np.nan
    return {"r": r, "rmse": np.sqrt(np.mean((model - human) ** 2))}


def _ranges(study: Study, placement: Placement) -> list[StimulusRange]:
    ranges = []
    for _, rows in study.trials.groupby(placement.range[study.trials.cell]):
        cell, ends = rows.cell.iloc[0], (rows.stimulus.min(), rows.stimulus.max())
        conditions = sorted(rows.condition.unique())
        ranges.append(StimulusRange(conditions, *ends, placement.origin[cell], placement.scale[cell]))
    return ranges


def _index_table(cells: pd.DataFrame, numbers: list[int], model: Floats) -> pd.DataFrame:
    sources = [cells.assign(source="human", network=None)]
    sources += [
        cells.assign(source="model", network=number, regression_index=indices)
        for number, indices in zip(numbers, model, strict=True)
    ]
    columns = ["source", "network", "subject", "condition", "regression_index", "comparable"]
    return pd.concat(sources, ignore_index=True).astype({"network": "Int64"})[columns]


def _finding(summary: TrainingSummary) -> str:
    data = summary.data
    kind = "published network" if summary.recipe == "published" else "network"
    indices = f"the regression indices of {data.name}"
    quality = f"fit {indices} poorly" if summary.poor_fit else f"reproduced {indices}"
    correlation = "" if summary.r is None else f"r = {summary.r:.3f} and "
    cells = counted(data.cells - data.small_cells or data.cells, "cell")
    return (
        f"{counted(summary.networks, kind)} {quality}, with {correlation}RMSE = {summary.rmse:.3f} over {cells} "
        f"({counted(data.subjects, 'subject')}, {counted(data.conditions, 'condition')}, "
        f"{counted(data.trials, 'trial')})."
    )


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    config, study, placement = plan.config, plan.inputs.study, plan.inputs.ensemble.placement
    every = {name: np.concatenate([result[name] for result in results]) for name in results[0]}
    diverged = every["diverged"] | ~np.isfinite(every["nll"])
    if diverged.all():
        raise RunError(
            f"Every network diverged. Try a lower `{config.recipe}.rate` than "
            f"{getattr(config, config.recipe).rate}, and check the data for wild values with `percept inspect`."
        )
    kept = {name: values[~diverged] for name, values in every.items()}
    numbers, trials, cells = kept["network"].tolist(), trial_arrays(study.trials), study.cells
    ensemble = replace(plan.inputs.ensemble, networks=dict(zip(numbers, unstack(kept), strict=True)))

    reproductions = placement.outward(trials.cell, kept["reproduction"].astype(float))
    human = cells.regression_index.to_numpy()
    model = np.array([regression_index(trials.cell, trials.stimulus, each) for each in reproductions])
    observed = study.by_subject(human)
    judged = cells.comparable.to_numpy() | ~cells.comparable.any()
    fits = pd.DataFrame([_agreement(human[judged], each[judged]) for each in model])
    fits = fits.assign(network=numbers, nll=kept["nll"])
    r, rmse, nll = map(float, fits[["r", "rmse", "nll"]].mean())
    summary = TrainingSummary(
        r=None if np.isnan(r) else r,
        rmse=rmse,
        nll=nll,
        synthetic=study.provenance.synthetic,
        recipe=ensemble.recipe,
        readout=ensemble.readout,
        networks=len(numbers),
        diverged=every["network"][diverged].tolist(),
        poor_fit=rmse > POOR_RMSE or bool(judged.sum() >= CELLS_TO_JUDGE_R and r < POOR_R),
        **dict(ensemble.model),
        conditions=list(observed),
        ranges=_ranges(study, placement),
        beyond_scale=int((np.abs(placement.placed(trials).response - 0.5) > 0.5).sum()),
        data=study.describe(),
    )

    loss = {
        "network": np.repeat(numbers, kept["step"].shape[1]),
        "step": kept["step"].ravel(),
        "nll": kept["loss"].ravel(),
    }
    tables = {
        "regression_index": _index_table(cells, numbers, model),
        "networks": pd.DataFrame({"network": every["network"], "diverged": diverged}).merge(fits, how="left"),
        "tests": design_tests(observed, study.group, study.covariates),
        "misfit": design_tests(study.by_subject(model.mean(0) - human), study.group),
        "loss": pd.DataFrame(loss),
        **study.tables(),
    }
    tables["trials"] = tables["trials"].assign(model=reproductions.mean(0).astype(np.float32))
    tables["cells"] = tables["cells"].assign(model=model.mean(0), range=placement.range)
    headline = {"r": summary.r, "rmse": rmse, "nll": nll}
    return Results(_finding(summary), headline, tables, summary, {"networks": ensemble.to_arrays()})
