"""The points of a grid, joined into one result."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import pandas as pd

from percept.config.grid import value_at
from percept.config.resolved import one_line
from percept.report.content import counted
from percept.report.page import describe
from percept.runner.contract import Results
from percept.runner.job import Job
from percept.runner.stored import Run

SMALL_TABLE_BYTES = 20_000
MOST_CAUTIONS = 20


def _cell(value: Any) -> Any:
    value = value[0] if isinstance(value, list) and len(value) == 1 else value
    return value if isinstance(value, int | float) else one_line(value)


def _joined_tables(finished: Mapping[int, Run], varied: list[dict[str, Any]]) -> dict[str, pd.DataFrame]:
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


def _cautions(finished: Mapping[int, Run]) -> list[str]:
    """Those of the points' own reports, each said once."""
    points = defaultdict(list)
    for index, run in sorted(finished.items()):
        for caution in describe(run).cautions:
            points[caution].append(index + 1)
    cautions = [
        caution
        if len(numbers) == len(finished)
        else f"At point {', '.join(map(str, numbers[:10]))}{' and others' * (len(numbers) > 10)}: {caution}"
        for caution, numbers in points.items()
    ]
    if (further := len(cautions) - MOST_CAUTIONS) > 0:
        cautions[MOST_CAUTIONS:] = [f"And {counted(further, 'more note')}: see `percept runs show` on each point."]
    return cautions


def join_points(job: Job, finished: Mapping[int, Run], errors: Mapping[int, str]) -> Results:
    varied = [
        {"point": index + 1} | {".".join(key): _cell(value_at(settings, key)) for key in job.grid}
        for index, settings in enumerate(job.point_settings)
    ]
    table = pd.DataFrame(varied).assign(
        status=["failed" if index in errors else "complete" for index in range(len(varied))]
    )
    headlines = pd.DataFrame(
        [finished[index].summary["headline"] if index in finished else {} for index in table.index]
    )
    headlines.columns = [f"result.{name}" if name in table else name for name in headlines]
    findings = [errors[index] if index in errors else finished[index].summary["finding"] for index in table.index]
    # Those that vary come first: a key may move one section's result and not another's.
    measures = sorted(headlines.dropna(axis=1, how="all"), key=lambda name: headlines[name].nunique(dropna=False) < 2)
    finding = f"{len(finished)} of {len(table)} grid points over {', '.join(list(varied[0])[1:])} are complete."
    if measures:
        main = headlines[measures[0]].dropna()
        among = "them" if len(main) == len(finished) else f"the {len(main)} with a value"
        finding += f" Across {among}, {measures[0]} runs from {main.min():.4g} to {main.max():.4g}."
    return Results(
        finding=finding,
        headline={"points": len(finished)},
        tables={"grid": table.join(headlines).assign(finding=findings)} | _joined_tables(finished, varied),
        summary={
            "measures": measures,
            "synthetic": any(run.summary.get("synthetic") for run in finished.values()),
            "cautions": _cautions(finished),
            "failed": [{"point": index + 1, "error": error} for index, error in sorted(errors.items())],
        },
    )
