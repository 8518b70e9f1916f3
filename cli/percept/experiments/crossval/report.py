"""The report of a cross-validation."""

from functools import partial
from typing import Any

from percept.data.wording import drop_cautions
from percept.experiments.crossval.figures import draw_differences
from percept.experiments.crossval.wording import MEASURE_NAMES, NAMES, difference
from percept.experiments.train import wording
from percept.experiments.train.report import data_sentences, network_shape, training_sentence
from percept.report.content import Figure, Report, Table, counted
from percept.runner.stored import Run


def _tables(summary: dict[str, Any]) -> list[Table]:
    scores = [
        [NAMES[model], f"{values['log_likelihood']:.3f}", f"{values['rmse']:.4g}"]
        for model, values in summary["scores"].items()
    ]
    differences = [
        [
            MEASURE_NAMES[row["measure"]],
            NAMES[row["model"]],
            difference(row),
            f"{row['subjects_favouring_sctrnn']} of {summary['data']['subjects']}",
            NAMES.get(row["winner"], "unclear"),
        ]
        for row in summary["differences"]
    ]
    header = ["measure", "model", "difference (95% interval)", "subjects for the S-CTRNN", "better"]
    return [
        Table("Held-out scores, mean over subjects", ["model", "log-likelihood per trial", "RMSE"], scores),
        Table("The S-CTRNN's score minus each model's", header, differences),
    ]


def _cautions(summary: dict[str, Any]) -> list[str]:
    cautions = [wording.SYNTHETIC] * summary["synthetic"] + drop_cautions(summary["data"]["dropped"])
    if summary["diverged"]:
        cautions.append(f"Left out {counted(summary['diverged'], 'network')} that diverged.")
    if summary["not_positive"]:
        cautions.append(
            f"The log observer is left out: it cannot score a magnitude of zero or less, as in "
            f"{counted(summary['not_positive'], 'trial')}. To include it, drop such trials with `data.keep`."
        )
    return cautions


def _methods(config: Any, summary: dict[str, Any]) -> list[str]:
    observer = (
        " The Bayesian observer combined a Gaussian prior with Gaussian noise on log magnitudes, which makes it such a "
        "line in logs, with a free weight; it predicted its mean response."
    )
    return [
        f"{data_sentences(config, summary)} Each cell's trials were dealt into {config.folds} folds that span its "
        f"stimuli (seed {config.seed}). Every model, and the networks' scale unless it was configured, was fitted "
        "without one fold and scored on that fold.",
        f"For each fold we trained {counted(config.networks, 'S-CTRNN')} after {wording.CITATION}. "
        f"{network_shape(config)} {training_sentence(config)} Their predictions of the ramp's end were pooled into one "
        "Gaussian. A cell's mean and its least-squares line predicted a Student's t distribution, which allows for the "
        f"uncertainty of their fit.{observer * (not summary['not_positive'])} Log-likelihoods are natural logs of the "
        "density in the data's units. Scores were computed per subject and then averaged; differences are paired, with "
        "95% t intervals over subjects. They describe new trials of the same subjects.",
    ]


def describe(run: Run) -> Report:
    caption = "Paired differences in held-out scores. Dots are subjects; bars show the mean and its 95% interval."
    draw = partial(draw_differences, run.table("subjects"), run.table("differences"))
    return Report(
        "Prediction of held-out trials" + ", on synthetic data" * run.summary["synthetic"],
        _tables(run.summary),
        [Figure("differences", caption, draw, (7.0, 2.6))],
        _methods(run.config, run.summary),
        _cautions(run.summary),
        wording.stamp(run.summary),
    )
