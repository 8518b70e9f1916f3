"""The verdict on each claim."""

from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from percept.experiments.reproduce.config import Config
from percept.networks.summary import TrainingSummary
from percept.papers import daee2014 as localization
from percept.papers import kashino2013 as streaming
from percept.papers import tsfasman2022 as sctrnn
from percept.runner.contract import Plan, Results
from percept.runner.stored import Run

PAPERS = {"sctrnn": sctrnn, "localization": localization, "streaming": streaming}
VERDICTS = ("holds", "partly", "does not hold", "not tested")


def tabulate(plan: Plan[Config, None], runs: Sequence[Run]) -> Results:
    parts = {run.path.name: run for run in runs}
    claims, checks = [], []
    for paper in (PAPERS[model] for model in plan.config.models):
        for claim in paper.claims(parts):
            part, figure = claim.figure if claim.figure and claim.checks else (None, None)
            named = {"paper": paper.PAPER, "claim": claim.claim}
            measured = "; ".join(check.measured for check in claim.checks)
            judged = {"published": claim.published, "measured": measured, "verdict": claim.verdict}
            claims.append(named | judged | {"untested": claim.untested, "part": part, "figure": figure})
            checks += [named | asdict(check) for check in claim.checks]
    table = pd.DataFrame(claims)
    counts = {verdict: int(table.verdict.eq(verdict).sum()) for verdict in VERDICTS}
    tally = ", ".join(f"{verdict}: {count}" for verdict, count in counts.items())
    columns = ["paper", "claim", "condition", "measured", "passed", "core"]
    size = " from quick runs" if plan.config.quick else ""
    data = (
        f" The S-CTRNN's are judged on {parts['train'].summary_as(TrainingSummary).data.name}."
        if "train" in parts
        else ""
    )
    return Results(
        f"Verdicts on {len(table)} claims{size}. {tally.capitalize()}.{data}",
        counts,
        {"claims": table, "checks": pd.DataFrame(checks, columns=columns), "paper_tests": sctrnn.own_tests(parts)},
    )
