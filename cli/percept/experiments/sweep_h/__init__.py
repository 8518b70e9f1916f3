from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "sweep-h",
    "Find the H that turns one condition's behaviour into another's.",
    source="run",
    builds_on="train",
)
