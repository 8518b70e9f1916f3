"""From what the probe found in each run to tidy tables."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from percept.experiments.localize.columns import ROUNDING, whole_steps, with_interval_columns
from percept.experiments.localize.probing import Schedule
from percept_models.localization.life import Probed
from percept_models.localization.measures import age_of_gain
from percept_models.localization.probe import DOMINANT_WEIGHT

MEASURES = ("sd", "weight", "switching", "joint_dominance")


def probe_tables(
    schedule: Schedule, probed: Mapping[str, Probed], contrast: Mapping[str, Probed], seed: int
) -> dict[str, pd.DataFrame]:
    agents, conflicts, positions = list(probed), schedule.probe.conflicts, schedule.probe.world.positions
    every_age = Probed(*(np.stack(each, axis=1) for each in zip(*probed.values(), strict=True)))
    found = Probed(*(each[:, :, np.isin(schedule.all_ages, schedule.ages)] for each in every_age))
    # Dominance is measured on the trials with no conflict.
    found = found._replace(joint_dominance=np.where(np.equal(conflicts, 0), found.joint_dominance[..., None], np.nan))
    per_run = {name: getattr(found, name) for name in MEASURES}
    cells = {"agent": agents, "age": schedule.ages, "conflict": conflicts}
    benchmarks = schedule.probe.benchmarks()
    tables = {
        "probe": _name_dominant_senses(
            _means(cells, per_run), [sensor.name for sensor in schedule.probe.world.sensors]
        ),
        "gain": _gain(probed, np.array(schedule.all_ages), benchmarks["best sense"].sd, seed),
        "probe_sd": _means({"agent": agents, "age": schedule.all_ages}, {"sd": every_age.sd[..., 0]}),
        "probe_answers": _means(cells | {"error": range(1 - positions, positions)}, {"probability": found.errors}),
        "probe_runs": _grid(cells | {"run": range(len(found.sd))}).assign(
            **{name: np.moveaxis(values, 0, -1).ravel() for name, values in per_run.items()}
        ),
        "probe_benchmarks": pd.DataFrame(
            [(policy, *benchmark) for policy, benchmark in benchmarks.items()], columns=["policy", "sd", "weight"]
        ),
    }
    if schedule.contrast:
        sd = np.stack([own.sd[..., 0] for own in contrast.values()], axis=1)
        tables["probe_contrast"] = _means({"agent": list(contrast), "age": schedule.ages}, {"sd": sd}).assign(
            best_sense=schedule.contrast.benchmarks()["best sense"].sd
        )
    return {name: table.round(ROUNDING) for name, table in tables.items()}


def _grid(axes: Mapping[str, object]) -> pd.DataFrame:
    return pd.MultiIndex.from_product(list(axes.values()), names=list(axes)).to_frame(index=False)


def _means(axes: Mapping[str, object], measures: Mapping[str, NDArray]) -> pd.DataFrame:
    """Each measure has the runs first, and then these axes."""
    table = _grid(axes)
    for name, values in measures.items():
        table = table.assign(**with_interval_columns(name, values.reshape(len(values), -1)))
    return table


def _name_dominant_senses(table: pd.DataFrame, sensors: list[str]) -> pd.DataFrame:
    dominant = pd.Series(None, table.index, "str")
    dominant[table.weight > DOMINANT_WEIGHT], dominant[table.weight < 1 - DOMINANT_WEIGHT] = sensors
    table.loc[dominant.notna(), ["switching", "switching_low", "switching_high"]] = np.nan
    return table.assign(dominant=dominant)


def _gain(probed: Mapping[str, Probed], ages: NDArray, best_sense: float, seed: int) -> pd.DataFrame:
    rows = []
    for label, own in probed.items():
        age = age_of_gain(own.sd[..., 0], ages, best_sense, seed)
        dominance = np.interp(np.log(age.value), np.log(ages), own.joint_dominance.mean(axis=0), right=np.nan)
        rows.append((label, *age, dominance))
    return whole_steps(pd.DataFrame(rows, columns=["agent", "age", "low", "high", "joint_dominance"]), "age")
