from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "reproduce", "Test every claim of the three papers, in one report.", source="data", options=("run", "quick")
)
