"""The report on simulated studies."""

from functools import partial
from typing import Any

import pandas as pd

from percept.experiments.recover.figures import draw_recovery
from percept.experiments.recover.wording import span
from percept.experiments.train import wording
from percept.report.content import Figure, Report, Table, number
from percept.runner.stored import Run

ONE_H = (
    "The simulated subjects all share one H. Real subjects differ more, so real intervals are wider and real power "
    "is lower."
)


def _power_table(power: pd.DataFrame, studies: int) -> Table:
    rows = [
        [
            f"{row.true_h:g}",
            f"{row.subjects:,}",
            f"{row.trials:,}",
            f"{number(row.median, '.3g')} ({span(row.estimates_low, row.estimates_high)})",
            span(row.median_low, row.median_high),
            f"{row.coverage:.2f}",
            f"{row.power:.2f}",
        ]
        for row in power.itertuples()
    ]
    header = ["true H", "subjects", "trials", "estimate (middle 95%)", "typical interval", "coverage", "power"]
    note = (
        "Power is the share of studies whose 95% interval shows a difference from H = 1. It and the coverage have a "
        f"standard error of at most {0.5 / studies**0.5:.2g}."
    )
    return Table("Recovery of H_prior", header, rows, note)


def _methods(config: Any, summary: dict[str, Any]) -> str:
    subjects = "subjects drawn with replacement from" if config.subjects or not config.paired else "the subjects of"
    trials = "trials drawn with replacement from their own" if config.trials else "their own trials"
    who = "once" if config.paired else "one group"
    return (
        f"{wording.networks_sentence(summary['training'])} For each true H and size we simulated {config.studies:,} "
        f"studies (seed {config.seed}), with {subjects} the {summary['reference']} condition and {trials}, {who} at "
        f"H_prior = 1 and {'once' if config.paired else 'another'} at the true H. "
        "A response was the networks' mean reproduction plus Gaussian noise with "
        "the cell's observed SD around its least-squares line. H was estimated without retraining, as the value at "
        "which the networks' mean rise in regression index equals the simulated one, interpolated in log H over "
        f"{len(config.swept)} values from {config.swept[0]:g} to {config.swept[-1]:g}. Its 95% interval came from "
        f"{config.resamples:,} bootstrap resamples of subjects, with the reference fixed; an end beyond that range was "
        f"left open. The typical interval is the median of each end. {wording.comparability(summary['training'])}"
    )


def describe(run: Run) -> Report:
    summary, config, power = run.summary, run.config, run.table("power")
    caption = (
        "Left: the median and the middle 95% of the estimates, with perfect recovery dashed. Right: the share of "
        "studies that find a difference from H = 1. At most eight sizes are shown, set slightly apart."
    )
    return Report(
        "Recovery of H in simulated studies" + ", from synthetic data" * summary["synthetic"],
        [_power_table(power, config.studies)],
        [Figure("recovery", caption, partial(draw_recovery, power, config.swept))],
        [_methods(config, summary)],
        [*wording.fit_cautions(summary["training"]), ONE_H, wording.comparability(summary["training"])],
        wording.stamp(summary),
    )
