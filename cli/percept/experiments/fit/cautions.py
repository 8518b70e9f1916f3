"""What a reader must know before believing a fit."""

from itertools import combinations

import pandas as pd

from percept.experiments.fit.finding import pooled_history
from percept.fitted import wording
from percept.fitted.lineup import Lineup
from percept.fitted.ranking import TIE
from percept.fitted.stored import FitRun
from percept.report.content import listed

OFTEN_ON_A_BOUND = 0.2
MOSTLY = 0.9
CONTROL_LEVEL = 0.01
LONG_CELL = 400


def _twins(fits: pd.DataFrame) -> list[str]:
    aic = fits.pivot(index=["subject", "condition"], columns="model", values="aic").dropna()
    return [
        f"The models {one} and {other} fit (nearly) every cell equally well, so they are probably one model with "
        "different parameters. The free gain or bias can do that: `fixed` holds it at a value."
        for one, other in combinations(fits.model.unique(), 2)
        if len(aic) > 1 and ((aic[one] - aic[other]).abs() < 2 * TIE).mean() >= MOSTLY
    ]


def _bounds(free: pd.DataFrame, lineup: Lineup) -> list[str]:
    cautions, noise = [], free[free.parameter == "noise"]
    floor = lineup.entries[0].parameters["noise"].low
    on_the_floor = (noise.at_bound & (noise.value < 2 * floor)).groupby(noise.model).mean()
    if lineup.signed_range is None and on_the_floor.min() > OFTEN_ON_A_BOUND:
        cautions.append(
            f"In many cells the responses vary by less than {floor:.0%} of the mean stimulus, which is the least noise "
            "that the models allow. Their intervals are then too wide, and their ranking is unreliable. If zero is "
            "arbitrary on your scale, move it among the stimuli with a negative `data.offset`."
        )
    shares = free[free.parameter != "power"].groupby(["model", "parameter"], sort=False).at_bound.mean()
    often = [f"{model} {name} ({share:.0%})" for (model, name), share in shares.items() if share > OFTEN_ON_A_BOUND]
    if often:
        cautions.append(f"Often on a bound, and so better read from medians (share of cells): {listed(often)}.")
    return cautions


def cautions_of(run: FitRun) -> list[str]:
    summary, free = run.fit_summary, run.table("parameters").query("not fixed").dropna(subset="value")
    cautions = [*wording.data_cautions(summary.data), *summary.cautions]
    cautions += wording.lineup_cautions(summary.lineup, summary.winner)
    cautions += _twins(run.table("fits")) + _bounds(free, summary.lineup)
    if free.parameter.eq("power").any() and run.table("fits").trials.min() < LONG_CELL:
        cautions.append(
            "The 95% intervals of `power` are too wide in short cells: at 100 trials they cover the truth 98-99% of "
            "the time. The other built-in parameters' intervals cover as they should."
        )
    if "history_means" in run.tables and pooled_history(run.table("history_means")).p[-1] < CONTROL_LEVEL:
        cautions.append(
            "The next stimulus, which nobody had seen, predicts the response. Check `data.order` before you trust the "
            "history weights or the sequential models. Stimuli that adapt to the responses would do this too."
        )
    return cautions
