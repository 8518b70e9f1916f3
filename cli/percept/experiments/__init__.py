"""The experiments. Each folder here is one, and is found by being here."""

from percept.catalogue import Experiment

__all__ = ["Experiment"]
