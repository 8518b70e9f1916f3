from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "dynamics", "Compare the hidden states of a training run between conditions.", source="run", builds_on="train"
)
