"""The settings of `percept crossval`."""

from pydantic import Field

from percept.config.schema import Count, Distinct
from percept.fitted.settings import ObserverConfig
from percept.networks.settings import NetworkConfig


class Config(ObserverConfig, NetworkConfig):
    models: Distinct[str] | None = None
    """Any of `sctrnn`, `mean`, the models of `fit`, and your own from `--model`. `null`: all that the data allow."""
    networks: Count = Field(2, le=1000, title="Networks per fold")
    """Networks to train for each fold. Their predictions are pooled."""
    folds: Count = Field(5, ge=2, le=50, title="Folds")
    """Each cell's responses are dealt in turn into this many parts, and each part is held out once."""
