"""Parameters, maximum likelihood, the search for simulators, folds and group model selection. Names no model."""
