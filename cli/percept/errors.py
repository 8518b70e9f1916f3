"""The failures that percept explains itself. Each message names the cause and any remedy."""


class PerceptError(Exception):
    exit_status = 1


class InputError(PerceptError, ValueError):
    """A config, data file or option is wrong. Raised before any work starts."""

    exit_status = 2


class RunError(PerceptError, RuntimeError):
    """The input was valid, but the work could not be finished."""
