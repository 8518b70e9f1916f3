"""The points of a grid, joined into one result."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from percept.config.grid import value_at
from percept.config.resolved import one_line
from percept.report.content import Report, counted, listed
from percept.report.grid import Failure, GridSummary, PointResult, uncertainty_column
from percept.runner.contract import Results
from percept.runner.job import Job
from percept.runner.stored import Outline, Run

SMALL_TABLE_BYTES = 20_000
MOST_CAUTIONS = 20


def _cell(value: object) -> object:
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if isinstance(value, int | float) else one_line(value)


def _joined_tables(finished: Mapping[int, Run], varied: list[dict[str, object]]) -> dict[str, pd.DataFrame]:
    """Each point's main table, and every table that is small at all points."""
    having: dict[str, dict[int, Run]] = defaultdict(dict)
    for index, run in sorted(finished.items()):
        for name in run.tables:
            having[name][index] = run
    joined = {}
    for name, runs in having.items():
        is_main = any(run.tables[0] == name for run in runs.values())
        if is_main or all(run.file(f"tables/{name}.csv").stat().st_size < SMALL_TABLE_BYTES for run in runs.values()):
            table = pd.concat({index: run.table(name) for index, run in runs.items()})
            keys = pd.DataFrame(varied).iloc[table.index.get_level_values(0)].set_axis(table.index)
            keys.columns = [f"grid.{key}" if key in table else key for key in keys]
            joined[name] = pd.concat([keys, table], axis=1)
    return joined


def _cautions(reports: Mapping[int, Report]) -> list[str]:
    """Those of the points' own reports, each said once."""
    points = defaultdict(list)
    for index, report in reports.items():
        for caution in report.cautions:
            points[caution].append(str(index + 1))
    cautions = [
        caution
        if len(numbers) == len(reports)
        else f"At {'points' if len(numbers) > 1 else 'point'} {listed(numbers, most=10)}: {caution}"
        for caution, numbers in points.items()
    ]
    if (further := len(cautions) - MOST_CAUTIONS) > 0:
        cautions[MOST_CAUTIONS:] = [f"And {counted(further, 'more note')}: see `percept runs show` on each point."]
    return cautions


def _result_columns(outline: Outline, column_of: Mapping[str, str]) -> dict[str, object]:
    """Each headline number, followed by what is known of its uncertainty."""
    row: dict[str, object] = {}
    for name, value in outline.headline.items():
        row[column_of[name]] = value
        for part, known in asdict(outline.uncertainty[name]).items() if name in outline.uncertainty else ():
            row[uncertainty_column(column_of[name], part)] = None if known == "" else known
    return row


def _finding(table: pd.DataFrame, keys: list[str], measures: list[str], data: str) -> str:
    complete = int(table.status.eq("complete").sum())
    finding = f"{complete} of {len(table)} grid points over {listed(keys, most=len(keys))} are complete"
    finding += f", on {data}." if data else "."
    if measures:
        main = table[measures[0]].dropna()
        among = "them" if len(main) == complete else f"the {len(main)} with a value"
        finding += f" Across {among}, {measures[0]} runs from {main.min():.4g} to {main.max():.4g}."
    flags = [column for measure in measures if (column := uncertainty_column(measure, "flag")) in table]
    if flagged := int(table[flags].notna().any(axis=1).sum()):
        finding += f" An estimate is flagged at {counted(flagged, 'point')}; the table says why."
    return finding


def join_points(job: Job, finished: Mapping[int, Run], errors: Mapping[int, str], data: str) -> Results:
    keys = [".".join(key) for key in job.grid]
    settings = [{".".join(key): _cell(value_at(point, key)) for key in job.grid} for point in job.point_settings]
    varied = [{"point": index + 1} | values for index, values in enumerate(settings)]
    outlines = {index: run.outline for index, run in sorted(finished.items())}
    reports = {index: finished[index].describe() for index in outlines}
    taken = ["point", *keys, "status", "finding"]
    column_of = {
        name: f"result.{name}" if name in taken else name for each in outlines.values() for name in each.headline
    }
    results = pd.DataFrame([_result_columns(outline, column_of) for outline in outlines.values()], index=list(outlines))
    # A headline number keeps its column even with no value, but what no point knows of its uncertainty is left out.
    results = results[[name for name in results if name in column_of.values() or results[name].notna().any()]]
    table = pd.DataFrame(varied)
    table = table.assign(status=["failed" if index in errors else "complete" for index in table.index]).join(results)
    table["finding"] = [errors[index] if index in errors else outlines[index].finding for index in table.index]
    # Those that vary come first: a key may move one section's result and not another's. Sparse ones come late.
    measures = [name for name in column_of.values() if table[name].notna().any()]
    measures.sort(key=lambda name: (results[name].nunique(dropna=False) < 2, results[name].isna().mean() >= 0.5))
    synthetic = any(outline.synthetic for outline in outlines.values())
    return Results(
        finding=_finding(table, keys, measures, data or ("synthetic data" if synthetic else "")),
        headline={"points": len(finished)},
        tables={"grid": table} | _joined_tables(finished, varied),
        summary=GridSummary(
            measures=measures,
            synthetic=synthetic,
            cautions=_cautions(reports),
            failed=[Failure(index + 1, error) for index, error in sorted(errors.items())],
            results=[
                PointResult(at + 1, settings[at], each.headline, each.uncertainty) for at, each in outlines.items()
            ],
            methods=list(reports[min(reports)].methods) if reports else [],
        ),
    )
