"""The report of a cross-validation."""

from functools import partial

import pandas as pd

from percept.experiments.crossval import format1
from percept.experiments.crossval.config import Config
from percept.experiments.crossval.figures import draw_differences
from percept.experiments.crossval.summary import MEASURE_NAMES, NETWORKS, Summary
from percept.fitted import wording
from percept.fitted.drawing import dots_caption, draw_ranking, model_colours, ranking_inches
from percept.networks.summary import CITATION, shape_sentence, training_sentence
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import Figure, Report, Table, counted, with_interval
from percept.runner.stored import Run


def _scores_table(scores: pd.DataFrame, summary: Summary) -> Table:
    columns = {
        "log-likelihood": [f"{each:.3f}" for each in scores.log_likelihood],
        summary.data.with_unit("RMSE"): [f"{each:.4g}" for each in scores.rmse],
    }
    if summary.lineup and len(scores) > 1:
        return wording.ranking_table("Held-out scores", scores, columns)
    rows = list(zip(scores.model, *columns.values(), strict=True))
    return Table("Held-out scores", ["model", *columns], rows, "Scores are per trial, averaged over subjects.")


def _differences_table(differences: pd.DataFrame, subjects: int) -> Table:
    rows = [
        [
            MEASURE_NAMES[row.measure],
            row.model,
            with_interval(row.difference, row.low, row.high, "+.3g"),
            f"{row.subjects_favouring_sctrnn} of {subjects}",
            row.winner,
        ]
        for row in differences.itertuples()
    ]
    header = ["measure", "model", "difference (95% interval)", "subjects for the S-CTRNN", "better"]
    return Table("The S-CTRNN's score minus each model's", header, rows, in_terminal=len(rows) <= 6)


def _network_methods(config: Config) -> str:
    shape = shape_sentence(config.model.units, config.model.tau, config.model.sensor_variance)
    return (
        f"For each fold we trained {counted(config.networks, 'S-CTRNN')} after {CITATION}, with seed {config.seed}. "
        f"{shape} {training_sentence(config)} Their predictions of the ramp's end were pooled into one Gaussian."
    )


def _methods(config: Config, summary: Summary, models: list[str], subjects: int) -> list[str]:
    networks = [_network_methods(config)] if NETWORKS in models else []
    if summary.lineup is None:
        return [data_methods(summary.data), format1.METHODS, *networks]
    sentences = [
        f"The responses of each cell (one subject in one condition) were dealt in turn into {config.folds} folds. "
        "Every model was fitted afresh without the responses of one fold, and scored on those."
    ]
    if summary.lineup.entries:
        sentences.append("Observers were fitted to each cell by maximum likelihood within bounds.")
    if networks and config.lapse:
        sentences.append(f"The S-CTRNN's score allowed for {100 * config.lapse:g}% of lapses, as any observer's does.")
    sentences.append(
        "Log-likelihoods are natural logarithms of a density in the data's units. Scores were computed per subject "
        "and then averaged, and describe new trials of the same subjects."
    )
    if len(models) > 1 and subjects > 1:
        sentences.append(wording.SELECTION)
    observers = [wording.observer_methods(summary.lineup)] if summary.lineup.entries else []
    return [data_methods(summary.data), *observers, *networks, " ".join(sentences)]


def _cautions(summary: Summary) -> list[str]:
    cautions = [*wording.data_cautions(summary.data), *summary.cautions]
    if summary.diverged:
        cautions.append(f"Left out {counted(summary.diverged, 'network')} that diverged.")
    if summary.lineup:
        cautions += wording.lineup_cautions(summary.lineup, summary.winner)
    return cautions


def _figures(run: Run, summary: Summary) -> list[Figure]:
    scores, by_subject, figures = run.table("scores"), run.table("subjects"), []
    colours, dots = model_colours(list(scores.model)), dots_caption(by_subject.subject.nunique())
    # The mean usually trails so far that it would squeeze all other models into one point.
    if len(scores) > 2 and scores.model[scores.log_likelihood.idxmin()] == "mean":
        scores, dots = scores[scores.model != "mean"], f"{dots} The model `mean`, which scores lowest, is not drawn."
    inches = ranking_inches(len(scores))
    if summary.lineup and len(scores) > 1:
        people = by_subject.pivot(index="subject", columns="model", values="log_likelihood")
        draw = partial(draw_ranking, people, scores, colours, "Log-likelihood")
        figures.append(Figure("models", f"The models on held-out trials. {dots}", draw, inches))
    if "differences" in run.tables:
        differences = run.table("differences")
        drawn = differences[differences.model.isin(scores.model)]
        caption = f"Paired differences between the S-CTRNN and each rival, on held-out trials. {dots}"
        draw = partial(draw_differences, by_subject, drawn, summary.data, colours)
        figures.append(Figure("differences", caption, draw, inches))
    return figures


def describe(run: Run) -> Report:
    summary, scores, subjects = run.summary_as(Summary), run.table("scores"), run.table("subjects").subject.nunique()
    tables = [_scores_table(scores, summary)]
    if "differences" in run.tables:
        tables.append(_differences_table(run.table("differences"), subjects))
    return Report(
        f"Prediction of held-out trials of {summary.data.name}",
        tables,
        _figures(run, summary),
        _methods(run.config, summary, list(scores.model), subjects),
        _cautions(summary),
        wording.stamp(summary.data),
    )
