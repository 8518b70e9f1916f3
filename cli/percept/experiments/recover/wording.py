"""Recovery in words."""

from typing import Any

from percept.report.content import number


def span(low: float | None, high: float | None) -> str:
    return f"{number(low, '.3g', 'beyond the range')} to {number(high, '.3g', 'beyond the range')}"


def finding(summary: dict[str, Any]) -> str:
    first, *others = summary["designs"]
    opening = "Starting from synthetic data, in" if summary["synthetic"] else "In"
    count = f"{first['subjects']:,} subjects"
    people = f"{count} in both conditions" if summary["paired"] else f"two groups of {count}"
    return (
        f"{opening} simulated studies of {people} and {first['trials']:,} trials per cell, "
        f"a true H_prior of {first['true_h']:g} was estimated as {number(first['median'], '.3g', 'beyond the range')} "
        f"(median), with a typical 95% interval of {span(first['median_low'], first['median_high'])}. The intervals "
        f"covered it in {first['coverage']:.0%} of the studies, and {first['power']:.0%} found a difference from H = 1."
        + f" The table has {len(others)} more."
        * bool(others)
    )
