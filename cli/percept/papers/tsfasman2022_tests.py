"""The likelihood-ratio tests of Tsfasman et al. (2022), made as they made them.

They give too many false alarms with few subjects, and treat networks as a sample, so nothing else in percept uses them.
"""

from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from percept.runner.stored import Run
from percept_models.sctrnn.mixed import likelihood_ratio

CONDITIONS = ["individual", "mechanical", "social"]
SWEPT = [("mechanical", 0.4), ("individual", 0.1), ("individual", 0.4), ("individual", 0.05)]
COLUMNS = ["fixed_effect", "comparison", "random_intercepts", "chi_square", "p", "singular"]

Row = tuple[str, str, str, float, float, bool]


def indices(train: Run) -> pd.DataFrame:
    """Subjects by condition and network, for those who took part in all three. People are network -1."""
    table = train.table("regression_index").query("comparable").fillna({"network": -1})
    table = table.pivot(index="subject", columns=["condition", "network"], values="regression_index")
    columns = pd.MultiIndex.from_product([CONDITIONS, table.columns.unique("network")])
    return table.reindex(columns=columns).dropna()


def _row(effect: str, comparison: str, intercepts: str, first: pd.DataFrame, second: pd.DataFrame) -> Row:
    test = likelihood_ratio(first.to_numpy(), second.to_numpy(), crossed=" and " in intercepts)
    return effect, comparison, intercepts, float(test.chi_square), float(test.p), bool(test.singular)


def _fit_tests(table: pd.DataFrame) -> Iterator[Row]:
    differences = {f"{one} - {other}": table[one] - table[other] for one, other in combinations(CONDITIONS, 2)}
    for name, own in differences.items():
        yield _row("source", f"networks against people, in {name}", "subject", own.drop(columns=-1), own[[-1]])
    for (one, first), (other, second) in combinations(differences.items(), 2):
        yield _row("contrast", f"people's {one} against {other}", "subject", first[[-1]], second[[-1]])


def _sweep_tests(table: pd.DataFrame, sweep: pd.DataFrame) -> Iterator[Row]:
    for condition, h in SWEPT:
        rows = sweep[(sweep.parameter == "prior") & np.isclose(sweep.h, h)]
        if len(rows):
            delta = rows.pivot(index="subject", columns="network", values="delta").loc[table.index]
            comparison = f"the rise at H_prior {h} against people's {condition} - social"
            yield _row("source", comparison, "subject and network", delta, (table[condition] - table["social"])[[-1]])


def _distance_tests(distances: pd.DataFrame) -> Iterator[Row]:
    for step in (0, 21):
        table = distances[distances.step == step].pivot(index="network", columns="condition", values="distance")
        comparison = f"distance in individual against social, at step {step}"
        yield _row("condition", comparison, "network", table[["individual"]], table[["social"]])


def paper_tests(parts: Mapping[str, Run]) -> pd.DataFrame:
    """`parts` holds those of train, sweep-h and dynamics that have the paper's design."""
    rows: list[Row] = []
    if "train" in parts:
        table = indices(parts["train"])
        rows += _fit_tests(table)
        if "sweep-h" in parts:
            rows += _sweep_tests(table, parts["sweep-h"].table("sweep"))
    if "dynamics" in parts:
        rows += _distance_tests(parts["dynamics"].table("distances"))
    return pd.DataFrame(rows, columns=COLUMNS)
