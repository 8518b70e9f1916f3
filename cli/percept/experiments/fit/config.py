"""The settings of `percept fit`."""

from percept.fitted.settings import ObserverConfig


class Config(ObserverConfig):
    pass
