"""Runs any experiment: directories, progress, parallel work and checkpoints. It knows no model."""
