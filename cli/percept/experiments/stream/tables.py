"""Turn the tasks' results into tidy tables, one section at a time. Each answers in the units that it was given."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from percept.experiments.stream.config import Config
from percept.experiments.stream.curve_tables import Done, tabulate_curves
from percept.experiments.stream.curve_tasks import CurveTask
from percept.experiments.stream.rival_tables import tabulate_rivals
from percept.experiments.stream.rival_tasks import RenewalTask, SimulatorTask
from percept.experiments.stream.searching import uncertainty_of
from percept.experiments.stream.simulation import BuildupTask, MapTask, SwitchingTask
from percept.experiments.stream.summary import Summary
from percept.experiments.stream.tasks import Listeners
from percept.paradigms.streaming.curves import Curves
from percept.paradigms.streaming.landmarks import Boundary, find_boundary, find_rise, times
from percept.paradigms.streaming.switching import switching_tables
from percept.report.content import Uncertainty, number
from percept.runner.contract import Arrays, Plan, Results
from percept_models.statistics.estimates import Estimate

Kind = TypeVar("Kind")


def _tabulate_map(config: Config, done: Sequence[tuple[MapTask, Arrays]]) -> Results:
    columns: dict[tuple[str, str, float], list[tuple[MapTask, Arrays]]] = {}
    for task, result in done:
        columns.setdefault((task.table, task.w, task.timing.soa), []).append((task, result))
    points = []
    edges: dict[str, list[Boundary]] = {"map": [], "w_scan": []}
    for pieces in columns.values():
        task = pieces[0][0]
        rows = [spacing for piece, _ in pieces for spacing in piece.spacings]
        df, p = np.array([row.df for row in rows]), np.concatenate([result["p"] for _, result in pieces])
        window = task.listener.window(task.timing.soa)
        edges[task.table].append(find_boundary(task.w, task.timing, window, df, p, task.trials, config.units.semitones))
        if task.table == "map":
            points += [(task.w, *task.timing, *row, share) for row, share in zip(rows, p, strict=True)]
    tables = {
        "boundaries": pd.DataFrame(edges["map"]),
        "map": pd.DataFrame(points, columns=["w", "soa", "soa_ms", "df", "semitones", "p_segregated"]),
    }
    if edges["w_scan"]:
        tables["w_scan"] = pd.DataFrame(edges["w_scan"])

    answer, soas = config.map.answer, list(dict.fromkeys(edge.soa for edge in edges["map"]))
    middle = [edge for edge in edges["map"] if edge.soa == soas[(len(soas) - 1) // 2]]
    first, scale, unit = middle[0], config.units.semitones if answer.in_semitones else 1, answer.separation.unit
    timing = answer.soa.said(getattr(first, answer.soa.column))
    found = ", ".join(f"{number(times(edge.boundary, scale), '.2f', 'not crossed')} (W {edge.w})" for edge in middle)
    headline = {
        f"Boundary ({unit})": (first.boundary, first.boundary_low, first.boundary_high),
        f"Width of the boundary ({unit})": (first.width, first.width_low, first.width_high),
    }
    return Results(
        f"At an SOA of {timing}, the boundary between one stream and two, in {unit}, is {found}.",
        {name: times(value, scale) for name, (value, _, _) in headline.items()},
        tables,
        Summary(headline_at={"map": f"W {first.w}, SOA {timing}"}),
        uncertainty={
            name: Uncertainty(times(low, scale), times(high, scale)) for name, (_, low, high) in headline.items()
        },
    )


def _tabulate_buildup(config: Config, done: Sequence[tuple[BuildupTask, Arrays]]) -> Results:
    rises = [find_rise(task.w, task.timing, task.spacing, result["p"]) for task, result in done]
    per_curve, tones, answer = pd.DataFrame(rises), config.buildup.tones, config.buildup.answer
    points = per_curve.loc[per_curve.index.repeat(tones), ["w", "df", "semitones"]].reset_index(drop=True)
    points["tone"] = np.tile(np.arange(1, tones + 1), len(done))
    points["seconds"] = (points.tone * done[0][0].timing.seconds_per_tone).round(9)
    points["p_segregated"] = np.concatenate([result["p"] for _, result in done])
    ends = points.p_segregated[points.tone == tones]
    reach = f"{ends.min():.2f}" if ends.min() == ends.max() else f"between {ends.min():.2f} and {ends.max():.2f}"
    first, separation = rises[0], answer.separation
    half_rise = first.half_rise_seconds if answer.in_ms else first.half_rise
    return Results(
        f"After {answer.time.said(points[answer.time.column].max())}, the chance of two streams is {reach}.",
        {f"Half-rise ({answer.time.unit})": half_rise, "Plateau (share of trials)": first.plateau},
        {"buildup": points, "buildup_landmarks": per_curve},
        Summary(headline_at={"buildup": f"W {first.w}, {separation.said(getattr(first, separation.column))}"}),
    )


def _tabulate_switching(config: Config, task: SwitchingTask, result: Arrays) -> Results:
    answer, holds = config.switching.answer, config.switching.hold
    tables = switching_tables(result, holds, task.timing, task.spacing)
    scale = task.timing.seconds_per_tone if answer.in_ms else 1
    headline: dict[str, float | None] = {}
    uncertainty, said = {}, []
    for row in tables["switching"].astype({"mean_tones": float, "mean_tones_se": float}).itertuples():
        name = f"Mean interval{f' with hold {row.hold}' if len(holds) > 1 else ''} ({answer.time.unit})"
        mean = Estimate(row.mean_tones * scale, row.mean_tones_se * scale, row.intervals - 1)
        headline[name], uncertainty[name] = float(mean.value), uncertainty_of(mean)
        if row.intervals:
            said.append(f"lasts {answer.time.said(float(mean.value), '.1f')} on average with hold {row.hold}")
        else:
            said.append(f"{'switches once' if row.switches else 'never switches'} with hold {row.hold}")
    separation = answer.separation.said(getattr(task.spacing, answer.separation.column))
    return Results(f"At {separation}, the percept {' and '.join(said)}.", headline, tables, uncertainty=uncertainty)


def tabulate(plan: Plan[Config, Listeners], results: Sequence[Arrays]) -> Results:
    config, listeners = plan.config, plan.inputs

    def done(kind: type[Kind]) -> list[tuple[Kind, Arrays]]:
        return [(task, result) for task, result in zip(plan.tasks, results, strict=True) if isinstance(task, kind)]

    def fit() -> Results:
        assert listeners is not None
        if isinstance(listeners, Curves):
            return tabulate_curves(config, listeners, [Done(*pair) for pair in done(CurveTask)])
        return tabulate_rivals(config, listeners, [*done(RenewalTask), *done(SimulatorTask)])

    makers = {
        "map": lambda: _tabulate_map(config, done(MapTask)),
        "buildup": lambda: _tabulate_buildup(config, done(BuildupTask)),
        "switching": lambda: _tabulate_switching(config, *done(SwitchingTask)[0]),
        "fit": fit,
    }
    parts = [makers[section]() for section in config.sections]
    summaries = [part.summary for part in parts if isinstance(part.summary, Summary)]
    fitted = next((summary for summary in summaries if summary.data), Summary())
    return Results(
        finding=" ".join(part.finding for part in parts),
        headline={name: value for part in parts for name, value in part.headline.items()},
        tables={name: table for part in parts for name, table in part.tables.items()},
        summary=replace(
            fitted,
            headline_at={section: curve for summary in summaries for section, curve in summary.headline_at.items()},
            cautions=[*plan.notices, *fitted.cautions],
        ),
        uncertainty={name: each for part in parts for name, each in part.uncertainty.items()},
    )
