"""`percept runs`: the history of stored runs."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Typer

from percept.commands import options

if TYPE_CHECKING:
    from percept.runner.history import RunState

ABOUT = "List, show, compare, resume and redraw stored runs."

app = Typer(no_args_is_help=True)

RunArgument = Annotated[str, Argument(metavar="RUN", help="A run's directory, or its name in the runs folder.")]


def _headline(state: RunState) -> str:
    from percept.report.content import number

    results = [f"{name} {number(value, '.4g')}" for name, value in list(state["headline"].items())[:2]]
    if results and (data := "synthetic data" if state["synthetic"] else state["data"]):
        results.append(data)
    return ", ".join(results) or (state["error"] or "").partition("\n")[0]


@app.command("list", epilog="Example: percept runs list")
def list_(
    folder: Annotated[Path | None, Argument(help="Default: the runs folder.")] = None,
    as_json: options.Json = False,
) -> None:
    """The status and headline result of every run, oldest first."""
    from percept.report.terminal import show_line
    from percept.runner.files import to_json
    from percept.runner.history import list_runs

    states = list_runs(folder)
    if as_json:
        print(to_json(states), end="")
        return
    # Plain columns: a name is never wrapped, so it can be copied, and a thousand rows print at once.
    rows: list[tuple[str, ...]]
    rows = [(Path(state["run"]).name, state["experiment"], state["status"], _headline(state)) for state in states]
    rows.insert(0, ("run", "experiment", "status", "result") if rows else ("No runs yet.", "", "", ""))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        show_line("  ".join(map(str.ljust, row, widths)).rstrip())


@app.command(epilog="Example: percept runs show runs/my-training")
def show(run: RunArgument, as_json: options.Json = False) -> None:
    """A run's status and, once it is complete, its results."""
    from percept.commands.output import show_run
    from percept.report import terminal
    from percept.runner.directory import resume_command, shown
    from percept.runner.files import to_json
    from percept.runner.history import describe_state
    from percept.runner.stored import open_run

    stored = open_run(run)
    state = describe_state(stored)
    if as_json:
        print(to_json((stored.summary if state["status"] == "complete" else {}) | dict(state)), end="")
        return
    terminal.show_line(f"{shown(stored.path)}: {state['experiment']}, {state['status']}")
    terminal.show_line(f"Started {state['started'][:19].replace('T', ' ')} UTC by: {stored.manifest['command']}")
    if state["status"] == "complete":
        show_run(stored, as_json=False)
    elif state["status"] != "running":
        terminal.show(state["error"] or "")
        terminal.show(f"Resume with: {resume_command(stored.path)}")


@app.command(epilog="Example: percept runs compare runs/first runs/second")
def compare(
    runs: Annotated[list[str], Argument(metavar="RUN RUN...", help="Two or more complete runs.")],
    as_json: options.Json = False,
) -> None:
    """The settings in which runs differ, beside their results."""
    from percept.config.resolved import one_line
    from percept.report.content import Table, number
    from percept.report.terminal import show_table
    from percept.runner.files import to_json
    from percept.runner.history import compare_runs

    comparison = compare_runs(*runs)
    if as_json:
        print(to_json(comparison), end="")
        return
    names = [Path(run).name for run in comparison["runs"]]
    settings = [[key, *map(one_line, values)] for key, values in comparison["config"].items()]
    results = [[key, *(number(value, ".5g") for value in values)] for key, values in comparison["results"].items()]
    show_table(Table("Settings that differ", ["", *names], settings, "" if settings else "None."), None)
    show_table(Table("Results", ["", *names], results), None)


@app.command(epilog="Example: percept runs resume runs/my-training")
def resume(
    run: RunArgument,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    model: options.Model = None,
    as_json: options.Json = False,
) -> None:
    """Finish an interrupted or failed run, keeping the work that it has done."""
    from percept import api
    from percept.commands.output import show_run

    show_run(api.resume(run, jobs=jobs, cluster=cluster, model_files=model or ()), as_json)


@app.command(epilog="Example: percept runs report runs/my-grid/points/0002")
def report(run: RunArgument) -> None:
    """Draw a run's figures and report again from its saved tables."""
    from percept import api
    from percept.report import terminal
    from percept.runner.directory import shown

    terminal.show_line(f"Report: {shown(api.redraw(run))}")
