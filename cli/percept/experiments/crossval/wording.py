"""Held-out scores in words."""

from typing import Any

import pandas as pd

NETWORKS = "sctrnn"
NAMES = {NETWORKS: "S-CTRNN", "mean": "cell's mean", "line": "line per cell", "log_observer": "log observer"}
MEASURES = {"log_likelihood": 1, "rmse": -1}
"""With the sign of a change for the better."""
MEASURE_NAMES = {"log_likelihood": "log-likelihood", "rmse": "RMSE"}


def difference(row: dict[str, Any]) -> str:
    ends = "no interval" if pd.isna(row["low"]) else f"{row['low']:+.3g} to {row['high']:+.3g}"
    return f"{row['difference']:+.3g} ({ends})"


def _outcome(model: str, rows: list[dict[str, Any]]) -> str:
    """Such as "loses to the line per cell on RMSE"."""
    verbs = {model: "loses to", NETWORKS: "beats", "unclear": "cannot be told from"}
    on = {verb: [MEASURE_NAMES[row["measure"]] for row in rows if row["winner"] == who] for who, verb in verbs.items()}
    first, *rest = ((verb, " and ".join(measures)) for verb, measures in on.items() if measures)
    if not rest:
        return f"{first[0]} the {NAMES[model]} on {'either score' if rows[0]['winner'] == 'unclear' else 'both scores'}"
    return f"{first[0]} the {NAMES[model]} on {first[1]}" + "".join(f" but {verb} it on {name}" for verb, name in rest)


def finding(summary: dict[str, Any]) -> str:
    scores, rows = summary["scores"], summary["differences"]
    own, line = scores[NETWORKS], scores["line"]
    opening = (
        f"On held-out {'synthetic ' * summary['synthetic']}trials the S-CTRNN has a log-likelihood of "
        f"{own['log_likelihood']:.3f} per trial and an RMSE of {own['rmse']:.4g}; a line per cell has "
        f"{line['log_likelihood']:.3f} and {line['rmse']:.4g}."
    )
    if summary["data"]["subjects"] < 2:
        return f"{opening} One subject gives no interval for the difference."
    rivals = [model for model in ("line", "log_observer", "mean") if model in scores]
    outcomes = [_outcome(model, [row for row in rows if row["model"] == model]) for model in rivals]
    return f"{opening} By 95% intervals over subjects, the S-CTRNN {'; '.join(outcomes)}."
