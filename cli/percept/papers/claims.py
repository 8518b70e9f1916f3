"""A paper's claim, and the one rule that turns measurements into a verdict on it."""

from collections.abc import Sequence
from dataclasses import dataclass

RULE = (
    "Each claim is split into checks, each with a stated condition. A claim holds if all its checks pass. "
    "It does not hold if a core check fails, and holds partly if only a further check fails. "
    "It is not tested if a run that it needs is missing or too small. "
    "The checks and their thresholds were set once the results were known, so the verdicts are no preregistered test."
)


@dataclass(frozen=True)
class Check:
    condition: str
    """What must be so, in words: "MOS earns more than every rival, with a 95% interval above 0"."""
    measured: str
    """Our value, with its uncertainty."""
    passed: bool
    core: bool = True
    """False for a part of the claim without which its main point still stands."""


@dataclass(frozen=True)
class Claim:
    claim: str
    published: str = ""
    """The paper's own value, where it gives one."""
    checks: Sequence[Check] = ()
    figure: tuple[str, str] | None = None
    """The part that shows it, and the name of that part's figure."""
    untested: str = ""
    """Why there are no checks, and the command that would make them."""

    @property
    def verdict(self) -> str:
        failed = [check for check in self.checks if not check.passed]
        if not self.checks:
            return "not tested"
        if any(check.core for check in failed):
            return "does not hold"
        return "partly" if failed else "holds"
