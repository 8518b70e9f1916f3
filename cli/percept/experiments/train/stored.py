"""A finished training run has methods of its own."""

from percept.networks.run import TrainingRun

StoredRun = TrainingRun
