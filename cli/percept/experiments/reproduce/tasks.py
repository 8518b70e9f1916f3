"""The runs that the claims need."""

from dataclasses import replace

from percept.config.draft import Preset
from percept.config.resolved import plain
from percept.errors import InputError
from percept.experiments.reproduce.config import Config
from percept.networks.run import TrainingRun
from percept.papers import daee2014 as localization
from percept.papers import kashino2013 as streaming
from percept.paradigms.magnitude.reading import read_study
from percept.runner.contract import Part, Plan
from percept.runner.planning import plan_of

PAPER_REFERENCE = "social"
NO_TRIALS = "With no real trials, the S-CTRNN's claims are not tested. See `percept fetch --help`."


def _sctrnn_parts(config: Config) -> list[Part]:
    study = read_study(config.data) if config.data.path else None
    has_paper_dynamics = False
    if config.run:
        training = TrainingRun.load(config.run, "train")
        if study and not study.trials.equals(training.study.trials):
            raise InputError(
                f"The run {config.run} was trained on other trials than the data's. Give only one of them."
            )
        if training.training.synthetic:
            return []
        # Its own config brings the trials that it kept, and `pretrained` its networks.
        settings = {"pretrained": training.file("networks.npz")}
        first = Part("train", "train", str(training.file("config.yaml")), settings)
        study, has_paper_dynamics = training.study, training.training.recipe != "fast"
    elif study:
        first = Part("train", "train", Preset("train"), {"data": plain(config.data)})
    else:
        return []
    reference = PAPER_REFERENCE if study.cells.condition[study.cells.comparable].eq(PAPER_REFERENCE).any() else None
    sweep = Part("sweep-h", "sweep-h", Preset("sweep-h"), {"reference": reference}, builds_on="train")
    dynamics = Part("dynamics", "dynamics", Preset("dynamics"), builds_on="train")
    return [first, sweep, dynamics] if has_paper_dynamics else [first, sweep]


def plan(config: Config) -> Plan[Config, None]:
    if "sctrnn" not in config.models and (config.data.path or config.run):
        raise InputError("--data and --run are for the S-CTRNN's claims, which `models` leaves out.")
    if not config.data.path and config.data != type(config.data)():
        raise InputError("The config says how to read data, but names none. Give --data or `data.path`.")
    parts = _sctrnn_parts(config)
    for model, experiment, claims in (("localization", "localize", localization), ("streaming", "stream", streaming)):
        if model in config.models:
            parts += [
                Part(name, experiment, Preset(name), settings) for name, settings in claims.PARTS(config.quick).items()
            ]
    parts = [replace(part, settings={**part.settings, "seed": config.seed}) for part in parts]
    plans = [plan_of(part) for part in parts if not part.builds_on]
    untested = "sctrnn" in config.models and not any(part.experiment == "train" for part in parts)
    return Plan(
        config,
        tasks=[],
        inputs=None,
        task_bytes=max((each.task_bytes for each in plans), default=0),
        files=[file for each in plans for file in each.files],
        notices=[NO_TRIALS] if untested else [],
        parts=parts,
        unused={} if "localization" in config.models else {"quick": "it shortens only the runs of localization"},
    )
