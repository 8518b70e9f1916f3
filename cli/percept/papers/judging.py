"""From a paper's table of claims to verdicts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from percept.papers.claims import Check, Claim
from percept.runner.stored import Run


class Row(NamedTuple):
    claim: str
    checks: Callable[..., Iterable[Check]]
    """It is given the finished run of each of `parts`."""
    parts: Sequence[str]
    figure: str
    """Of the first part."""
    published: str = ""


def judged(rows: Iterable[Row], parts: Mapping[str, Run], obstacle: Callable[[str], str]) -> list[Claim]:
    """`obstacle(part)` says why the claims that rest on a part cannot be tested, and is empty if they can."""
    claims = []
    for row in rows:
        if untested := next(filter(None, map(obstacle, row.parts)), ""):
            claims.append(Claim(row.claim, row.published, untested=untested))
        else:
            checks = list(row.checks(*(parts[name] for name in row.parts)))
            claims.append(Claim(row.claim, row.published, checks, (row.parts[0], row.figure)))
    return claims
