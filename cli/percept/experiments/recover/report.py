"""The report on simulated studies."""

from functools import partial

from percept.experiments.recover.config import Config
from percept.experiments.recover.figures import draw_recovery
from percept.experiments.recover.of_fit import report as of_fit
from percept.experiments.recover.summary import BEYOND, RecoverySummary
from percept.networks import format1
from percept.paradigms.magnitude.summary import data_methods
from percept.report.content import Figure, Report, Table, number, span
from percept.runner.stored import Run

ONE_H = (
    "The simulated subjects all share one H. Real subjects differ more, so real intervals are wider and real power "
    "is lower."
)


def _power_table(summary: RecoverySummary, studies: int) -> Table:
    rows = [
        [
            f"{row.true_h:g}",
            f"{row.subjects:,}",
            f"{row.trials:,}",
            f"{number(row.median, '.3g')} ({span(row.estimates_low, row.estimates_high, '.3g', BEYOND)})",
            row.typical_interval,
            f"{row.coverage:.2f}",
            f"{row.power:.2f}",
        ]
        for row in summary.designs
    ]
    header = ["true H", "subjects", "trials", "estimate (middle 95%)", "typical interval", "coverage", "power"]
    note = (
        "Power is the share of studies whose 95% interval shows a difference from H = 1. It and the coverage have a "
        f"standard error of at most {0.5 / studies**0.5:.2g}."
    )
    return Table("Recovery of H_prior", header, rows, note)


def _methods(config: Config, summary: RecoverySummary, is_format1: bool) -> str:
    subjects = "subjects drawn with replacement from" if config.subjects or not config.paired else "the subjects of"
    trials = "trials drawn with replacement from their own" if config.trials else "their own trials"
    first, second = ("once", "once") if config.paired else ("one group", "another")
    test = "a paired t test" if config.paired else "Welch's t test"
    interval = "came from a bootstrap" if is_format1 else f"held every H that {test} did not reject"
    sentences = [
        f"For each true H and size we simulated {config.studies:,} studies (seed {config.seed}), with {subjects} the "
        f"{summary.reference} condition and {trials}, {first} at H_prior = 1 and {second} at the true H. "
        "A response was the networks' mean reproduction plus Gaussian noise with the cell's observed SD around its "
        "least-squares line. H was estimated without retraining, as the value at which the networks' mean rise in "
        f"regression index equals the simulated one, interpolated in log H down to {config.swept[-1]:g}. Its 95% "
        f"interval {interval}; an end beyond the sweep was left open. The typical interval is the median of each end."
    ]
    if summary.training.data.groups and not config.paired:
        sentences.append("Subjects were drawn from the group with the lowest mean index.")
    if max(config.true_h) > 1 and not is_format1:
        sentences.append("For a true H above 1, the reference was simulated at its reciprocal and the other side at 1.")
    return " ".join(sentences)


def describe(run: Run) -> Report:
    if "confusion" in run.tables:
        return of_fit.describe(run)
    summary, config = run.summary_as(RecoverySummary), run.config
    training, cautions = summary.training, [*summary.training.cautions(), ONE_H]
    if run.format == 1:
        cautions.append(format1.OLD_METHODS)
    caption = (
        "Left: the median and the middle 95% of the estimates, with perfect recovery dashed. Right: the share of "
        "studies that find a difference from H = 1, with its standard error. At most eight sizes are shown."
    )
    return Report(
        training.titled("Recovery of H in simulated studies"),
        [_power_table(summary, config.studies)],
        [Figure("recovery", caption, partial(draw_recovery, run.table("power"), config.swept[-1], config.studies))],
        [data_methods(training.data), training.methods(), _methods(config, summary, run.format == 1)],
        cautions,
        training.stamp,
    )
