"""Turn the tasks' results into tidy tables, one section at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.stream.config import Config
from percept.experiments.stream.fit_tables import tabulate_fit
from percept.experiments.stream.fit_tasks import FitTask
from percept.experiments.stream.listeners import Listeners
from percept.experiments.stream.simulation import BuildupTask, MapTask, SwitchingTask
from percept.experiments.stream.switching_tables import tabulate_switching
from percept.report.content import number
from percept.runner.contract import Arrays, Plan, Results
from percept_models.streaming import curves
from percept_models.streaming.mixture import FEWEST_TONES


def _times(value: float | None, factor: float) -> float | None:
    return None if value is None else value * factor


def _boundary_note(p: np.ndarray, window: int, boundary: float | None, width: float | None) -> str:
    if window < FEWEST_TONES:
        return f"always integrated: memory holds fewer than {FEWEST_TONES} tones"
    if boundary is None:
        return "no boundary: P " + ("stays below 0.5" if p.max() < 0.5 else "is at least 0.5 from the start")
    return "no width: P does not rise from 0.2 to 0.8" if width is None else ""


def _boundary(config: Config, task: MapTask, df: np.ndarray, p: np.ndarray) -> dict[str, Any]:
    boundary, width = curves.crossing(df, p, 0.5), curves.width(df, p)
    low, high = (None, None) if boundary is None else curves.crossing_limits(df, p, 0.5, task.trials)
    narrowest, widest = (None, None) if width is None else curves.width_limits(df, p, task.trials)
    window = task.listener.window(task.timing.soa)
    return {
        "w": task.w,
        "soa": task.timing.soa,
        "boundary": boundary,
        "width": width,
        "boundary_low": low,
        "boundary_high": high,
        "width_low": narrowest,
        "width_high": widest,
        "window": window,
        "soa_ms": task.timing.soa_ms,
        "boundary_semitones": _times(boundary, config.units.semitones),
        "width_semitones": _times(width, config.units.semitones),
        "note": _boundary_note(p, window, boundary, width),
    }


def _map_finding(config: Config, edges: Sequence[dict[str, Any]]) -> str:
    """In the units that the user gave."""
    timing = f"{edges[0]['soa_ms']:g} ms" if config.map.soa_ms else f"soa {edges[0]['soa']:g}"
    column, unit = ("boundary_semitones", "semitones") if config.map.semitones else ("boundary", "units of df")
    found = ", ".join(f"{number(edge[column], '.2f', 'not crossed')} (W {edge['w']})" for edge in edges)
    return f"At {timing}, the boundary between one stream and two, in {unit}, is {found}."


def _tabulate_map(config: Config, done: Sequence[tuple[MapTask, Arrays]]) -> Results:
    columns: dict[tuple[str, str, float], list[tuple[MapTask, Arrays]]] = {}
    for task, result in done:
        columns.setdefault((task.table, task.w, task.timing.soa), []).append((task, result))
    points: list[tuple[Any, ...]] = []
    edges: dict[str, list[dict[str, Any]]] = {"map": [], "w_scan": []}
    for pieces in columns.values():
        task = pieces[0][0]
        rows = [spacing for piece, _ in pieces for spacing in piece.spacings]
        p = np.concatenate([result["p"] for _, result in pieces])
        edges[task.table].append(_boundary(config, task, np.array(rows)[:, 0], p))
        if task.table == "map":
            points += [(task.w, *task.timing, *row, share) for row, share in zip(rows, p, strict=True)]
    tables = {
        "boundaries": pd.DataFrame(edges["map"]),
        "map": pd.DataFrame(points, columns=["w", "soa", "soa_ms", "df", "semitones", "p_segregated"]),
    }
    if edges["w_scan"]:
        tables["w_scan"] = pd.DataFrame(edges["w_scan"])
    soas = list(dict.fromkeys(edge["soa"] for edge in edges["map"]))
    middle = [edge for edge in edges["map"] if edge["soa"] == soas[(len(soas) - 1) // 2]]
    units = [("df", "boundary"), ("semitones", "boundary_semitones")]
    return Results(
        _map_finding(config, middle),
        {f"boundary in {unit}": middle[0][column] for unit, column in units[:: -1 if config.map.semitones else 1]}
        | {"width in df": middle[0]["width"], "boundary's soa": middle[0]["soa"]},
        tables,
        {"headline_at": {key: middle[0][key] for key in ("w", "soa")}},
    )


def _tabulate_buildup(config: Config, done: Sequence[tuple[BuildupTask, Arrays]]) -> Results:
    landmarks: list[dict[str, Any]] = []
    timing = done[0][0].timing
    for task, result in done:
        plateau, half_rise = curves.plateau(result["p"]), curves.half_rise(result["p"])
        note = "" if half_rise is not None else "no half-rise: P does not rise through half the plateau"
        landmarks.append(
            {"w": task.w, **task.spacing._asdict(), "plateau": plateau, "half_rise": half_rise}
            | {"half_rise_seconds": _times(half_rise, timing.seconds_per_tone), **timing._asdict()}
            | {"note": f"no plateau: it needs {curves.PLATEAU_TONES} tones" if plateau is None else note}
        )
    per_curve, tones = pd.DataFrame(landmarks), config.buildup.tones
    points = per_curve.loc[per_curve.index.repeat(tones), ["w", "df", "semitones"]].reset_index(drop=True)
    points["tone"] = np.tile(np.arange(1, tones + 1), len(done))
    points["seconds"] = (points.tone * timing.seconds_per_tone).round(9)
    points["p_segregated"] = np.concatenate([result["p"] for _, result in done])
    ends = points.p_segregated[points.tone == tones]
    reach = f"{ends.min():.2f}" if ends.min() == ends.max() else f"between {ends.min():.2f} and {ends.max():.2f}"
    first = landmarks[0]
    return Results(
        f"By tone {tones}, P(segregated) is {reach}.",
        {"half-rise tone": first["half_rise"], "plateau": first["plateau"], "plateau's df": first["df"]},
        {"buildup": points, "buildup_landmarks": per_curve},
        {"headline_at": {key: first[key] for key in ("w", "df")}},
    )


def tabulate(plan: Plan[Config, Listeners | None], results: Sequence[Arrays]) -> Results:
    def done(kind: type) -> list[Any]:
        return [pair for pair in zip(plan.tasks, results, strict=True) if isinstance(pair[0], kind)]

    config = plan.config
    makers = {
        "map": lambda: _tabulate_map(config, done(MapTask)),
        "buildup": lambda: _tabulate_buildup(config, done(BuildupTask)),
        "switching": lambda: tabulate_switching(config, *done(SwitchingTask)[0]),
        "fit": lambda: tabulate_fit(config, plan.inputs, done(FitTask)),
    }
    parts = {section: makers[section]() for section in config.sections}
    cautions = [*plan.notices, *(caution for part in parts.values() for caution in part.summary.get("cautions", ()))]
    return Results(
        finding=" ".join(part.finding for part in parts.values()),
        headline={name: value for part in parts.values() for name, value in part.headline.items()},
        tables={name: table for part in parts.values() for name, table in part.tables.items()},
        summary={section: part.summary for section, part in parts.items()} | {"cautions": cautions},
    )
