"""Runs of format 1, whose rivals were least-squares fits on other folds, with no lapses and no group selection."""

from dataclasses import asdict
from typing import Any

from percept.paradigms.magnitude.summary import DataSummary
from percept.report.content import counted
from percept.runner.stored import Run

METHODS = (
    "Each cell's trials were dealt at random into folds that span its stimuli. The rivals were the cell's mean "
    "response, its least-squares line, and such a line in logs. Each predicted a Student's t distribution, and no "
    "model allowed for lapses."
)


def summary(values: dict[str, Any], run: Run) -> dict[str, Any]:
    cautions = [
        "percept 0.1.0 made this run, and its scores are shown as they were stored. Today's `mean`, `line` and "
        "`log_observer` are other models, on other folds: run its config.yaml again for their scores."
    ]
    if trials := values["not_positive"]:
        cautions.append(
            f"The log observer was left out, as {counted(trials, 'trial')} had a magnitude of zero or less."
        )
    data = values["data"] | asdict(DataSummary.from_format1(values["data"]))
    return values | {"data": data, "lineup": None, "winner": None, "cautions": cautions}
