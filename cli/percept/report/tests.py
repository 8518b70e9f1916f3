"""A `tests` table as a report shows it, and the methods behind it."""

from typing import Any

import pandas as pd

from percept.report.content import Table, number, with_interval

TITLES = {
    "condition": "{}: differences between conditions",
    "group": "{}: differences between groups",
    "interaction": "{}: does the difference between conditions depend on the group?",
    "covariate": "{}: correlations with covariates",
}
SAME_PEOPLE = "Paired tests take equal subject labels in two conditions to be the same person."
METHODS = {
    "paired": "Conditions that share their subjects were compared by a paired t test.",
    "independent": "Separate subjects were compared by Welch's t test.",
    "correlation": "Correlations are Pearson's, with Fisher's intervals, and were taken within any groups.",
}


def _comparison(row: Any) -> str:
    if row.kind == "covariate":
        return f"{row.first} in {row.within} ({row.second})"
    within = f", in {row.within}" if pd.notna(row.within) and row.within else ""
    return f"{row.first} - {row.second}{within}"


def _cells(row: Any, spec: str) -> list[str]:
    people = f"{row.n_first} and {row.n_second}" if row.design == "independent" else str(row.n_first)
    outcome = [with_interval(row.effect, row.low, row.high, spec), number(row.p, ".2g"), number(row.p_holm, ".2g")]
    return [_comparison(row), row.design, people, *outcome]


def comparison_tables(tests: pd.DataFrame, measure: str, spec: str = ".3f", in_terminal: bool = True) -> list[Table]:
    """One table for each kind of test. `measure` names what was compared, as in "Regression index"."""
    tables = []
    for kind, rows in tests.groupby("kind", sort=False):
        effect = "r" if kind == "covariate" else "difference"
        header = ["comparison", "design", "subjects", f"{effect} (95% interval)", "p", "Holm's p"]
        cells = [_cells(row, spec) for row in rows.itertuples()]
        note = SAME_PEOPLE if rows.design.eq("paired").any() else ""
        tables.append(Table(TITLES[str(kind)].format(measure), header, cells, note, in_terminal))
    return tables


def comparison_methods(tests: pd.DataFrame) -> str:
    """Describes only the tests that were run. Empty if there were none."""
    ran = tests.dropna(subset="p")
    sentences = [sentence for design, sentence in METHODS.items() if ran.design.eq(design).any()]
    if ran.kind.eq("interaction").any():
        sentences.append("An interaction compares the groups' differences between two conditions.")
    if ran.kind.duplicated().any():
        sentences.append("Holm's correction was applied within each table of tests.")
    return " ".join(sentences)
