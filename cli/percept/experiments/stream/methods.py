"""The methods of a `stream` run, in words. Each sentence appears only if the run did what it says."""

from collections.abc import Iterator

from percept.data.wording import in_words
from percept.experiments.stream.config import Buildup, Config, Switching
from percept.experiments.stream.summary import CurveFit, Summary
from percept.paradigms.streaming.summary import EARLY_S, Comparison, data_methods
from percept.paradigms.streaming.units import FLUCTUATING, spacings, timings, w_label
from percept.report.content import counted
from percept.report.tests import comparison_methods
from percept.runner.stored import Run


def _listener(config: Config, semitones: float) -> str:
    model = config.model
    return (
        "The mixture listener follows Kashino, Adachi & Hirose (2013, doi:10.1007/978-1-4614-1590-9_57); its "
        "equations, and W as the Wishart scale of the prior on a source's precision, are a reconstruction. "
        f"Tones A, B, A at feature values 0, df, 0 were heard with Gaussian noise (SD {model.noise:g}) and "
        f"remembered for {model.memory:g} time units. They were heard as two streams if the variational bound for two "
        f"Gaussian sources ({model.sweeps} sweeps; beta0 {model.beta0:g}, nu0 {model.nu0:g}, alpha0 "
        f"{model.alpha0:g}), plus ln 2, exceeded the evidence for one. One time unit is {config.units.ms:g} ms, one "
        f"unit of df is {semitones:g} semitones, and a tone takes 4/3 of the onset asynchrony (SOA) on average, "
        "counting the silence of ABA_."
    )


def _drift(mean: float, sd: float, tau: float, w_start: float | None) -> str:
    start = "its stationary distribution" if w_start is None else f"{w_start:g}"
    return f"10^w, where w was low-passed noise (mean {mean:g}, SD {sd:g}, time constant {tau:g}) starting from {start}"


def _timing(config: Config, section: Buildup | Switching) -> str:
    (timing,) = timings(config.units.ms, section.soa, section.soa_ms)
    return f"an SOA of {timing.soa:g} time units ({timing.soa_ms:g} ms)"


def _simulations(config: Config) -> Iterator[str]:
    drift = config.fluctuation
    if set(config.drifting) - {"map"}:
        yield f"A fluctuating W was {_drift(**drift.model_dump())}."
    if "map" in config.sections:
        drawn = f" For a fluctuating W, each window drew its own log10 W (mean {drift.mean:g}, SD {drift.sd:g})."
        yield (
            f"Each point of the map is {config.map.trials:,} independent full windows, which take the three starting "
            f"phases in turn.{drawn if FLUCTUATING in config.map.w else ''} The separations of one column share their "
            "noise. Crossings are the first upward ones, interpolated linearly, and their limits are binomial."
        )
    if "buildup" in config.sections:
        yield (
            f"Each buildup curve is {config.buildup.trials:,} trials of {config.buildup.tones:,} tones at "
            f"{_timing(config, config.buildup)}. The half-rise is where the triplets' means reach half the plateau."
        )
    if "switching" in config.sections:
        switching = config.switching
        (spacing,) = spacings(config.units.semitones, switching.df, switching.semitones)
        yield (
            f"Switching was one sequence of {switching.tones:,} tones at {_timing(config, switching)} and df "
            f"{spacing.df:g} ({spacing.semitones:g} semitones), with W {w_label(switching.w)}. The percept flipped "
            f"after {' or '.join(map(str, switching.hold))} contrary judgments in a row (the hold). The first and last "
            "phase were dropped. Standard errors treat intervals as independent."
        )


def _curve_fit(config: Config, fit: CurveFit, longest_latency_s: float) -> Iterator[str]:
    sizes = config.sizes
    yield f"Before the fit, W was {_drift(**config.fluctuation.model_dump())}."
    yield (
        f"We simulated {fit.tones:,} tones at an SOA of {config.data.soa_ms:g} ms and interpolated the chance of two "
        f"streams to the listeners' times. A Nelder-Mead search varied {in_words(list(fit.parameters))} to minimise "
        f"the root mean square error (RMSE) from the group means, in {fit.evaluations} evaluations of the same "
        f"{sizes.trials:,} trials per separation. Curves and errors come from {sizes.score_trials:,} fresh trials. The "
        "baselines are a (1 - exp(-t / tau)) with a at most 1, without and with a delay, for each separation."
    )
    if fit.folds:
        yield (
            f"All were refitted with each of {fit.folds} groups of listeners held out, which gave the held-out errors "
            "and the jackknife standard errors."
        )
    if longest_latency_s:
        yield f"The fit was repeated for the ends of a range of key delays, 0 and {longest_latency_s:g} s."


