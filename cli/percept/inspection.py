"""`percept inspect`: how data are read, without training and without JAX."""

from dataclasses import dataclass, fields
from typing import Any

from percept.api import setting_entries
from percept.config.draft import ConfigSource, Draft
from percept.config.yaml_text import Entry
from percept.experiments.crossval.config import Config as CrossvalConfig
from percept.experiments.train.config import Config as TrainConfig
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.source import study_for
from percept.paradigms.magnitude.study import Study


class Config(TrainConfig, CrossvalConfig):
    """A config of either command can be inspected as it stands."""


@dataclass(frozen=True, kw_only=True)
class Inspection(Study):
    settings: TrialSettings

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "trials": len(self.trials),
            "dropped": sum(self.dropped.values()),
            "cells": self.cells.to_dict("records"),
            "dropped_by_reason": dict(self.dropped),
            "notices": list(self.notices),
            "synthetic": self.settings.path is None,
        }


def inspect(config: ConfigSource = None, *, data: Any = None, **settings: Any) -> Inspection:
    """Read the trials that `train` or `crossval` would use, and stop for the same reasons.

    `config` is a YAML file, a preset's name or a mapping. `data` is a path, or a mapping of `data:` settings.
    The result has `trials`, `cells`, `dropped`, `files` and `notices`.
    """
    return inspect_with(config, setting_entries({"data": data, **settings}))


def inspect_with(source: ConfigSource, overrides: list[Entry]) -> Inspection:
    draft = Draft.read(Config, "crossval" if source == "crossval" else "train", source or {}).update(overrides)
    config = draft.validate()
    study = study_for(config.data, config.repeats)
    remarks = [*study.remarks, *["The grid is not applied here."] * any(key[0] == "data" for key in draft.grid)]
    known = {each.name: getattr(study, each.name) for each in fields(Study)}
    return Inspection(**known | {"remarks": remarks}, settings=config.data)
