"""The smallest experiment that builds on another's run."""

from percept.experiments import Experiment

EXPERIMENT = Experiment("retrace", "Measure a walk.", source="run", builds_on="walk")
