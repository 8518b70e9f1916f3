"""Magnitude reproduction: trials of a stimulus and a response."""
