"""Matches in words."""

from typing import Any

import pandas as pd

from percept.report.content import number

MOST_IN_A_SENTENCE = 4
MOST_TESTED = 12


def percent(level: float) -> str:
    return f"{100 * level:.{3 if level < 0.999 else 6}g}%"


def interval(row: Any) -> str:
    if row.status != "matched":
        return "none"
    return f"{number(row.low, '.3g', 'below the range')} to {number(row.high, '.3g', 'above the range')}"


def _clause(row: Any) -> str:
    if pd.isna(row.h):
        return f"{row.condition} has no match within the swept range"
    if row.status == "no interval":
        return f"{row.condition} is matched at H_prior {row.h:.3g} (no interval from one subject)"
    doubt = "" if row.differs else "; no clear difference"
    return f"{row.condition} is matched at H_prior {row.h:.3g} ({percent(row.level)} interval {interval(row)}{doubt})"


def finding(prior_matches: pd.DataFrame, summary: dict[str, Any]) -> str:
    opening = "On synthetic data and starting" if summary["synthetic"] else "Starting"
    if prior_matches.empty:
        return "The study has only one condition, so there is no match. The sweeps show how H would move its index."
    clauses = [_clause(row) for row in prior_matches.head(MOST_IN_A_SENTENCE).itertuples()]
    if len(prior_matches) > len(clauses):
        clauses.append(f"the table has {len(prior_matches) - len(clauses)} more")
    warning = " The networks fit poorly, so these matches are unreliable." * summary["training"]["poor_fit"]
    return f"{opening} from the {summary['reference']} condition, {'; '.join(clauses)}.{warning}"
