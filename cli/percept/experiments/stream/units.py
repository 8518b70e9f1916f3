"""Timing and separation in both the model's units and those of sound."""

from typing import NamedTuple

from percept.experiments.stream import config as settings
from percept.experiments.stream.values import FLUCTUATING


class Timing(NamedTuple):
    soa: float
    soa_ms: float

    @property
    def seconds_per_tone(self) -> float:
        """ABA_ takes four slots for three tones. Only this conversion counts the silent one."""
        return self.soa_ms * 4 / 3 / 1000


class Spacing(NamedTuple):
    df: float
    semitones: float


def _in_both(own: float | list[float] | None, physical: float | list[float] | None, unit: float) -> list:
    given = physical if own is None else own
    values = given if isinstance(given, list) else [] if given is None else [given]
    # Twelve digits drop the dust of the conversion, so 0.3 semitones is df 0.2, with the same noise.
    if own is None:
        return [(float(f"{value / unit:.12g}"), value) for value in values]
    return [(value, float(f"{value * unit:.12g}")) for value in values]


def timings(units: settings.Units, soa: float | list[float] | None, ms: float | list[float] | None) -> list[Timing]:
    return [Timing(*pair) for pair in _in_both(soa, ms, units.ms)]


def spacings(
    units: settings.Units, df: float | list[float] | None, semitones: float | list[float] | None
) -> list[Spacing]:
    return [Spacing(*pair) for pair in _in_both(df, semitones, units.semitones)]


def buildup_spacings(config: settings.Config, w: float | str) -> list[Spacing]:
    usual = settings.FLUCTUATING_W_DF if w == FLUCTUATING else settings.FIXED_W_DF
    given = spacings(config.units, config.buildup.df, config.buildup.semitones)
    return given or spacings(config.units, list(usual), None)


def w_label(w: float | str) -> str:
    return w if isinstance(w, str) else f"{w:.12g}"
