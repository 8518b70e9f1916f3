from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "fit",
    "Fit observer models to each person, and compare conditions and groups.",
    source="data",
    model_class="percept_models.observers:Observer",
)
