"""The figure of held-out scores."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.experiments.crossval.wording import MEASURE_NAMES, MEASURES, NAMES, NETWORKS
from percept.report.style import COLOURS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_differences(by_subject: pd.DataFrame, differences: pd.DataFrame, figure: Figure) -> None:
    for axes, (measure, better_when) in zip(figure.subplots(1, 2, sharey=True), MEASURES.items(), strict=True):
        table = by_subject.pivot(index="subject", columns="model", values=measure)
        rows = differences[differences.measure == measure]
        position = np.arange(len(rows))
        paired = table[[NETWORKS]].to_numpy() - table[rows.model].to_numpy()
        jitter = np.random.default_rng(0).uniform(0.12, 0.32, paired.shape)
        axes.axvline(0, color="0.6", linewidth=0.8, linestyle="--")
        axes.plot(paired.ravel(), (position + jitter).ravel(), "o", color="0.4", ms=2.5, mew=0, alpha=0.6)
        axes.hlines(position, rows.low, rows.high, color=COLOURS[0], linewidth=2)
        axes.plot(rows.difference, position, "|", color=COLOURS[0], markersize=10, mew=1.6)
        axes.set_yticks(position, [NAMES[model] for model in rows.model])
        side = "right" if better_when > 0 else "left"
        axes.set(xlabel=f"S-CTRNN's {MEASURE_NAMES[measure]} minus the model's", ylim=(len(rows) - 0.4, -0.4))
        axes.set_title(f"The S-CTRNN is better to the {side}")
