"""The figure of the S-CTRNN against each rival."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from percept.experiments.crossval.summary import MEASURES, NETWORKS
from percept.fitted.drawing import draw_paired
from percept.paradigms.magnitude.summary import DataSummary

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_differences(
    by_subject: pd.DataFrame, differences: pd.DataFrame, data: DataSummary, colours: Mapping[str, str], figure: Figure
) -> None:
    labels = {"log_likelihood": "Log-likelihood (nats per trial)", "rmse": data.with_unit("RMSE")}
    for axes, (measure, better_when) in zip(figure.subplots(1, 2, sharey=True), MEASURES.items(), strict=True):
        people = by_subject.pivot(index="subject", columns="model", values=measure)
        rows = differences[differences.measure == measure]
        draw_paired(
            axes, people[rows.model].rsub(people[NETWORKS], axis=0), rows[["difference", "low", "high"]], colours
        )
        side = "right" if better_when > 0 else "left"
        axes.set(xlabel=f"{labels[measure]},\nS-CTRNN minus model", title=f"The S-CTRNN is better to the {side}")