def _rivals(config: Config) -> Iterator[str]:
    fit, sizes = config.fit, config.sizes
    if families := [name for model, name in (("lognormal", "log-normal"), ("gamma", "gamma")) if model in fit.models]:
        classes = "separation and percept" + (", and for first and later phases" if fit.own_first_phase else "")
        yield (
            "In alternating renewal (after Steele, Tranchina & Rinzel, 2015, doi:10.3389/fncom.2014.00166), "
            f"{' or '.join(families)} durations were fitted by maximum likelihood, with censoring, for each {classes}. "
            "A class with fewer than 5 complete phases borrowed all phases of its percept, and failing that, of both. "
            "The chance of opening with two streams was counted at each separation, with half a trial added each way."
        )
    if "mixture" in fit.models:
        start = fit.mixture
        yield (
            f"The mixture listener's W was {_drift(start.mean, start.sd, start.tau, start.w_start)}, and its percept "
            + ("followed every judgment." if start.hold == 1 else f"flipped after {start.hold} contrary judgments.")
        )
        if sizes.free:
            yield (
                f"From there, a Nelder-Mead search varied {in_words(sizes.free)} for the best score, in at most "
                f"{sizes.evaluations} evaluations of the same {sizes.trials:,} trials per separation."
            )
    if "competition" in fit.models:
        own = fit.competition
        model = "The competition model (Rankin, Sussman & Rinzel, 2015, doi:10.1371/journal.pcbi.1004555)"
        if own.fitted:
            yield (
                f"{model} started from the authors' {own.published} parameters, and a Nelder-Mead search varied g, "
                f"gamma, sp and be, in {counted(own.rounds, 'round')} of at most {own.evaluations} evaluations of the "
                f"same {own.trials:,} trials per separation."
            )
        else:
            yield f"{model} ran with the authors' {own.published} parameters, and was not fitted."
    if {"mixture", "competition"} & set(fit.models):
        yield (
            f"Simulated predictions come from {sizes.score_trials:,} fresh trials per separation at an SOA of "
            f"{config.data.soa_ms:g} ms, cleaned like the listeners' reports."
        )


def _measures(run: Run, comparison: Comparison) -> Iterator[str]:
    has_early = run.table("listener_measures").early_share_two.notna().any()
    early = f", in the whole trial and, as a measure of buildup, in its first {EARLY_S:g} s" if has_early else ""
    yield (
        "For each listener, condition and separation we took the mean first phase (the whole trial if it never ended), "
        f"the mean complete later phase of each percept, and the share of time heard as two streams{early}. These were "
        "averaged over separations."
    )
    if "tests" not in run.tables:
        return
    if comparison.shared_semitones:
        yield (
            "A separation counted only if all conditions had it, and the listener had the measure at it in each of "
            "their conditions."
        )
    if tested := comparison_methods(run.table("tests")):
        yield f"{tested} All measures form one table, and one is said to differ if its corrected p is below 0.05."


def _score(comparison: Comparison, conditions: int) -> Iterator[str]:
    yield (
        "Models were scored by the log probability of each trial's opening percept, and of each phase ending in or "
        "surviving each bin of duration (edges 0, 1, 2, 4, ..., 128 s) that it reached and that fitted into the trial. "
        "Scores are in nats per phase."
    )
    if conditions > 1:
        yield "Each condition was fitted by itself."
    if comparison.best:
        yield (
            f"The listeners were dealt into {comparison.folds} folds, and each fold was scored by a fit to the others. "
            "Intervals for differences between models are Student's, over the listeners' summed differences."
        )


def paragraphs(run: Run, summary: Summary) -> list[str]:
    config: Config = run.config
    said = []
    if summary.data:
        said.append(data_methods(summary.data, config.data.trial_s, config.data.latency_s))
    if config.sections != ["fit"] or summary.fit:
        said += [_listener(config, config.units.semitones), " ".join(_simulations(config))]
    if summary.fit:
        delays = run.table("fit_latency").latency_s if "fit_latency" in run.tables else []
        said.append(" ".join(_curve_fit(config, summary.fit, max(delays) if len(delays) > 1 else 0)))
    if summary.data and summary.comparison:
        said.append(" ".join(_measures(run, summary.comparison)))
        said.append(" ".join(_score(summary.comparison, len(summary.data.conditions))))
        if "mixture" in config.fit.models:
            said.append(_listener(config, config.fit.mixture.semitones))
        said.append(" ".join(_rivals(config)))
    return [paragraph for paragraph in said if paragraph]
