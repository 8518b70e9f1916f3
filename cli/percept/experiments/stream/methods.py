"""The methods of a `stream` run, in words."""

from collections.abc import Mapping
from typing import Any

from percept.experiments.stream.config import Config
from percept.experiments.stream.units import spacings, timings, w_label


def _model(config: Config) -> str:
    model, drift, units = config.model, config.fluctuation, config.units
    start = "its stationary distribution" if drift.w_start is None else f"{drift.w_start:g}"
    return (
        f"Tones A, B, A at feature values 0, df, 0 were heard with Gaussian noise (SD {model.noise:g}) and "
        f"remembered for {model.memory:g} time units. A window was segregated if the variational bound for two "
        f"Gaussian sources ({model.sweeps} sweeps; beta0 {model.beta0:g}, nu0 {model.nu0:g}, alpha0 "
        f"{model.alpha0:g}), plus ln 2, exceeded the evidence for one. A fluctuating W was 10^w, where w was "
        f"low-passed noise (mean {drift.mean:g}, SD {drift.sd:g}, time constant {drift.tau:g}) that started from "
        f"{start}. One time unit is {units.ms:g} ms, one unit of df is {units.semitones:g} semitones, and a tone "
        "takes 4/3 of the soa on average, counting the silence of ABA_. The idea is that of Kashino, Adachi & "
        "Hirose (2013); the equations, and W as the Wishart scale of the prior on precision, are a reconstruction."
    )


def _timing(config: Config, section: Any) -> str:
    (timing,) = timings(config.units, section.soa, section.soa_ms)
    return f"soa {timing.soa:g} ({timing.soa_ms:g} ms)"


def paragraphs(config: Config, summary: Mapping[str, Any]) -> list[str]:
    said = [_model(config)]
    if "map" in config.sections:
        said.append(
            f"Each point of the map is {config.map.trials:,} independent full windows, which take the three "
            "starting phases in turn, each with its own stationary w. The separations of one column share their "
            "noise. Crossings are the first upward ones, interpolated linearly."
        )
    if "buildup" in config.sections:
        said.append(
            f"Each buildup curve is {config.buildup.trials:,} trials of {config.buildup.tones:,} tones at "
            f"{_timing(config, config.buildup)}. The half-rise is where the triplets' means reach half the plateau."
        )
    if "switching" in config.sections:
        switching = config.switching
        (spacing,) = spacings(config.units, switching.df, switching.semitones)
        said.append(
            f"Switching was one sequence of {switching.tones:,} tones at {_timing(config, switching)} and df "
            f"{spacing.df:g} ({spacing.semitones:g} semitones), with W {w_label(switching.w)}. The percept flipped "
            "after `hold` contrary judgments in a row. The first and last phase were dropped, and distributions "
            "were fitted by maximum likelihood. Standard errors treat intervals as independent."
        )
    if "fit" in config.sections:
        fit = summary["fit"]
        said.append(
            "Those values are the unfitted model. "
            f"The fit simulated {fit['tones']:,} tones at {config.data.soa_ms:g} ms and interpolated P to the "
            f"listeners' times. Nelder-Mead varied {', '.join(fit['parameters'])} to minimise the RMSE from the "
            f"group means, in {fit['evaluations']} evaluations of the same {config.fit.trials:,} trials per "
            f"separation. Curves and errors come from {config.fit.score_trials:,} fresh trials. The baselines are "
            "a (1 - exp(-t / tau)) with a at most 1, without and with a delay, for each separation."
            + (f" All were refitted with each of {fit['folds']} groups of listeners held out." * bool(fit["folds"]))
        )
    return said
