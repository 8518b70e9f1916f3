"""The runs that the claims need."""

from dataclasses import replace
from typing import Any

from percept.config.draft import Preset, keyword_entries
from percept.config.resolved import plain
from percept.errors import InputError
from percept.experiments import experiments
from percept.experiments.reproduce.config import Config
from percept.papers import daee2014 as localization
from percept.papers import kashino2013 as streaming
from percept.paradigms.magnitude.study import read_study
from percept.runner.contract import Part, Plan
from percept.runner.launch import read_draft
from percept.runner.stored import load_run

PAPER_REFERENCE = "social"


def _sctrnn_parts(config: Config) -> list[Part]:
    study = read_study(config.data) if config.data.path else None
    has_paper_dynamics = False
    if config.run:
        training = load_run(config.run, "train")
        if study and not study.trials.equals(training.study.trials):
            raise InputError(
                f"The run {config.run} was trained on other trials than the data's. Give only one of them."
            )
        if training.summary["synthetic"]:
            return []
        # Its own config brings the trials that it kept, and `pretrained` its networks.
        first = Part("train", "train", str(training.file("config.yaml")), {"pretrained": training.file("networks.npz")})
        study, has_paper_dynamics = training.study, training.summary["recipe"] != "fast"
    elif study:
        first = Part("train", "train", Preset("train"), {"data": plain(config.data)})
    else:
        return []
    reference = PAPER_REFERENCE if study.cells.condition.eq(PAPER_REFERENCE).any() else None
    sweep = Part("sweep-h", "sweep-h", Preset("sweep-h"), {"reference": reference}, builds_on="train")
    return [first, sweep] + [Part("dynamics", "dynamics", Preset("dynamics"), builds_on="train")] * has_paper_dynamics


def _plan_of(part: Part) -> Plan[Any, Any]:
    experiment = experiments()[part.experiment]
    return experiment.part("tasks").plan(read_draft(experiment, part.config, keyword_entries(part.settings)).validate())


def plan(config: Config) -> Plan[Config, None]:
    if "sctrnn" not in config.models and (config.data.path or config.run):
        raise InputError("--data and --run are for the S-CTRNN's claims, which `models` leaves out.")
    parts = _sctrnn_parts(config)
    for model, experiment, claims in (("localization", "localize", localization), ("streaming", "stream", streaming)):
        if model in config.models:
            parts += [
                Part(name, experiment, Preset(name), settings) for name, settings in claims.PARTS(config.quick).items()
            ]
    parts = [replace(part, settings={**part.settings, "seed": config.seed}) for part in parts]
    plans = [_plan_of(part) for part in parts if not part.builds_on]
    untested = "sctrnn" in config.models and not any(part.experiment == "train" for part in parts)
    return Plan(
        config,
        tasks=[],
        inputs=None,
        task_bytes=max((each.task_bytes for each in plans), default=0),
        files=[file for each in plans for file in each.files],
        notices=["With no real trials, the S-CTRNN's claims are not tested. See `percept fetch --help`."] * untested,
        parts=parts,
    )
