from percept.experiments import Experiment

EXPERIMENT = Experiment("train", "Fit S-CTRNNs to trials of magnitude reproduction.", source="data")
