"""Trained S-CTRNNs as a stored thing: what train makes, and the analyses build on."""
