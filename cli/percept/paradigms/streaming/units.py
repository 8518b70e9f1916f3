"""Timing and separation in both the model's units and those of sound."""

from typing import NamedTuple

FLUCTUATING = "fluctuating"
Given = float | list[float] | None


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


class Measure(NamedTuple):
    """A quantity in one of its two units."""

    column: str
    """The column that holds it, in the tables that have it in both."""
    unit: str

    def said(self, value: float, spec: str = "g") -> str:
        return f"{value:{spec}} {self.unit}"


class Answer(NamedTuple):
    """The units in which to answer: those in which the stimulus was given."""

    in_ms: bool
    in_semitones: bool

    @property
    def soa(self) -> Measure:
        return Measure("soa_ms", "ms") if self.in_ms else Measure("soa", "time units")

    @property
    def separation(self) -> Measure:
        return Measure("semitones", "semitones") if self.in_semitones else Measure("df", "units of df")

    @property
    def time(self) -> Measure:
        return Measure("seconds", "s") if self.in_ms else Measure("tone", "tones")


def _in_both(own: Given, physical: Given, unit: float) -> list[tuple[float, float]]:
    given = physical if own is None else own
    values = given if isinstance(given, list) else [] if given is None else [given]
    # Twelve digits drop the dust of the conversion, so 0.3 semitones is df 0.2, with the same noise.
    if own is None:
        return [(float(f"{value / unit:.12g}"), value) for value in values]
    return [(value, float(f"{value * unit:.12g}")) for value in values]


def timings(ms_per_unit: float, soa: Given, soa_ms: Given) -> list[Timing]:
    return [Timing(*pair) for pair in _in_both(soa, soa_ms, ms_per_unit)]


def spacings(semitones_per_unit: float, df: Given, semitones: Given) -> list[Spacing]:
    return [Spacing(*pair) for pair in _in_both(df, semitones, semitones_per_unit)]


def w_label(w: float | str) -> str:
    return w if isinstance(w, str) else f"{w:.12g}"
