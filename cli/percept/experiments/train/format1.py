"""Training runs of format 1 keep their read-out. `tasks.plan` gives a repeat its scale."""

from percept.networks.format1 import Values, training_summary
from percept.runner.stored import Run


def settings(values: Values, run: Run) -> Values:
    return values | {"readout": "paper"}


def summary(values: Values, run: Run) -> Values:
    return training_summary(values, run.settings["model"])
