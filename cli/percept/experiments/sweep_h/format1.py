"""Sweeps of format 1 had one reference, which was always the side that was swept."""

from percept.networks.format1 import Values, analysis_summary, sweep_settings
from percept.runner.stored import Run

settings = sweep_settings


def summary(values: Values, run: Run) -> Values:
    sides = {"reference": values["reference"], "swept": values["reference"]}
    return analysis_summary(values, run) | {"matches": [row | sides for row in values["matches"]]}
