from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "recover", "Simulate studies with a known H, to see how well it can be estimated.", source="run", builds_on="train"
)
