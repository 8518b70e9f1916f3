from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "recover",
    "Simulate studies with a known truth, to see how well H or the observers are recovered.",
    source="run",
    builds_on=("train", "fit"),
    model_class="percept_models.observers:Observer",
)
