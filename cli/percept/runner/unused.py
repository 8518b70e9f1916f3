"""Refusing a setting that was changed from its default, but cannot affect the run."""

from collections.abc import Sequence

from percept.config.draft import Draft
from percept.config.resolved import flatten, plain
from percept.config.schema import RunConfig
from percept.errors import InputError
from percept.runner.job import Job
from percept.runner.repeating import is_unedited, run_of


def _within(key: str, section: str) -> bool:
    return f"{key}.".startswith(f"{section}.")


def refuse_unused_settings(job: Job, configs: Sequence[RunConfig], draft: Draft) -> None:
    """In a grid, a setting is in use if any point that changes it uses it."""
    if not any(plan.unused for plan in job.plans):
        return
    defaults = flatten(draft.defaults(), numbering=True)
    reasons, used = {}, set()
    for config, plan in zip(configs, job.plans, strict=True):
        for key, value in flatten(plain(config), numbering=True).items():
            if value != defaults.get(key):
                if because := [reason for section, reason in plan.unused.items() if _within(key, section)]:
                    reasons[key] = because[0]
                else:
                    used.add(key)
    # What a stored run resolved for itself is not the user's choice, so only overrides of its config count.
    stored = run_of(draft)
    chosen = draft.overridden if stored and is_unedited(stored) else draft.read_in | draft.overridden
    for key, reason in reasons.items():
        places = [
            place for each, place in chosen.items() if _within(key, ".".join(each)) or _within(".".join(each), key)
        ]
        if key not in used and places:
            sentence = f"`{key}` cannot affect this run: {reason.rstrip('.')}. Leave it at its default."
            raise InputError(f"{places[-1]}: {sentence}" if places[-1] else sentence)
