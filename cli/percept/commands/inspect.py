"""`percept inspect`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from percept.commands import options

if TYPE_CHECKING:
    from percept.inspection import Inspection
    from percept.report.content import Table

MOST_CELLS = 300


def inspect(
    config: options.Config = None,
    data: options.Data = None,
    assignments: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Show how a data file is read, without training."""
    from percept.data.wording import drop_cautions
    from percept.inspection import inspect_with
    from percept.report.content import counted
    from percept.report.terminal import say, show, show_table
    from percept.runner.files import to_json

    found = inspect_with(config, options.overrides(assignments, data=data))
    for notice in found.notices:
        say(notice)
    if as_json:
        print(to_json(found.summary))
        return
    cells, files = found.cells, found.files
    origin = files[0].name if len(files) == 1 else counted(len(files), "file") if files else "the synthetic study"
    show(
        f"{counted(len(found.trials), 'trial')} of {counted(cells.subject.nunique(), 'subject')} in "
        f"{counted(cells.condition.nunique(), 'condition')}, from {origin}."
    )
    for line in drop_cautions(found.dropped) or ["No rows were dropped."]:
        show(line)
    for table in (_columns(found), *_indices(found)):
        show_table(table, None)


def _columns(found: Inspection) -> Table:
    from percept.data.wording import listed
    from percept.report.content import Table

    settings, rows = found.settings, []
    for role in ("subject", "condition"):
        names = getattr(settings.columns, role)
        rows.append((role, ", ".join(names or ["(only one)"]), listed(found.cells[role].unique(), 6)))
    for role in ("stimulus", "response"):
        factor, values = getattr(settings.multiply, role), found.trials[role]
        steps = (
            f" x {factor:g}" * (factor != 1)
            + ", unwrapped" * (role == "response" and settings.period is not None)
            + f" {settings.offset:+g}" * (settings.offset != 0)
        )
        spread = f"{values.min():.5g} to {values.max():.5g}, mean {values.mean():.5g}"
        rows.append((role, getattr(settings.columns, role) + steps, spread))
    return Table("Columns", ("role", "read from", "values"), rows)


def _indices(found: Inspection) -> tuple[Table, Table]:
    from percept.report.content import Table, counted, number

    cells = [
        (cell.subject, cell.condition, f"{cell.trials:,}", number(cell.regression_index))
        for cell in found.cells.head(MOST_CELLS).itertuples()
    ]
    conditions = [
        (str(name), str(len(group)), f"{group.trials.sum():,}", number(group.regression_index.mean()))
        for (name, group), _ in zip(found.cells.groupby("condition"), range(MOST_CELLS), strict=False)
    ]
    hidden = len(found.cells) - len(cells)
    note = f"... and {counted(hidden, 'more cell')}; --json lists all." if hidden else ""
    meaning = "An index of 0 follows the stimulus; 1 is the same answer to every stimulus."
    return (
        Table("Cells", ("subject", "condition", "trials", "regression index"), cells, note),
        Table("Conditions", ("condition", "subjects", "trials", "mean regression index"), conditions, meaning),
    )
