"""Running a stored run's own `config.yaml` repeats that run, or says why it cannot."""

from collections.abc import Sequence
from pathlib import Path

from percept.config.draft import Draft
from percept.config.yaml_text import Entry
from percept.errors import InputError
from percept.runner.directory import shown
from percept.runner.files import sha256
from percept.runner.job import Job
from percept.runner.stored import open_run


def repeated_run(draft: Draft, overrides: Sequence[Entry]) -> Path | None:
    """The run whose unedited config this is, unless the overrides say anything about the data."""
    if not draft.file or draft.file.name != "config.yaml" or not draft.file.with_name("manifest.json").is_file():
        return None
    manifest = open_run(draft.file.parent).manifest
    newly_varied = [key for key in draft.grid if ".".join(key) not in manifest["grid"]]
    sets_data = any(key[0] == "data" for key in [*newly_varied, *(entry.key for entry in overrides)])
    return None if sets_data or sha256(draft.file) != manifest["config_sha256"] else draft.file.parent


def refuse_changed_inputs(job: Job) -> None:
    """Inputs that share no file with the stored run's were chosen by an override, or are the ones that it kept."""
    if not (repeats := job.plans[0].config.repeats):
        return
    then, now = open_run(repeats).manifest["inputs"], job.input_hashes
    changed = [path for path in then.keys() & now.keys() if then[path] != now[path]]
    if then and (then.keys() < now.keys() or now.keys() < then.keys()):
        changed += then.keys() ^ now.keys()
    if changed:
        raise InputError(
            f"Cannot repeat {shown(repeats)}: {min(changed)} has changed since. To use the inputs as they are now, "
            "give --data, or run a copy of the config."
        )
