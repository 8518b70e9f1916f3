"""A fit's result in a few sentences."""

from collections.abc import Mapping

import pandas as pd

from percept.fitted.lineup import OBSERVED
from percept.fitted.ranking import verdict
from percept.fitted.stored import FitSummary
from percept.report.content import counted, listed, with_interval

LEVEL = 0.05
MOST_NAMED, MOST_VALUES = 2, 4
KINDS = {"condition": "conditions", "group": "groups"}


def pooled_history(means: pd.DataFrame) -> pd.DataFrame:
    """The observed weights, averaged over each subject's conditions, by lag."""
    return means[(means.source == OBSERVED) & (means.condition.fillna("") == "")].set_index("lag")


def _differences(tests: pd.DataFrame, kind: str) -> str:
    """Such as "differs between groups (A - B in short: ...)"."""
    rows = tests[(tests.kind == kind) & tests.p.notna()].sort_values("p", kind="stable")
    if rows.empty:
        return ""
    clear = rows[rows.p_holm < LEVEL]
    p = "Holm's p" if len(rows) > 1 else "p"
    shown = [
        f"{row.first} - {row.second}{f' in {row.within}' if row.within else ''}: "
        f"{with_interval(row.effect, row.low, row.high, '.3g')}, {p} = {row.p_holm:.2g}"
        for row in (clear.head(MOST_NAMED) if len(clear) else rows.head(1)).itertuples()
    ]
    if len(clear) > MOST_NAMED:
        shown.append(f"and {len(clear) - MOST_NAMED} more")
    if len(clear):
        return f"differs between {KINDS[kind]} [{'; '.join(shown)}]"
    return f"shows no clear difference between {KINDS[kind]} [{'the closest is ' if len(rows) > 1 else ''}{shown[0]}]"


def _own_values(cells: pd.DataFrame) -> str:
    """One subject's estimates, with their profile intervals."""
    fitted = cells.dropna(subset="value")
    shown = [
        with_interval(row.value, row.low, row.high, ".3g") + (f" in {row.condition}" if len(cells) > 1 else "")
        for row in fitted.head(MOST_VALUES).itertuples()
    ]
    if len(fitted) > MOST_VALUES:
        shown.append(f"as tabled in {counted(len(fitted) - MOST_VALUES, 'more condition')}")
    return listed(shown)


def _parameter_sentence(summary: FitSummary, tables: Mapping[str, pd.DataFrame]) -> str:
    if summary.lead is None:
        return ""
    model, name = summary.lead
    cells, means, tests = (
        rows[(rows.model == model) & (rows.parameter == name)]
        for rows in (tables["parameters"], tables["means"], tables["tests"])
    )
    if summary.data.subjects == 1:
        return f"In {model}, {name} is {_own_values(cells)}."
    if summary.data.conditions == 1:
        tests = tests.assign(within="")
    if clauses := [clause for kind in KINDS if (clause := _differences(tests, kind))]:
        return f"In {model}, {tests.scale.iloc[0]} {', and '.join(clauses)}."
    if len(means) > 1:
        return ""
    (row,) = means.itertuples()
    if summary.lineup[model].parameters[name].skewed:
        return f"In {model}, the median {name} is {row.median:.3g}."
    return f"In {model}, the mean {name} is {with_interval(row.mean, row.low, row.high, '.3g')}."


def _history_sentence(means: pd.DataFrame | None) -> str:
    if means is None or (pooled := pooled_history(means))["mean"].isna().all():
        return ""
    previous, following = (with_interval(*pooled.loc[lag, ["mean", "low", "high"]]) for lag in (1, -1))
    weights = f"The previous stimulus has a weight of {previous} in the response, and the next one, a control,"
    untested = "; with one subject, neither is tested" if pooled.subjects.max() == 1 else ""
    return f"{weights} {following}{untested}."


def finding(summary: FitSummary, tables: Mapping[str, pd.DataFrame]) -> str:
    data, names = summary.data, summary.lineup.names
    fitted = names[0] if len(names) == 1 else counted(len(names), "model")
    sentences = [
        f"Fitted {fitted} to {counted(data.subjects, 'subject')} of {data.name}.",
        verdict(tables["models"], "By AIC"),
        _parameter_sentence(summary, tables),
        _history_sentence(tables.get("history_means")),
    ]
    return " ".join(filter(None, sentences))
