"""Runs of format 1, as this release reads them. They had no delay of the key press, and flagged no estimate."""

from __future__ import annotations

from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

    from percept.runner.stored import Run


def summary(values: dict[str, Any], run: Run) -> dict[str, Any]:
    if not (fit := values.get("fit")):
        return values
    data = {
        "name": PureWindowsPath(run.settings["data"]["path"]).name,  # It splits at either kind of slash.
        "form": "curves",
        "listeners": fit["listeners"],
        "semitones": run.table("fit").semitones.unique().tolist(),
        "dropped": fit["dropped"],
    }
    return values | {"data": data}


def table(name: str, frame: pd.DataFrame, run: Run) -> pd.DataFrame:
    return frame.assign(low=float("nan"), high=float("nan"), flag=None) if name == "fit_parameters" else frame
