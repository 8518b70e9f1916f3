"""Printing a finished run, or what a run would do."""

from percept.config.resolved import to_yaml
from percept.report.terminal import say_line, show, show_line, show_table
from percept.runner.directory import shown
from percept.runner.files import to_json
from percept.runner.job import Estimate
from percept.runner.stored import Run


def show_run(run: Run, as_json: bool) -> None:
    if as_json:
        print(to_json(run.summary | {"run": str(run.path)}), end="")
        return
    report = run.describe()
    show()
    show_line(run.finding)
    for table in report.tables:
        if table.in_terminal:
            show_table(table)
    show()
    for caution in report.cautions:
        show_line(f"Note: {caution}")
    if (run.path / "report.html").exists():
        show_line(f"Report: {shown(run.path / 'report.html')}")


def show_estimate(estimate: Estimate, as_json: bool) -> None:
    for notice in estimate["notices"]:
        say_line(notice)
    if as_json:
        print(to_json(estimate), end="")
        return
    # As comments, so that the output can be saved as a config.
    show(to_yaml(estimate["config"]))
    if estimate["points"] > 1:
        show(f"# {estimate['points']:,} grid points")
    if estimate["parts"]:
        show(f"# runs: {', '.join(estimate['parts'])}")
    else:
        show("# {tasks:,} tasks in {chunks:,} chunks, {tasks_at_once} at once".format(**estimate))
    show(f"# estimated memory: {estimate['memory_mb']:,} MB")
