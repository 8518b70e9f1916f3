from percept.experiments import Experiment

EXPERIMENT = Experiment("stream", "Simulate ABA streaming, or fit models of it to listeners.", source="data")
