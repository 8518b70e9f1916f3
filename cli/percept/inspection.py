"""`percept inspect`: how data are read, without fitting and without JAX."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import TYPE_CHECKING

from pydantic import ValidationError

from percept.catalogue import experiments
from percept.config.draft import ConfigSource, Draft
from percept.config.presets import presets
from percept.data.wording import drop_cautions, listed
from percept.paradigms.magnitude.settings import TrialSettings
from percept.paradigms.magnitude.source import study_for
from percept.paradigms.magnitude.study import Study
from percept.report.content import Table, counted, number, with_interval
from percept.runner.keywords import python_request
from percept.runner.planning import Request, read_draft

if TYPE_CHECKING:
    from percept.paradigms.streaming.inspection import StreamInspection

MOST_ROWS = 300


@dataclass(frozen=True, kw_only=True)
class Inspection(Study):
    settings: TrialSettings

    @property
    def summary(self) -> dict[str, object]:
        """What `--json` prints."""
        return {
            "trials": len(self.trials),
            "dropped": sum(self.dropped.values()),
            "cells": self.cells.to_dict("records"),
            "dropped_by_reason": dict(self.dropped),
            "notices": self.notices,
            "synthetic": self.provenance.synthetic,
            "name": self.provenance.name,
            "unit": self.provenance.unit,
            "shown": len(self.shown),
            "sequences": self.shown.sequence.nunique() if self.ordered else None,
        }

    @property
    def finding(self) -> str:
        data = self.describe()
        lines = [
            f"{counted(data.trials, 'trial')} of {counted(data.subjects, 'subject')} in "
            f"{counted(data.conditions, 'condition')}, from {data.name}."
        ]
        return "\n".join(lines + (drop_cautions(data.dropped) or ["No rows were dropped."]))

    @property
    def report_tables(self) -> list[Table]:
        return [_columns(self), _cells(self), _conditions(self)]


def inspect(config: ConfigSource = None, *, data: object = None, **settings: object) -> Inspection | StreamInspection:
    """Read the data that a config's command would use, and stop at the same faults in them.

    `config` is a YAML file, a preset's name or a mapping. `data` is a path, a data frame, or a mapping of `data:`
    settings. For trials, the result has `trials`, `cells`, `shown`, `group`, `covariates`, `dropped`, `files` and
    `notices`. For listeners' reports it has `rows`, `summary` and `notices`.
    """
    with python_request(config, {"data": data, **settings}) as request:
        return inspect_request(request)


def inspect_request(request: Request) -> Inspection | StreamInspection:
    draft = _best_draft(request)
    config = draft.validate()
    if not isinstance(config.data, TrialSettings):
        from percept.paradigms.streaming.inspection import inspect_reports

        return inspect_reports(config.data)
    study = study_for(config.data, config.repeats)
    known = {each.name: getattr(study, each.name) for each in fields(Study)}
    if any(key[0] == "data" for key in draft.grid):
        known["remarks"] = [*study.remarks, "The grid is not applied here."]
    return Inspection(**known, settings=config.data)


def _best_draft(request: Request) -> Draft:
    """A config does not say which command it is for, so take the one that knows most of its keys."""
    readers = [each for each in experiments().values() if each.source == "data"]
    readers.sort(key=lambda each: each.name != "train")
    is_named = isinstance(request.source, str)
    unknown_keys = {}
    for experiment in [each for each in readers if is_named and request.source in presets(each.name)] or readers:
        draft = read_draft(experiment, request)
        try:
            draft.schema.model_validate(draft.values)
        except ValidationError as error:
            unknown_keys[draft] = sum(fault["type"] == "extra_forbidden" for fault in error.errors())
        else:
            return draft
    return min(unknown_keys, key=unknown_keys.__getitem__)


def _columns(found: Inspection) -> Table:
    settings, rows = found.settings, []
    for role in ("subject", "condition", "group"):
        if role in found.cells:
            names = getattr(settings.columns, role) or ["(only one)"]
            rows.append((role, ", ".join(names), listed(found.cells[role].unique(), 6)))
    for role in ("stimulus", "response"):
        steps, factor, values = getattr(settings.columns, role), getattr(settings.multiply, role), found.trials[role]
        if factor != 1:
            steps += f" x {factor:g}"
        if role == "response" and settings.period is not None:
            steps += ", unwrapped"
        if settings.offset:
            steps += f" {settings.offset:+g}"
        extent = f"{values.min():.5g} to {values.max():.5g} {found.provenance.unit or ''}".strip()
        rows.append((role, steps, f"{extent}, mean {values.mean():.5g}"))
    if found.ordered:
        history = f"{counted(found.shown.sequence.nunique(), 'sequence')}, {len(found.shown):,} stimuli shown"
        rows.append(("order", ", ".join([settings.order or "", *settings.sequence]), history))
    for name, values in {}.items() if found.covariates is None else found.covariates.items():
        extent = f"{values.min():.5g} to {values.max():.5g}, known for {counted(values.count(), 'subject')}"
        rows.append(("covariate", str(name), extent))
    return Table("Columns", ("role", "read from", "values"), rows)


def _cells(found: Inspection) -> Table:
    rows = [
        (
            cell.subject,
            cell.condition,
            f"{cell.trials:,}" if cell.comparable else f"{cell.trials:,} (too few)",
            with_interval(cell.regression_index, cell.low, cell.high),
        )
        for cell in found.cells.head(MOST_ROWS).itertuples()
    ]
    hidden = len(found.cells) - len(rows)
    note = f"... and {counted(hidden, 'more cell')}; --json lists all." if hidden else ""
    return Table("Cells", ("subject", "condition", "trials", "regression index (95% interval)"), rows, note)


def _conditions(found: Inspection) -> Table:
    factors = ["condition"] if found.group is None else ["condition", "group"]
    rows = [
        (*map(str, names), str(len(own)), f"{own.trials.sum():,}", number(own.regression_index.mean()))
        for names, own in list(found.cells[found.cells.comparable].groupby(factors))[:MOST_ROWS]
    ]
    meaning = "An index of 0 follows the stimulus; 1 is the same answer to every stimulus."
    return Table("Conditions", (*factors, "subjects", "trials", "mean regression index"), rows, meaning)
