"""The tests that a study's design calls for, on any measure that each person has in each condition."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import pandas as pd

from percept_models.statistics.comparisons import Design, compare, correlation, holm
from percept_models.statistics.estimates import Estimate, independent_difference

MOST_PAIRS = 45


class Test(NamedTuple):
    """A row of a `tests` table. The effect is `first` minus `second`, or for a covariate their correlation."""

    kind: str
    """condition, group, interaction or covariate."""
    within: str
    """The condition that a group test or a correlation is in, or the difference that an interaction is of."""
    first: str
    second: str
    effect: float
    low: float
    high: float
    p: float
    design: str
    n_first: int
    n_second: int


def pairs_of(names: Iterable[str]) -> list[tuple[str, str]]:
    return list(islice(combinations(names, 2), MOST_PAIRS))


def pair_cautions(conditions: int) -> list[str]:
    pairs = conditions * (conditions - 1) // 2
    return (
        [f"Only the first {MOST_PAIRS} of the {pairs:,} pairs of conditions were tested."] if pairs > MOST_PAIRS else []
    )


def difference_test(kind: str, within: str, first: str, second: str, estimate: Estimate, design: Design) -> Test:
    numbers = map(float, (estimate.value, *estimate.interval(), estimate.p))
    return Test._make([kind, within, first, second, *numbers, design.name, design.first.sum(), design.second.sum()])


def tests_table(tests: Iterable[Test]) -> pd.DataFrame:
    """With `p_holm`, which is corrected over the tests of one kind."""
    table = pd.DataFrame(tests, columns=Test._fields)
    table.insert(Test._fields.index("p") + 1, "p_holm", table.p.astype(float).groupby(table.kind).transform(holm))
    return table


def design_tests(
    values: pd.DataFrame, group: pd.Series | None = None, covariates: pd.DataFrame | None = None
) -> pd.DataFrame:
    """`values` is people by conditions, NaN where a person has none. `group` and `covariates` are indexed by person."""
    tests = [
        difference_test("condition", "", first, second, *compare(values[first], values[second]))
        for first, second in pairs_of(values)
    ]
    member = pd.Series("", values.index) if group is None else group.reindex(values.index)
    groups = list(member.dropna().unique())
    tests += _group_tests(values, member, groups)
    if covariates is not None:
        tests += _covariate_tests(values, member, groups, covariates.reindex(values.index))
    return tests_table(tests)


def _group_tests(values: pd.DataFrame, member: pd.Series, groups: Sequence[str]) -> Iterator[Test]:
    for names in pairs_of(groups):
        one, other = (values.where(member == name, axis=0) for name in names)
        for condition in values.columns[:MOST_PAIRS]:
            yield difference_test("group", condition, *names, *compare(one[condition], other[condition]))
        for first, second in pairs_of(values):
            estimates, designs = zip(*(compare(own[first], own[second]) for own in (one, other)), strict=True)
            people = Design(False, *(design.first | design.second for design in designs))
            if people.first.any() and people.second.any():
                estimate = independent_difference(*estimates)
                yield difference_test("interaction", f"{first} - {second}", *names, estimate, people)


def _covariate_tests(
    values: pd.DataFrame, member: pd.Series, groups: Sequence[str], covariates: pd.DataFrame
) -> Iterator[Test]:
    """Never across groups, where a difference between the groups alone would make a correlation."""
    samples = {"everybody": member.notna()}
    if len(groups) > 1:
        samples = {"within groups": member.notna()} | {name: member == name for name in groups[:MOST_PAIRS]}
    for name in covariates:
        for condition in values.columns[:MOST_PAIRS]:
            for sample, rows in samples.items():
                r, low, high, p, n = correlation(covariates[name][rows], values[condition][rows], member[rows])
                yield Test("covariate", condition, name, sample, r, low, high, p, "correlation", n, n)
