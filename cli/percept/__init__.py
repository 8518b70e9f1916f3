"""percept."""
