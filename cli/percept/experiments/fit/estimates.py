"""The fitted parameters: by cell, by condition and group, and the tests between those."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from percept.fitted.cells import SAMPLE, cell_groups
from percept.fitted.lineup import OBSERVED, Entry, Lineup, scale_name
from percept.paradigms.comparisons import design_tests
from percept.paradigms.magnitude.study import CELL, Study
from percept_models.fitting.parameters import Parameter
from percept_models.observers.fitter import Fits
from percept_models.observers.sequential import steady_weights
from percept_models.statistics.estimates import mean_estimate


class Measure(NamedTuple):
    """A number for each cell: a free parameter, a weight that follows from them, or one that the data show."""

    model: str
    name: str
    values: np.ndarray
    at_bound: np.ndarray
    skewed: Parameter | None

    @property
    def tested(self) -> np.ndarray:
        return self.skewed.to_search(self.values) if self.skewed else self.values


def _steady(entry: Entry, fits: Fits) -> dict[str, np.ndarray]:
    return steady_weights(entry.name, dict(zip(entry.parameters, fits.values.T, strict=True)))


def measures(lineup: Lineup, fits: Mapping[str, Fits]) -> Iterator[Measure]:
    for entry in lineup.entries:
        found = fits[entry.name]
        for axis, (name, parameter) in enumerate(entry.parameters.items()):
            if name in entry.free:
                skewed = parameter if parameter.skewed else None
                yield Measure(entry.name, name, found.values[:, axis], found.at_bound[:, axis], skewed)
        if set(entry.own_parameters) & set(entry.free):
            for name, values in _steady(entry, found).items():
                yield Measure(entry.name, name, values, np.zeros(len(values), bool), None)


def previous_weight(history: pd.DataFrame) -> Measure:
    weights = history.weight[history.lag == 1].to_numpy()
    return Measure(OBSERVED, "previous", weights, np.zeros(len(weights), bool), None)


def parameter_table(study: Study, entry: Entry, fits: Fits) -> pd.DataFrame:
    labels = study.cells.loc[study.cells.index.repeat(len(entry.parameters)), CELL]
    names = np.tile(list(entry.parameters), len(study.cells))
    columns = {"value": fits.values, "low": fits.low, "high": fits.high, "at_bound": fits.at_bound}
    table = labels.assign(parameter=names, **{name: column.ravel() for name, column in columns.items()})
    table.insert(0, "model", entry.name)
    return table.assign(fixed=np.isin(names, list(entry.fixed)))


def fit_table(study: Study, entry: Entry, fits: Fits, large: np.ndarray) -> pd.DataFrame:
    status = np.select([~large, np.isnan(fits.log_likelihood)], ["too few trials", "failed"], "fitted")
    table = study.cells[[*CELL, "trials"]].assign(
        log_likelihood=fits.log_likelihood,
        aic=2 * len(entry.free) - 2 * fits.log_likelihood,
        status=status,
        **_steady(entry, fits),
    )
    table.insert(0, "model", entry.name)
    return table


def mean_table(study: Study, found: list[Measure]) -> pd.DataFrame:
    """Over the subjects of each group and condition, leaving out failed fits and cells too small to compare."""
    samples = study.cells.assign(group=cell_groups(study))[study.cells.comparable].groupby(SAMPLE, sort=False).groups
    rows = []
    for measure in found:
        for (group, condition), members in samples.items():
            values = pd.Series(measure.values[members]).dropna()
            mean = mean_estimate(values)
            numbers = mean.value, *mean.interval(), values.median(), measure.at_bound[members].sum()
            rows.append((measure.model, measure.name, group, condition, len(values), *numbers))
    columns = ["model", "parameter", "group", "condition", "subjects", "mean", "low", "high", "median", "at_bound"]
    return pd.DataFrame(rows, columns=columns)


def comparison_table(study: Study, found: list[Measure]) -> pd.DataFrame:
    """Holm's correction runs over the tests of one kind on one parameter of one model."""
    blank = Measure("", "", np.full(len(study.cells), np.nan), np.zeros(0, bool), None)
    tables = []
    for measure in found or [blank]:
        tests = design_tests(study.by_subject(measure.tested), study.group, study.covariates)
        labels = {"model": measure.model, "parameter": measure.name, "scale": scale_name(measure.name, measure.skewed)}
        tables.append(tests.assign(**labels)[[*labels, *tests]])
    table = pd.concat(tables, ignore_index=True)
    return table if found else table.head(0)  # With every parameter fixed, the blank only gives the columns.
