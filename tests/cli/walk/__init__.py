"""A random walk: the smallest experiment that exercises the runner."""

from percept.experiments import Experiment

EXPERIMENT = Experiment("walk", "Take random steps.", source="data", model_class="percept.experiments.walk.gait:Gait")
