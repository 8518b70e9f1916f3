"""The colours of models, and the figure that ranks them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from percept.report.style import COLOURS, short

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BUILT_IN = ("line", "two_state", "bls_gauss", "kalman", "bls", "log_observer", "irm", "mean")
_OTHERS = ("#6A3D9A", "#B2182B", "#00868B", "#8DB600", "#FF69B4")


def model_colours(names: Sequence[str]) -> dict[str, str]:
    """A built-in model has the same colour in every report."""
    fixed, others = dict(zip(_BUILT_IN, COLOURS, strict=True)) | {"sctrnn": "#000000"}, cycle(_OTHERS)
    return {name: fixed.get(name) or next(others) for name in names}


def draw_paired(axes: Axes, differences: pd.DataFrame, means: pd.DataFrame, colours: Mapping[str, str]) -> None:
    """`differences` is subjects by models. `means` has the mean, low and high of each, in that order."""
    axes.axvline(0, color="0.6", linewidth=0.8, linestyle="--")
    for place, (model, (mean, low, high)) in enumerate(zip(differences, means.to_numpy(), strict=True)):
        if len(differences) > 1 and differences[model].any():
            height = place + np.random.default_rng(0).uniform(0.14, 0.36, len(differences))
            axes.plot(differences[model], height, "o", color=colours[model], markersize=2.5, alpha=0.5, mew=0)
        axes.hlines(place, low, high, color=colours[model], linewidth=1.8)
        axes.plot(mean, place, "D", color=colours[model], markersize=4)
    axes.set_yticks(range(len(differences.columns)), [short(model) for model in differences])
    axes.set_ylim(len(differences.columns) - 0.4, -0.5)
    axes.locator_params("x", nbins=6)


def draw_ranking(
    per_trial: pd.DataFrame, ranking: pd.DataFrame, colours: Mapping[str, str], score: str, figure: Figure
) -> None:
    """`per_trial` is subjects by models."""
    ranked = ranking.sort_values("minus_best", ascending=False, kind="stable")
    leader = ranked.model.iloc[0]
    if len(per_trial) > 1:
        gaps, chances = figure.subplots(1, 2, sharey=True, width_ratios=[2.4, 1])
        chances.barh(range(len(ranked)), ranked.pxp, 0.55, color=[colours[model] for model in ranked.model])
        chances.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel="Protected exceedance\nprobability")
    else:
        gaps = figure.subplots()
    differences = per_trial[ranked.model].sub(per_trial[leader], axis=0)
    draw_paired(gaps, differences, ranked[["minus_best", "low", "high"]], colours)
    gaps.set_xlabel(f"{score} minus that of {short(leader)} (nats per trial)")


def dots_caption(subjects: int) -> str:
    if subjects == 1:
        return "Diamonds are the one subject's scores."
    return "Dots are subjects, and diamonds are means with 95% intervals."


def ranking_inches(models: int) -> tuple[float, float]:
    return 7.0, 1.1 + 0.3 * models
