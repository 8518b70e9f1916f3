"""Trained networks as format 1 stored them: on one scale from 0, with the paper's read-out, and with no hashes."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from percept.paradigms.magnitude.summary import DataSummary
from percept.report.content import Table, number
from percept.runner.stored import Run

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from percept.paradigms.magnitude.study import Study

Values = dict[str, Any]

OLD_METHODS = (
    "percept 0.1.0 made this run, and its numbers are shown as they were stored. Its tests and intervals give too "
    "many false alarms: run its config.yaml again for today's."
)


def scale_of(trials: pd.DataFrame) -> float:
    """The scale that a run of format 1 took if none was configured."""
    return min(float(trials[["stimulus", "response"]].to_numpy().max()), 1.5 * float(trials.stimulus.max()))


def network_arrays(arrays: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of a networks.npz of either format."""
    import numpy as np

    from percept_models.sctrnn.ranges import Placement

    if "origin" in arrays:
        return arrays
    placement = Placement.fixed(len(arrays["subject"]), float(arrays["scale"]), float(arrays["sensor_variance"]))
    added = {"configured_sensor_variance": arrays["sensor_variance"], "readout": np.array("paper")}
    return arrays | placement._asdict() | added


def training_summary(values: Values, model: Values) -> Values:
    """Adds the fields of a `TrainingSummary`."""
    low, high = values["data"]["stimulus_range"]
    only_range = {"conditions": [], "low": low, "high": high, "origin": 0.0, "scale": values["scale"]}
    data = values["data"] | asdict(DataSummary.from_format1(values["data"]))
    added = {"readout": "paper", "conditions": [], "ranges": [only_range], "beyond_scale": data["beyond_scale"]}
    return values | model | added | {"data": data}


def analysis_summary(values: Values, run: Run) -> Values:
    return values | {"training": training_summary(values["training"], values["training"]["model"])}


def sweep_settings(values: Values, run: Run) -> Values:
    """There is no bootstrap any more."""
    return {key: value for key, value in values.items() if key != "resamples"}


def stored_tests(run: Run) -> list[Table]:
    """The likelihood-ratio tests, as they stand in the run."""
    tests = run.table("tests").drop(columns=["first_mean", "second_mean"])
    rows = [
        [number(value, ".3g") if isinstance(value, float) else str(value) for value in row]
        for row in tests.itertuples(index=False)
    ]
    return [Table("Likelihood-ratio tests, as stored", list(tests), rows, in_terminal=False)] if rows else []


def checked_study(run: Run, cells: list[tuple[str, str]]) -> Study:
    """The run's trials, if they are still those that its networks, with these `cells`, were fitted to."""
    import numpy as np

    from percept.paradigms.magnitude.source import stored_study

    try:
        study, fitted = stored_study(run), run.table("regression_index").query("source == 'human'")
        agrees = (
            list(zip(study.cells.subject, study.cells.condition, strict=True)) == cells
            and len(study.trials) == run.summary["data"]["trials"]
            and np.allclose(study.cells.regression_index, fitted.regression_index, atol=1e-6)
        )
    except (LookupError, ValueError, AttributeError, NameError):
        agrees = False
    if not agrees:
        raise run.damaged("tables/trials.csv does not agree with networks.npz and tables/regression_index.csv")
    return study
