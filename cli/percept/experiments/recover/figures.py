"""The figure of the simulated studies."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.style import COLOURS, colour, plain_log_ticks

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_recovery(power: pd.DataFrame, lowest_h: float, studies: int, figure: Figure) -> None:
    from matplotlib.ticker import LogLocator

    estimates, detection = figure.subplots(1, 2, sharex=True)
    sizes = list(power.sort_values("true_h").groupby(["subjects", "trials"]))[: len(COLOURS)]
    estimates.set(xscale="log", yscale="log", ylabel="Estimated H_prior")
    true_h = np.sort(power.true_h.unique())
    diagonal = true_h[[0, -1]] * [0.8, 1.25]
    estimates.plot(diagonal, diagonal, color="0.6", linewidth=0.8, linestyle="--")
    for index, ((subjects, trials), rows) in enumerate(sizes):
        position, ink = (
            rows.true_h * (diagonal[1] / diagonal[0]) ** (0.02 * (index - (len(sizes) - 1) / 2)),
            colour(index),
        )
        estimates.vlines(
            position, rows.estimates_low.fillna(lowest_h), rows.estimates_high.fillna(1 / lowest_h), color=ink
        )
        estimates.plot(position, rows["median"], "o", color=ink, markersize=4)
        label = f"{subjects:,} subjects, {trials:,} trials"
        error = np.sqrt(rows.power * (1 - rows.power) / studies)
        detection.errorbar(position, rows.power, error, fmt="o-", color=ink, markersize=4, label=label)
    detection.set(ylabel="Power", ylim=(0, 1.04))
    if np.ptp(np.log10(estimates.get_ylim())) < 3:
        estimates.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain_log_ticks(estimates.yaxis)
    for axes in (estimates, detection):
        plain_log_ticks(axes.xaxis)
        axes.set(xlabel="True H_prior", xticks=true_h[:: -(-len(true_h) // 6)])
    figure.legend(loc="outside upper center", ncols=min(len(sizes), 3))
