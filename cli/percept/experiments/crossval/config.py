"""The settings of `percept crossval`."""

from pydantic import Field

from percept.config.schema import Count
from percept.networks.settings import NetworkConfig


class Config(NetworkConfig):
    networks: Count = Field(2, le=1000)
    """Networks to train for each fold. Their predictions are pooled."""
    folds: Count = Field(5, ge=2, le=50)
    """Each cell's trials are split into this many parts, and each part is held out once."""
