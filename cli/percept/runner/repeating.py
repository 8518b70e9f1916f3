"""Running a stored run's own `config.yaml` repeats that run, or says why it cannot."""

from collections.abc import Sequence

from percept.config.draft import Draft
from percept.config.yaml_text import Entry
from percept.errors import InputError
from percept.runner.directory import shown
from percept.runner.files import sha256
from percept.runner.job import Job
from percept.runner.moving import relocated
from percept.runner.own_models import refuse_changed_models
from percept.runner.stored import Run, open_run


def run_of(draft: Draft) -> Run | None:
    """The run whose `config.yaml` the draft was read from."""
    if draft.file and draft.file.name == "config.yaml" and draft.file.with_name("manifest.json").is_file():
        return open_run(draft.file.parent)
    return None


def is_unedited(run: Run) -> bool:
    return sha256(run.path / "config.yaml") == run.manifest["config_sha256"]


def note_repeat(draft: Draft, overrides: Sequence[Entry]) -> Draft:
    """Applies the overrides. If they leave the data of an unedited stored config alone, the draft `repeats` its run."""
    if not (run := run_of(draft)):
        return draft.update(overrides)
    draft.rewrite(lambda values: run.migrated("settings", relocated(values, run)))
    already_varied = set(draft.grid)
    draft.update(overrides)
    keys = [*(draft.grid.keys() - already_varied), *(entry.key for entry in overrides)]
    if not any(key[0] == "data" for key in keys) and is_unedited(run):
        draft.values["repeats"] = run.path
    return draft


def refuse_changed_inputs(job: Job) -> None:
    """Inputs that share no file with the stored run's were chosen by an override, or are the ones that it kept."""
    if not (repeats := job.plans[0].config.repeats):
        return
    run, refusal = open_run(repeats), f"Cannot repeat {shown(repeats)}"
    refuse_changed_models(job.own_models, run, refusal)
    then, now = relocated(run.manifest["inputs"], run), job.input_hashes
    changed = [path for path in then.keys() & now.keys() if then[path] != now[path]]
    if then and (then.keys() < now.keys() or now.keys() < then.keys()):
        changed += then.keys() ^ now.keys()
    if changed:
        raise InputError(
            f"{refusal}: {min(changed)} has changed since. To use the inputs as they are now, "
            "give --data, or run a copy of the config."
        )
