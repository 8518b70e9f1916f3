"""Observer models on a study, and their stored fits: what `fit`, `crossval` and `recover` share."""
