"""The smallest experiment that is made of others."""

from percept.experiments import Experiment

EXPERIMENT = Experiment("tour", "Walk twice, and measure the first walk.")
