"""The runner's limits, set well above real use. Each experiment's config holds its own."""

CONFIG_BYTES = 256 * 1024
CONFIG_DEPTH = 12
CONFIG_VALUES = 20_000
"""Counted after aliases are expanded."""
GRID_POINTS = 5_000
TASKS = 1_000_000
JOBS = 4_096
MODEL_FILE_BYTES = 2**20
