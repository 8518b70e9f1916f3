"""What every report says about the training run behind it, from that run's summary."""

from pathlib import PurePath
from typing import Any

from percept.report.content import counted, number

CITATION = "Tsfasman et al. (2022, doi:10.1371/journal.pone.0273643)"


def stamp(summary: dict[str, Any]) -> str:
    return "synthetic data" if summary["synthetic"] else ""


def fit_cautions(training: dict[str, Any]) -> list[str]:
    cautions = []
    if training["synthetic"]:
        cautions.append("The data is synthetic: these numbers say nothing about people. Give your own with --data.")
    if diverged := training["diverged"]:
        cautions.append(f"Diverged, and left out of every result: network {', '.join(map(str, diverged))}.")
    if training["poor_fit"]:
        cautions.append(
            f"The fit is poor (r = {number(training['r'])}, RMSE = {number(training['rmse'])}), so any H matched "
            "with these networks is unreliable. Check the data with `percept inspect`, or train for more steps."
        )
    return cautions


def drop_cautions(dropped: dict[str, int]) -> list[str]:
    return [f"Dropped {counted(count, 'row')}: {reason}." for reason, count in dropped.items()]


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
