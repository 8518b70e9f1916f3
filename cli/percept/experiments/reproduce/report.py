"""One report on all three papers."""

from dataclasses import replace

import pandas as pd

from percept.networks.summary import TrainingSummary
from percept.papers.claims import RULE
from percept.report.content import Figure, Report, Table, number
from percept.runner.stored import Run


def _evidence(paper: str, claims: pd.DataFrame, checks: pd.DataFrame) -> Table:
    rows = []
    for claim in claims.itertuples():
        own = checks[(checks.paper == paper) & (checks.claim == claim.claim)]
        cells = [
            [
                check.condition,
                check.measured,
                ("passed" if check.passed else "failed") + ("" if check.core else " (further check)"),
            ]
            for check in own.itertuples()
        ] or [[claim.untested, "", "not tested"]]
        rows += [[f"{claim.number}. {claim.claim}" if first == 0 else "", *row] for first, row in enumerate(cells)]
    return Table(f"Checks: {paper}", ["claim", "condition", "ours", "result"], rows, in_terminal=False)


def _paper_tests(run: Run) -> list[Table]:
    if "paper_tests" not in run.tables or (tests := run.table("paper_tests")).empty:
        return []
    rows = [
        [row.comparison, row.random_intercepts, number(row.chi_square, ".2f"), number(row.p, ".2g")]
        for row in tests.itertuples()
    ]
    note = (
        "Likelihood-ratio tests between linear mixed models, as in the paper. Networks are replicates of the fit, not "
        "of the people, so a test that counts them says nothing about new subjects."
    )
    header = ["comparison", "random intercepts", "χ²(1)", "p"]
    return [Table("The tests of Tsfasman et al. (2022)", header, rows, note, in_terminal=False)]


def _figures(run: Run, claims: pd.DataFrame) -> dict[tuple[str, str], Figure]:
    parts, figures = run.parts, {}
    for (part, name), rows in claims[claims.figure != ""].groupby(["part", "figure"], sort=False):
        drawn = next(figure for figure in parts[part].describe().figures if figure.name == name)
        figures[part, name] = replace(
            drawn,
            name=f"{part}_{name}",
            caption=f"For claim {', '.join(map(str, rows.number))}, from the {part} run. {drawn.caption}",
            draw=parts[part].path / "figures" / f"{name}.svg",
        )
    return figures


def describe(run: Run) -> Report:
    claims, checks = run.table("claims").astype(object).fillna(""), run.table("checks")
    claims["number"] = claims.index + 1
    figures = _figures(run, claims)
    figure_numbers = {key: str(position + 1) for position, key in enumerate(figures)}
    claims["shown_in"] = [figure_numbers.get(key, "") for key in zip(claims.part, claims.figure, strict=True)]
    papers = {str(paper): rows for paper, rows in claims.groupby("paper", sort=False)}
    header = ["", "claim", "verdict", "published", "ours", "figure"]
    columns = ["number", "claim", "verdict", "published", "measured", "shown_in"]
    verdicts = [
        Table(paper, header, rows[columns].astype(str).to_numpy().tolist(), terminal_columns=3)
        for paper, rows in papers.items()
    ]
    untested = claims[claims.verdict == "not tested"].groupby("untested", sort=False).number
    cautions = [f"Not tested (claim {', '.join(map(str, numbers))}): {why}" for why, numbers in untested]
    if train := run.parts.get("train"):
        cautions += train.summary_as(TrainingSummary).cautions()
    return Report(
        "What holds in the three papers",
        verdicts + [_evidence(paper, rows, checks) for paper, rows in papers.items()] + _paper_tests(run),
        list(figures.values()),
        [
            RULE,
            "The localization and streaming papers publish no code and leave settings out, so their claims are tested "
            "on reconstructions. Each run behind this report is under parts/, with its own config, tables, report "
            f"and methods: {', '.join(run.parts) or 'none was needed'}. The seed was {run.config.seed}.",
        ],
        cautions,
    )
