from percept.experiments import Experiment

EXPERIMENT = Experiment("localize", "Learn to localise a target, from sensory selection to integration.")
