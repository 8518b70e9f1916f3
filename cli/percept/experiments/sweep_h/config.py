"""The settings of `percept sweep-h`."""

from percept.networks.settings import HValues, SweepConfig


class Config(SweepConfig):
    h_sensor: HValues | None = None
    """Factors on the sensor's variance. Matches use those from 1 up. `null`: the reciprocals of `h_prior`."""
    reference_group: str | None = None
    """The group that others are matched from, such as the controls. `null`: the one with the lowest mean index."""
