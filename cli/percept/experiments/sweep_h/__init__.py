from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "sweep-h",
    "Find the strength of prior, H, that matches a difference in central tendency.",
    source="run",
    builds_on="train",
)
