"""The experiments. Each folder here is one, and is found by being here."""

from percept.catalogue import Experiment, experiments

__all__ = ["Experiment", "experiments"]
