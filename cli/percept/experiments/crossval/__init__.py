from percept.experiments import Experiment

EXPERIMENT = Experiment(
    "crossval",
    "Score observer models and the S-CTRNN on held-out trials.",
    source="data",
    model_class="percept_models.observers:Observer",
)
