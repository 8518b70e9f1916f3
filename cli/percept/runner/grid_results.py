"""The points of a grid, joined into one result."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from percept.config.grid import value_at
from percept.config.resolved import one_line
from percept.runner.contract import Results
from percept.runner.job import Job
from percept.runner.stored import Run


def _cell(value: Any) -> Any:
    return value if isinstance(value, int | float) else one_line(value)


def join_points(job: Job, finished: Mapping[int, Run], errors: Mapping[int, str]) -> Results:
    rows = []
    main_tables: dict[str, list[pd.DataFrame]] = {}
    measures: dict[str, None] = {}
    for index, settings in enumerate(job.point_settings):
        varied = {"point": index + 1} | {".".join(key): _cell(value_at(settings, key)) for key in job.grid}
        if index in errors:
            rows.append(varied | {"status": "failed", "error": errors[index]})
            continue
        run = finished[index]
        headline = {
            f"result.{name}" if name in varied else name: value for name, value in run.summary["headline"].items()
        }
        measures |= dict.fromkeys(headline)
        rows.append(varied | {"status": "complete"} | headline)
        table = run.table(run.tables[0])
        keys = {f"grid.{name}" if name in table else name: value for name, value in varied.items()}
        main_tables.setdefault(run.tables[0], []).append(table.assign(**keys)[[*keys, *table]])
    table = pd.DataFrame(rows)
    keys_varied = ", ".join(".".join(key) for key in job.grid)
    finding = f"{len(finished)} of {len(rows)} grid points over {keys_varied} are complete."
    measured = [name for name in measures if table[name].notna().any()]
    if measured:
        main = table[measured[0]].dropna()
        finding += f" Across them, {measured[0]} runs from {main.min():.4g} to {main.max():.4g}."
    return Results(
        finding=finding,
        headline={"points": len(finished)},
        tables={"grid": table} | {name: pd.concat(parts) for name, parts in main_tables.items()},
        summary={
            "measures": measured,
            "synthetic": any(run.summary.get("synthetic") for run in finished.values()),
            "failed": [{"point": index + 1, "error": error} for index, error in sorted(errors.items())],
        },
    )
