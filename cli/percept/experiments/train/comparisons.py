"""Effects and mixed-model tests as rows of a `tests` table, for train, sweep-h and dynamics."""

from collections.abc import Iterable
from itertools import combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from percept.experiments.train.wording import MOST_CONDITIONS_FOR_CONTRASTS, MOST_PAIRS
from percept_models.sctrnn.mixed import likelihood_ratio, mean_effect

COLUMNS = ["n", "first_mean", "second_mean", "effect", "low", "high", "dz", "chi_square", "p", "status"]
FEWEST_UNITS = 3


def compare(first: np.ndarray, second: np.ndarray, unit: str, *, crossed: bool = False) -> list[dict[str, Any]]:
    """One row for each comparison. The arrays are comparisons by units by columns; incomplete units are left out.

    The effect averages each unit's columns first, so its interval gains nothing from more networks per subject.
    """
    complete = ~(np.isnan(first).any((0, 2)) | np.isnan(second).any((0, 2)))
    first, second, count = first[:, complete], second[:, complete], int(complete.sum())
    values: dict[str, Any] = dict.fromkeys(COLUMNS, np.nan) | {"n": count}
    if count:
        values |= {"first_mean": first.mean((1, 2)), "second_mean": second.mean((1, 2))}
        values |= zip(("effect", "low", "high", "dz"), mean_effect(first.mean(2) - second.mean(2)), strict=True)
    if count < FEWEST_UNITS:
        values["status"] = f"not tested: needs {FEWEST_UNITS} {unit}s with both values, and has {count}"
    else:
        test = likelihood_ratio(first, second, crossed=crossed)
        outcomes = [np.isnan(test.chi_square), test.singular], ["not tested: the fit has no maximum", "singular fit"]
        values |= {"chi_square": test.chi_square, "p": test.p, "status": np.select(*outcomes, "fitted")}
    columns = (np.broadcast_to(column, len(first)).tolist() for column in values.values())
    return [dict(zip(values, row, strict=True)) for row in zip(*columns, strict=True)]


def condition_pairs(conditions: Iterable[str]) -> list[tuple[str, str]]:
    return list(islice(combinations(conditions, 2), MOST_PAIRS))


def contrast_tests(cells: pd.DataFrame, model: np.ndarray) -> pd.DataFrame:
    """The tests of the paper's Fig. 4. `model` is the regression index as networks by cells."""
    (subject, subjects), (condition, conditions) = pd.factorize(cells.subject), pd.factorize(cells.condition)
    indices = {}
    for number, name in enumerate(conditions[: MOST_PAIRS + 1]):
        own = condition == number
        indices[name] = np.full((1, len(subjects), 1 + len(model)), np.nan)
        indices[name][0, subject[own]] = np.column_stack([cells.regression_index[own], model[:, own].T])
    rows, observed = [], {}
    for one, other in condition_pairs(conditions):
        name, difference = f"{one} - {other}", indices[one] - indices[other]
        observed[one, other] = name, difference[..., :1]
        [conditions_row] = compare(indices[one][..., :1], indices[other][..., :1], "subject")
        [source_row] = compare(difference[..., 1:], difference[..., :1], "subject")
        rows.append({"fixed_effect": "condition", "first": one, "second": other} | conditions_row)
        rows.append({"fixed_effect": "source", "first": f"model {name}", "second": f"observed {name}"} | source_row)
    if len(conditions) <= MOST_CONDITIONS_FOR_CONTRASTS:
        for (first, first_values), (second, second_values) in combinations(observed.values(), 2):
            [row] = compare(first_values, second_values, "subject")
            rows.append({"fixed_effect": "contrast", "first": first, "second": second} | row)
    return pd.DataFrame(rows, columns=["fixed_effect", "first", "second", *COLUMNS])
