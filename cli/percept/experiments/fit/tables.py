"""The tasks' fits as tables."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from percept.errors import RunError
from percept.experiments.fit import estimates, patterns
from percept.experiments.fit.config import Config
from percept.experiments.fit.finding import finding
from percept.experiments.fit.tasks import Inputs
from percept.fitted.cells import named_cells, trial_rows
from percept.fitted.lineup import FEWEST_RESPONSES, Entry, Lineup, scale_name
from percept.fitted.ranking import headline_of, rank_models, winner
from percept.fitted.stored import FitSummary
from percept.paradigms.magnitude.study import Study
from percept.runner.contract import Arrays, Plan, Results
from percept_models.observers.fitter import Fits


def _gathered(inputs: Inputs, results: Sequence[Arrays], entry: Entry) -> tuple[Fits, tuple[np.ndarray, np.ndarray]]:
    """One model's fits by cell, and its mean and SD by trial."""
    shape, rows = (len(inputs.cells), len(entry.parameters)), trial_rows(inputs.study)
    values, low, high = np.full((3, *shape), np.nan)
    fits = Fits(values, low, high, np.zeros(shape, bool), np.full(shape[0], np.nan))
    mean, sd = np.full((2, len(inputs.study.trials)), np.nan)
    for task, result in zip(inputs.tasks, results, strict=True):
        if task.entrant.name == entry.name:
            for name, column in fits._asdict().items():
                column[task.numbers] = result[name]
            own = np.concatenate([rows[number] for number in task.numbers])
            mean[own], sd[own] = result["mean"], result["sd"]
    return fits, (mean, sd)


def _ranked(study: Study, lineup: Lineup, fits: Mapping[str, Fits]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The models by AIC, and each subject's scores, on the cells that every model fitted."""
    likelihood = pd.DataFrame({name: each.log_likelihood for name, each in fits.items()})
    likelihood = likelihood[study.cells.comparable].dropna()
    if likelihood.empty:
        raise RunError("No cell was fitted by every model. Leave the failing ones out of `models`.")
    cells = study.cells.loc[likelihood.index]
    free, trials = [len(entry.free) for entry in lineup.entries], cells.groupby("subject", sort=False).trials.sum()
    summed, evidence = (each.groupby(cells.subject, sort=False).sum() for each in (likelihood, likelihood - free))
    per_trial, penalised = summed.div(trials, axis=0), evidence.div(trials, axis=0)
    ranking = rank_models(evidence, trials)
    ranking.insert(1, "parameters", free)
    ranking.insert(2, "log_likelihood", per_trial.mean().to_numpy())
    ranking.insert(3, "aic_score", penalised.mean().to_numpy())
    subjects = pd.DataFrame({"log_likelihood": per_trial.unstack(), "aic_score": penalised.unstack()})
    return ranking, subjects.rename_axis(["model", "subject"]).reset_index()


def _lead(lineup: Lineup) -> tuple[str, str] | None:
    """The first free parameter of a user's own model, or else of the first model."""
    entries = sorted(lineup.entries, key=lambda entry: entry.origin is None)
    pairs = [(entry, name) for entry in entries for name in entry.free]
    pairs.sort(key=lambda pair: pair[1] not in pair[0].own_parameters)
    return (pairs[0][0].name, pairs[0][1]) if pairs else None


def _headline(
    study: Study, summary: FitSummary, found: list[estimates.Measure], scores: pd.DataFrame
) -> dict[str, pd.Series]:
    """The subjects' values behind each headline number."""
    people = {
        f"mean {scale_name(each.name, each.skewed)} of {each.model}": study.by_subject(each.tested).mean(axis=1)
        for each in found
        if (each.model, each.name) == summary.lead
    }
    for model, rows in scores.groupby("model", sort=False):
        people[f"log-likelihood of {model} (nats per trial)"] = rows.log_likelihood
    return people


def tabulate(plan: Plan[Config, Inputs], results: Sequence[Arrays]) -> Results:
    study, lineup = plan.inputs.study, plan.inputs.lineup
    gathered = {entry.name: _gathered(plan.inputs, results, entry) for entry in lineup.entries}
    fits = {name: each[0] for name, each in gathered.items()}
    predictions = {name: each[1] for name, each in gathered.items()}
    large, found = (study.cells.trials >= FEWEST_RESPONSES).to_numpy(), list(estimates.measures(lineup, fits))
    ranking, scores = _ranked(study, lineup, fits)
    history, tested = {}, found
    if study.ordered:
        history["history"], history["history_means"] = patterns.history(study, plan.inputs.cells, predictions)
        if history["history"].weight.notna().any():
            tested = [*found, estimates.previous_weight(history["history"])]
    tables = {
        "parameters": pd.concat([estimates.parameter_table(study, each, fits[each.name]) for each in lineup.entries]),
        "fits": pd.concat([estimates.fit_table(study, each, fits[each.name], large) for each in lineup.entries]),
        "means": estimates.mean_table(study, found),
        "tests": estimates.comparison_table(study, tested),
        "models": ranking,
        "subjects": scores,
        "curves": patterns.curves(study, predictions),
        **history,
    }
    failures = [
        f"The fit of {model} failed, and is in no mean, test or comparison, for {named_cells(rows)}. Its likelihood "
        "was not finite there, or its search did not settle."
        for model, rows in tables["fits"].query("status == 'failed'").groupby("model", sort=False)
    ]
    summary = FitSummary(
        synthetic=study.provenance.synthetic,
        data=study.describe(),
        lineup=lineup,
        winner=winner(ranking),
        lead=_lead(lineup),
        cautions=[*plan.inputs.cautions, *failures],
    )
    headline, uncertainty = headline_of(_headline(study, summary, found, scores))
    return Results(finding(summary, tables), headline, tables | study.tables(), summary, uncertainty=uncertainty)
