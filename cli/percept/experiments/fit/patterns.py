"""What the data show without a model, and the same summaries of each model's predictions."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.special import gammaln

from percept.fitted.cells import SAMPLE, cell_groups, trial_rows
from percept.fitted.lineup import FEWEST_WITH_NEIGHBOURS, OBSERVED
from percept.paradigms.magnitude.study import CELL, Study
from percept_models.observers import Trials
from percept_models.observers.history import LAGS, history_weights
from percept_models.statistics.estimates import mean_estimate

MOST_LEVELS, BINS = 12, 8

Predictions = Mapping[str, tuple[np.ndarray, np.ndarray]]
"""By model: the mean and the SD on each of a study's trials."""


def _bins(stimulus: pd.Series) -> pd.Series:
    if stimulus.nunique() <= MOST_LEVELS:
        return stimulus.rank(method="dense")
    return pd.qcut(stimulus, BINS, labels=False, duplicates="drop").astype(float)


def _over_subjects(values: pd.Series, prefix: str = "") -> pd.DataFrame:
    """The mean and its 95% interval, for values whose index has a level `subject`."""
    people = values.unstack("subject")
    estimate = mean_estimate(people)
    low, high = estimate.interval()
    columns = {prefix or "mean": estimate.value, f"{prefix}_low".lstrip("_"): low, f"{prefix}_high".lstrip("_"): high}
    return pd.DataFrame(columns, people.index)


def _without_trend(values: pd.Series, trials: pd.DataFrame, keys: list[pd.Series]) -> pd.Series:
    """Moves each value along its cell's slope to its bin's mean stimulus, so that a wide bin is not taken for noise."""
    stimulus, cell = trials.stimulus, trials.cell
    centred = stimulus - stimulus.groupby(cell).transform("mean")
    slope = (centred * values).groupby(cell).transform("sum") / (centred**2).groupby(cell).transform("sum")
    return values - slope * (stimulus - stimulus.groupby(keys).transform("mean"))


def curves(study: Study, predictions: Predictions) -> pd.DataFrame:
    """The mean and SD of responses to each stimulus, or bin of stimuli, taken per subject and then averaged."""
    trials = study.trials[study.cells.comparable.to_numpy()[study.trials.cell]]
    trials = trials.assign(group=cell_groups(study)[trials.cell])
    bins = trials.groupby(SAMPLE).stimulus.transform(_bins).rename("bin")
    keys = [trials.group, trials.condition, bins, trials.subject]
    stimulus = trials.stimulus.groupby(keys).mean()
    responses = _without_trend(trials.response, trials, keys).groupby(keys)
    count = responses.count().where(lambda n: n > 1)
    # c4: by how much the SD of so few normal values falls short on average.
    shortfall = np.sqrt(2 / (count - 1)) * np.exp(gammaln(count / 2) - gammaln((count - 1) / 2))
    sources = {OBSERVED: (responses.mean(), responses.std() / shortfall)}
    for name, (mean, sd) in predictions.items():
        means = _without_trend(pd.Series(mean).loc[trials.index], trials, keys).groupby(keys)
        variances = pd.Series(sd**2).loc[trials.index].groupby(keys)
        sources[name] = means.mean(), np.sqrt(variances.mean() + means.var())
    tables = [
        pd.concat(
            [
                stimulus.groupby([*SAMPLE, "bin"]).mean(),
                _over_subjects(mean),
                _over_subjects(mean - stimulus, "error"),
                _over_subjects(sd, "sd"),
            ],
            axis=1,
        )
        for mean, sd in sources.values()
    ]
    return pd.concat(tables, keys=list(sources), names=["source"]).droplevel("bin").reset_index()


def history(study: Study, cells: Sequence[Trials], predictions: Predictions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cell's weights, and their means over subjects. Group and condition are empty for the mean of all."""
    sources = [OBSERVED, *predictions]
    responses = np.column_stack([study.trials.response, *(mean for mean, _ in predictions.values())])
    weights = [
        history_weights(cell, responses[rows], FEWEST_WITH_NEIGHBOURS)
        for cell, rows in zip(cells, trial_rows(study), strict=True)
    ]
    labels = study.cells.assign(group=cell_groups(study)).loc[study.cells.index.repeat(len(LAGS))]
    index = pd.MultiIndex.from_frame(labels[["group", *CELL]].assign(lag=np.tile(LAGS, len(cells))))
    table = pd.DataFrame(np.concatenate(weights), index, pd.Index(sources, name="source"))
    each = table[labels.comparable.to_numpy()].stack().reorder_levels(["source", *SAMPLE, "lag", "subject"])
    pooled = pd.concat({("", ""): each.groupby(["source", "lag", "subject"]).mean()}, names=SAMPLE)
    both = pd.concat([each, pooled.reorder_levels(each.index.names)])
    people = both.unstack("subject")
    means = _over_subjects(both).assign(p=mean_estimate(people).p, subjects=people.count(axis=1))
    return table[OBSERVED].droplevel("group").rename("weight").reset_index(), means.loc[sources].reset_index()
