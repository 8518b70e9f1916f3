"""What every report says about the training run behind it, from that run's summary."""

from pathlib import PurePath
from typing import Any

import pandas as pd

from percept.report.content import counted, number

CITATION = "Tsfasman et al. (2022, doi:10.1371/journal.pone.0273643)"
SYNTHETIC = "The data is synthetic: these numbers say nothing about people. Give your own with --data."

MOST_PAIRS = 45
MOST_CONDITIONS_FOR_CONTRASTS = 4
OUTCOME_HEADER = ("effect (95% interval)", "dz", "χ²(1)", "p")
REPLICATES = (
    "Networks are replicates of the fit, not of the people: a test across them says nothing about new subjects."
)
MIXED_MODELS = (
    "Tests are likelihood-ratio tests between linear mixed models with and without one fixed effect, both fitted by "
    "maximum likelihood; p-values are not corrected for their number. An effect is a mean paired difference with its "
    "t interval, and dz is that mean over the differences' SD."
)


def stamp(summary: dict[str, Any]) -> str:
    return "synthetic data" if summary["synthetic"] else ""


def fit_cautions(training: dict[str, Any]) -> list[str]:
    cautions = []
    if training["synthetic"]:
        cautions.append(SYNTHETIC)
    if diverged := training["diverged"]:
        cautions.append(f"Diverged, and left out of every result: network {', '.join(map(str, diverged))}.")
    if training["poor_fit"]:
        cautions.append(
            f"The fit is poor (r = {number(training['r'])}, RMSE = {number(training['rmse'])}), so any H matched "
            "with these networks is unreliable. Check the data with `percept inspect`, or train for more steps."
        )
    return cautions


def pair_cautions(conditions: int) -> list[str]:
    pairs = conditions * (conditions - 1) // 2
    return [f"Only the first {MOST_PAIRS} of the {pairs:,} pairs of conditions were tested."] * (pairs > MOST_PAIRS)


def effect(row: Any) -> str:
    """Of a row of a `tests` table."""
    return number(row.effect) + ("" if pd.isna(row.low) else f" ({row.low:.3f} to {row.high:.3f})")


def outcome_cells(row: Any) -> list[str]:
    """A row of a `tests` table, under `OUTCOME_HEADER`."""
    if pd.isna(row.chi_square):
        return [effect(row), "", "", row.status]
    singular = " (singular fit)" * (row.status == "singular fit")
    return [effect(row), number(row.dz, ".2f"), f"{row.chi_square:.2f}", f"{row.p:.2g}{singular}"]


def networks_sentence(training: dict[str, Any]) -> str:
    recipe = training["recipe"]
    origin = "published by the authors" if recipe == "published" else f"trained with the {recipe} recipe"
    return (
        f"We used {counted(training['networks'], 'S-CTRNN')} after {CITATION}, {origin} on "
        f"{counted(training['data']['trials'], 'trial')} from {data_name(training)}."
    )


def data_name(training: dict[str, Any]) -> str:
    """Without its folders: a report is passed around."""
    return PurePath(training["data"]["source"]).name


def comparability(training: dict[str, Any]) -> str:
    low, high = (stimulus / training["scale"] for stimulus in training["data"]["stimulus_range"])
    return (
        f"H is comparable only at the same sensor variance ({training['model']['sensor_variance']:g}) and the same "
        f"stimulus range relative to the scale ({low:.2f} to {high:.2f} of {training['scale']:.4g})."
    )
