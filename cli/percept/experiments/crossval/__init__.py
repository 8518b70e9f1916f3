from percept.experiments import Experiment

EXPERIMENT = Experiment("crossval", "Score S-CTRNNs on held-out trials, against simpler models.", source="data")
