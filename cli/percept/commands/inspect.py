"""`percept inspect`."""

from dataclasses import asdict

from percept.commands import options


def inspect(
    config: options.Config = None,
    data: options.Data = None,
    assignments: options.Set = None,
    as_json: options.Json = False,
) -> None:
    """Show how a data file is read, without fitting anything."""
    from percept.inspection import Inspection, inspect_request
    from percept.report.terminal import say, show, show_table
    from percept.runner.files import to_json
    from percept.runner.planning import Request

    found = inspect_request(Request(config, options.overrides(assignments, data=data)))
    for notice in found.notices:
        say(notice)
    if as_json:
        print(to_json(found.summary if isinstance(found, Inspection) else asdict(found.summary)))
        return
    show(found.finding)
    for table in found.report_tables if isinstance(found, Inspection) else found.tables:
        show_table(table, None)
