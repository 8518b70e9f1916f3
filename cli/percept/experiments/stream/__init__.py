from percept.experiments import Experiment

EXPERIMENT = Experiment("stream", "Simulate ABA streaming, or fit its buildup to listeners.", source="data")
