"""Which observers a config asks for, checked against the study before any work starts."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from percept.config.own_models import OwnModel
from percept.errors import InputError
from percept.fitted.entrants import BUILT_IN, blamed
from percept.fitted.lineup import Entry, Lineup
from percept.fitted.settings import ObserverConfig
from percept.paradigms.magnitude.study import Study
from percept_models.fitting.parameters import Space
from percept_models.observers import OBSERVERS, Fitter, Observer, Stage, Trials
from percept_models.observers.checks import check_likelihood, checked

RESERVED = ("sctrnn", "observed", "trial", "subject", "condition", "stimulus", "response", "fold", "unclear")
"""Models' names share columns and headers with these."""


def _refusal(observer: Observer, study: Study, stage: Stage) -> str | None:
    if observer.needs_positive and stage.signed_range is not None:
        return (
            f"The model {observer.name} needs positive stimuli, but the smallest is {study.trials.stimulus.min():g}. "
            "With signed stimuli, `line`, `irm` and your own models can be fitted."
        )
    if observer.sequential and not study.ordered:
        return (
            f"The model {observer.name} depends on the order of trials, which is not declared. Set `data.order` to "
            "a column of trial numbers, or to `rows` if the rows are in the order of presentation."
        )
    return None


def _names(config: ObserverConfig, others: Sequence[str]) -> list[str]:
    own = [model.name for model in config.own_models]
    for name in own:
        if name in BUILT_IN or name in RESERVED:
            raise InputError(f"Your model cannot be called `{name}`, which is one of percept's own names.")
    known = [*others, *OBSERVERS, *own]
    for name in config.models or ():
        if name in ("sctrnn", "mean") and name not in known:
            raise InputError(f"The model {name} has no parameters to report. `percept crossval` scores it.")
        if name not in known:
            guess = "".join(f" Did you mean `{each}`?" for each in get_close_matches(name, known, 1))
            raise InputError(
                f"`models` names an unknown model, {name!r}.{guess} The models are {', '.join(known)}. "
                "Give the file of your own with --model."
            )
    if config.models is None:
        return known
    return list(config.models) if set(own) & set(config.models) else [*config.models, *own]


def _tried(own: OwnModel, stage: Stage, cells: Sequence[Trials]) -> Observer:
    with blamed(own):
        return checked(own.load(), max(cells, key=lambda trials: len(trials.stimulus)).cell(stage.d0))


def _fixed(config: ObserverConfig, parameters: Mapping[str, Sequence[str]]) -> dict[str, dict[str, float]]:
    """By model. `parameters` has the names of each model's."""
    fixed: dict[str, dict[str, float]] = {name: {} for name in parameters}
    for key, given in sorted(config.fixed.items(), key=lambda item: isinstance(item[1], dict)):
        if isinstance(given, dict):
            if key not in fixed:
                raise InputError(f"`fixed.{key}` has no effect: the observers are {', '.join(fixed) or 'left out'}.")
            fixed[key] |= given
        elif holders := [name for name in parameters if key in parameters[name]]:
            for name in holders:
                fixed[name][key] = given
        else:
            every = dict.fromkeys(name for names in parameters.values() for name in names)
            raise InputError(
                f"`fixed.{key}` has no effect: no model in this run has such a parameter. "
                f"They have {', '.join(every) or 'none that can be fixed'}."
            )
    return fixed


def _entry(observer: Observer, stage: Stage, fixed: dict[str, float], own: OwnModel | None) -> Entry:
    parameters = {**observer.parameters, **stage.parameters}
    if observer.name == "mean" and "power" in parameters:
        fixed = {"power": 0.0} | fixed  # With one mean response, there is nothing for noise to grow with.
    try:
        Space(parameters, fixed)
    except ValueError as error:
        raise InputError(f"`fixed`, in the model {observer.name}: {error}") from None
    origin = None if own is None else own.file.name if own.file else "a Python object"
    return Entry(
        name=observer.name,
        parameters=parameters,
        own_parameters=list(observer.parameters),
        fixed=fixed,
        sequential=bool(observer.sequential),
        log_scale=observer.log_scale,
        runs=observer.runs,
        origin=origin,
    )


def choose(
    config: ObserverConfig, study: Study, cells: Sequence[Trials], others: Sequence[str] = ()
) -> tuple[list[str], Lineup]:
    """The names of all models that will run, and the observers among them. `others` are also allowed by name."""
    stage = Stage.for_stimuli(study.trials.stimulus, config.lapse, config.d0)
    names, own = _names(config, others), {model.name: model for model in config.own_models}
    observers = [_tried(own[name], stage, cells) if name in own else BUILT_IN.get(name) for name in names]
    kept = []
    for observer in filter(None, observers):
        if not (refusal := _refusal(observer, study, stage)):
            kept.append(observer)
        elif config.models is None and observer.name not in own:
            names.remove(observer.name)
        else:
            raise InputError(refusal)
    fixed = _fixed(config, {each.name: [*each.parameters, *stage.parameters] for each in kept})
    entries = [_entry(each, stage, fixed[each.name], own.get(each.name)) for each in kept]
    if config.d0 is not None and not any(entry.log_scale or entry.origin for entry in entries):
        raise InputError("`d0` has no effect: no model in this run works on the log scale.")
    for observer, entry in zip(kept, entries, strict=True):
        if entry.origin:
            with blamed(own[entry.name]):
                check_likelihood(Fitter(observer, stage, entry.fixed), cells)
    allowed = [each for each in OBSERVERS.values() if stage.signed_range is None or not each.needs_positive]
    return names, Lineup(
        entries=entries,
        lapse=stage.lapse,
        d0=stage.d0,
        signed_range=stage.signed_range,
        need_order=[each.name for each in allowed if each.sequential and not study.ordered],
        need_positive=[each.name for each in OBSERVERS.values() if each not in allowed],
    )
