"""Running a stored run's own `config.yaml` repeats that run, or says why it cannot."""

from collections.abc import Sequence

from percept.config.draft import Draft
from percept.config.yaml_text import Entry
from percept.errors import InputError
from percept.runner.directory import shown
from percept.runner.files import sha256
from percept.runner.job import Job
from percept.runner.moving import relocated
from percept.runner.stored import open_run


def note_repeat(draft: Draft, overrides: Sequence[Entry]) -> Draft:
    """Applies the overrides. If they leave the data of an unedited stored config alone, the draft `repeats` its run."""
    if not draft.file or draft.file.name != "config.yaml" or not draft.file.with_name("manifest.json").is_file():
        return draft.update(overrides)
    run = open_run(draft.file.parent)
    draft.values = run.migrated("settings", relocated(draft.values, run))
    draft.grid = {key: axis._replace(value=relocated(axis.value, run)) for key, axis in draft.grid.items()}
    draft.update(overrides)
    newly_varied = [key for key in draft.grid if ".".join(key) not in run.manifest["grid"]]
    sets_data = any(key[0] == "data" for key in [*newly_varied, *(entry.key for entry in overrides)])
    if not sets_data and sha256(draft.file) == run.manifest["config_sha256"]:
        draft.values["repeats"] = run.path
    return draft


def refuse_changed_inputs(job: Job) -> None:
    """Inputs that share no file with the stored run's were chosen by an override, or are the ones that it kept."""
    if not (repeats := job.plans[0].config.repeats):
        return
    run = open_run(repeats)
    then, now = relocated(run.manifest["inputs"], run), job.input_hashes
    changed = [path for path in then.keys() & now.keys() if then[path] != now[path]]
    if then and (then.keys() < now.keys() or now.keys() < then.keys()):
        changed += then.keys() ^ now.keys()
    if changed:
        raise InputError(
            f"Cannot repeat {shown(repeats)}: {min(changed)} has changed since. To use the inputs as they are now, "
            "give --data, or run a copy of the config."
        )
