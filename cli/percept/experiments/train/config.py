"""The settings of `percept train`."""

from typing import Literal

from percept.config.schema import InputPath
from percept.networks.settings import NetworkConfig


class Config(NetworkConfig):
    readout: Literal["trained", "paper"] | None = None
    """Where a reproduction is read: at the last `trained` step, or as in the `paper`, whose indices come out 0.02 to
    0.04 too low. `null`: `trained` with the fast recipe, and otherwise `paper`."""
    pretrained: InputPath | None = None
    """A `networks.npz` to evaluate on the data, with no training. It sets `networks`, `recipe`, `scale` and `model`."""
