"""The settings that cannot affect a run."""

from collections.abc import Iterator

from percept.config.resolved import flatten, plain
from percept.experiments.stream.config import Config
from percept.experiments.stream.fit_config import usual_sizes

Idle = Iterator[tuple[tuple[str, ...], str]]
"""Settings or whole sections, and why they do nothing."""


def _idle_in_fit(config: Config) -> Idle:
    fit, form = config.fit, config.data.form
    if form in ("curves", "samples"):
        yield ("data.percepts",), "the data hold numbers, not labels of percepts"
    else:
        yield ("data.columns.seconds", "data.columns.p"), "the data are phases or key holds"
    if form == "curves":
        for_reports = ("fit.models", "fit.own_first_phase", "fit.mixture", "fit.competition")
        yield for_reports, "it is for reports, and the data are buildup curves"
        return
    mixture_search = ("fit.trials", "fit.evaluations")
    competition_search = ("fit.competition.trials", "fit.competition.evaluations", "fit.competition.rounds")
    if "mixture" not in fit.models:
        yield ("fit.mixture", "fit.free", *mixture_search), "`fit.models` leaves out the mixture listener"
    elif fit.free == []:
        yield mixture_search, "`fit.free` is empty, so the mixture listener is not fitted"
    if "competition" not in fit.models:
        yield ("fit.competition",), "`fit.models` leaves out the competition model"
    elif not fit.competition.fitted:
        yield competition_search, "`fit.competition.fitted` is false"
    if not {"mixture", "competition"} & set(fit.models):
        yield ("fit.score_trials",), "`fit.models` names no simulated model"
    if not {"lognormal", "gamma"} & set(fit.models):
        yield ("fit.own_first_phase",), "`fit.models` names no renewal model"


def _idle_in_listener(config: Config) -> Idle:
    if config.fitted == "curves":
        return
    if config.sections == ["fit"]:
        yield ("fluctuation", "units.semitones"), "a fit to reports takes the mixture's values from `fit.mixture`"
        if "mixture" not in config.fit.models:
            yield ("model", "units.ms"), "`fit.models` leaves out the mixture listener"
    elif not config.drifting:
        yield ("fluctuation",), "no W in this run is `fluctuating`"
    elif config.drifting == ["map"]:
        yield ("fluctuation.tau", "fluctuation.w_start"), "the map draws each window's W afresh"


def _idle(config: Config) -> Idle:
    for section in ("map", "buildup", "switching", "fit"):
        if section not in config.sections:
            yield (section, "data") if section == "fit" else (section,), f"`include` leaves out `{section}`"
    if not config.map.scan_w:
        yield ("map.scan_soa",), "`map.scan_w` is empty"
    if config.fitted:
        yield from _idle_in_fit(config)
    yield from _idle_in_listener(config)


def unused_settings(config: Config) -> dict[str, str]:
    """Each such key, with the reason."""
    values = flatten(plain(config))
    # No choice lies in spelling out what `null` stands for, nor in the empty `soa` that giving `soa_ms` leaves.
    usual = {f"fit.{key}": value for key, value in usual_sizes(config.data.trial_s)._asdict().items()}
    emptied = {key: None for key in values if key.endswith((".soa", ".df"))}
    keys = [key for key, value in values.items() if (key, value) not in (usual | emptied).items()]
    idle = [(section, reason) for sections, reason in _idle(config) for section in sections]
    return {key: reason for section, reason in reversed(idle) for key in keys if f"{key}.".startswith(f"{section}.")}
