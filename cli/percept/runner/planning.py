"""From what was asked for to a job: every config validated and every input read, before anything is written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from percept import limits
from percept.catalogue import Experiment, experiments
from percept.config.draft import ConfigSource, Draft, keyword_entries
from percept.config.grid import grid_configs, point_label
from percept.config.resolved import plain
from percept.config.schema import RunConfig
from percept.config.yaml_text import Entry
from percept.errors import InputError
from percept.runner import files, runtime
from percept.runner.contract import AnyPlan, Part
from percept.runner.directory import FORMAT, shown
from percept.runner.job import Job
from percept.runner.moving import relocated
from percept.runner.own_models import GivenModels, load_models, models_to_resume, refuse_changed_models
from percept.runner.repeating import is_unedited, note_repeat, refuse_changed_inputs
from percept.runner.stored import Run, open_run
from percept.runner.unused import refuse_unused_settings


@dataclass(frozen=True)
class Request:
    """What a command or a Python call asks for."""

    source: ConfigSource = None
    overrides: Sequence[Entry] = ()
    models: GivenModels = field(default_factory=GivenModels)
    frames: Sequence[Path] = ()
    """Temporary files that hold the caller's data frames. The run keeps a copy of each."""


def read_draft(experiment: Experiment, request: Request) -> Draft:
    schema = experiment.part("config").Config
    draft = note_repeat(Draft.read(schema, experiment.name, request.source), request.overrides)
    if own_models := load_models(experiment, request.models):
        draft.values["own_models"] = own_models
    if request.models.objects and "models" not in schema.model_fields:
        draft.values.pop("models", None)
    return draft


def plan_job(experiment: Experiment, draft: Draft, configs: Sequence[RunConfig]) -> Job:
    """Reads and checks the inputs of every point."""
    plans: list[AnyPlan] = []
    tasks, grid = 0, list(draft.grid)
    for config in configs:
        try:
            with runtime.jax_settings():
                plans.append(experiment.part("tasks").plan(config))
        except InputError as error:
            if not grid:
                raise
            raise InputError(f"At the grid point {point_label(plain(config), grid)}: {error}") from None
        if grid and plans[-1].parts:
            raise InputError(f"{experiment.name} cannot be run on a grid.")
        if (tasks := tasks + len(plans[-1].tasks)) > limits.TASKS:
            raise InputError(f"The run would have more than {limits.TASKS:,} tasks, which is the limit.")
    return Job(experiment, plans, grid, configs[0].own_models)


def plan_new_job(experiment: Experiment, draft: Draft) -> Job:
    configs = grid_configs(draft)
    for base in {path for config in configs if config.own_models and (path := getattr(config, "run", None))}:
        refuse_changed_models(configs[0].own_models, open_run(base), f"Cannot build on {shown(base)}")
    job = plan_job(experiment, draft, configs)
    refuse_unused_settings(job, configs, draft)
    refuse_changed_inputs(job)
    return job


def part_draft(part: Part) -> Draft:
    return read_draft(experiments()[part.experiment], Request(part.config, keyword_entries(part.settings)))


def plan_of(part: Part) -> AnyPlan:
    """Checks a part's settings and inputs before the run that holds it starts."""
    return plan_new_job(experiments()[part.experiment], part_draft(part)).plans[0]


def plan_again(run: Run, given: GivenModels) -> Job:
    """The job of an unfinished run, if nothing that its checkpoints depend on has changed."""
    refusal = f"Cannot resume {shown(run.path)}"
    if mismatch := runtime.version_mismatch(run.manifest["versions"]):
        raise InputError(f"{refusal}: it was started with {mismatch}.")
    if run.format != FORMAT:
        raise InputError(f"{refusal}: an earlier percept started it. Run its config.yaml as a new run.")
    if not (run.path / "config.yaml").is_file() or not is_unedited(run):
        raise InputError(f"{refusal}: its config.yaml has changed or is gone. Run that file as a new run.")
    runtime.configure_jax()
    then, now = run.manifest["device"].get("backend"), runtime.device()["backend"]
    if then != now:
        raise InputError(
            f"{refusal}: it was started on the {then} backend, and this is {now}, where work is divided differently. "
            f"Resume it on {then} (JAX_PLATFORMS chooses), or run its config.yaml as a new run."
        )
    inputs = relocated(run.manifest["inputs"], run)
    for path, digest in inputs.items():
        if not Path(path).is_file() or files.sha256(Path(path)) != digest:
            raise InputError(f"{refusal}: its input {path} has changed or is gone. Put it back, or start anew.")
    for inner in [*run.points, *run.parts.values()]:
        inner.verify()
    draft = read_draft(run.experiment, Request(run.file("config.yaml")))
    draft.values |= {"repeats": relocated(run.manifest["repeats"], run), "own_models": models_to_resume(run, given)}
    job = plan_job(run.experiment, draft, grid_configs(draft))
    if added := job.input_hashes.keys() - inputs.keys():
        raise InputError(f"{refusal}: its inputs have changed, and now include {min(added)}.")
    return job
