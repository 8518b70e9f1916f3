# Train S-CTRNNs.
