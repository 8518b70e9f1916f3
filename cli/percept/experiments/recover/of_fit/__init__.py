"""Recovery of a `fit` run: of its parameters, and of which model made the data."""
