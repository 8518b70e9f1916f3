import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from percept_models.sctrnn import mixed
from percept_models.sctrnn.mixed import likelihood_ratio

SDS = st.sampled_from([0, 0.3, 1, 5])


def drawn_table(seed, rows, columns, row_sd, column_sd):
    random = np.random.default_rng(seed)
    table = random.normal(size=(rows, columns)) + random.normal(0, row_sd, (rows, 1))
    table += random.normal(0, column_sd, columns)
    return table[:, 1:] + 0.5, table[:, :1]


def long_form(first, second):
    table = np.hstack([first, second])
    row, column = np.indices(table.shape).reshape(2, -1)
    fixed = np.column_stack([np.ones(table.size), column < first.shape[1]])
    return table.ravel(), fixed, [np.eye(index.max() + 1)[index] for index in (row, column)]


def statsmodels_chi_square(first, second, crossed):
    from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

    y, fixed, factors = long_form(first, second)
    factors = factors[: 1 + crossed]
    names = [[range(each.shape[1])] for each in factors]
    parts = VCSpec(["row", "column"][: len(factors)], names, [[each] for each in factors])
    with warnings.catch_warnings(action="ignore"):
        full, null = (
            MixedLM(y, design, np.zeros(len(y)), exog_vc=parts).fit(reml=False, method="powell", ftol=1e-9).llf
            for design in (fixed, fixed[:, :1])
        )
    return 2 * (full - null)


def dense_chi_square(first, second):
    """From the full covariance matrix of the crossed model, with several starts."""
    y, fixed, (rows, columns) = long_form(first, second)

    def deviance(ratios, design):
        root = np.linalg.cholesky(np.eye(len(y)) + ratios[0] * rows @ rows.T + ratios[1] * columns @ columns.T)
        squares = np.linalg.lstsq(np.linalg.solve(root, design), np.linalg.solve(root, y))[1][0]
        return len(y) * np.log(squares) + 2 * np.log(np.diag(root)).sum()

    def least(design):
        def in_logs(logs):
            return deviance(np.expm1(logs), design)

        starts = [(0, 0), (3, 0), (0, 3), (3, 3)]
        return min(optimize.minimize(in_logs, start, bounds=[(0, 15)] * 2, tol=1e-11).fun for start in starts)

    return least(fixed[:, :1]) - least(fixed)


@pytest.mark.parametrize("crossed", [False, True])
@pytest.mark.parametrize(("row_sd", "column_sd"), [(0, 0), (2, 0), (0, 1), (2, 1)])
def test_it_agrees_with_statsmodels(crossed, row_sd, column_sd):
    tables = drawn_table(1, 12, 6, row_sd, column_sd)
    expected = statsmodels_chi_square(*tables, crossed)
    assert likelihood_ratio(*tables, crossed=crossed).chi_square == pytest.approx(expected, abs=1e-3)


@given(st.integers(0, 999), st.integers(3, 6), st.integers(2, 5), SDS, SDS)
def test_small_crossed_designs_reach_the_maximum_of_the_full_likelihood(seed, rows, columns, row_sd, column_sd):
    tables = drawn_table(seed, rows, columns, row_sd, column_sd)
    assert likelihood_ratio(*tables, crossed=True).chi_square == pytest.approx(dense_chi_square(*tables), abs=1e-3)


@given(st.integers(0, 999), st.booleans(), st.sampled_from([1e-6, 1, 1e6]))
def test_units_sides_and_batching_do_not_matter(seed, crossed, unit):
    first, second = (np.stack(each) for each in zip(*(drawn_table(seed + n, 8, 4, 1, 1) for n in (0, 1)), strict=True))
    together = likelihood_ratio(unit * (second + 7), unit * (first + 7), crossed=crossed).chi_square
    assert together[1] == pytest.approx(likelihood_ratio(first[1], second[1], crossed=crossed).chi_square, abs=1e-7)


def test_a_fit_without_a_maximum_or_that_has_not_settled_gives_no_number(monkeypatch):
    values = np.arange(5.0)[:, None]
    assert np.isnan(likelihood_ratio(values + 0.1, values).chi_square)
    assert np.isnan(likelihood_ratio(0 * values, 0 * values, crossed=True).p)
    monkeypatch.setattr(mixed, "ITERATIONS", 1)
    assert np.isnan(likelihood_ratio(*drawn_table(0, 8, 5, 2, 2), crossed=True).chi_square)


def test_the_twelve_chi_squares_of_lme4(paper_folder):
    contrasts, sweep, distances = (
        pd.read_csv(paper_folder / f"published/{name}.csv") for name in ("contrasts", "sweep", "distances")
    )
    contrasts = contrasts.pivot_table("difference", "subject", ["source", "contrast", "network"])
    human, model = contrasts["human"], contrasts["model"]
    delta = sweep[sweep.parameter == "prior"].pivot_table("delta", "subject", ["h", "network"])
    distance = distances.pivot_table("distance", "network", ["condition", "step"])
    im, is_, ms = "individual-mechanical", "individual-social", "mechanical-social"
    cases = [
        (human[im], model[im], False, 4.6095),
        (human[is_], model[is_], False, 1.3183),
        (human[ms], model[ms], False, 1.9897),
        (human[im], human[is_], False, 6.8523),
        (human[im], human[ms], False, 4.55),
        (human[is_], human[ms], False, 11.634),
        (human[ms], delta[0.4], True, 0.1446),
        (human[is_], delta[0.1], True, 0.6104),
        (human[is_], delta[0.4], True, 36.726),
        (human[is_], delta[0.05], True, 7.762),
        (distance["individual"][[0]], distance["social"][[0]], False, 18.306),
        (distance["individual"][[21]], distance["social"][[21]], False, 16.664),
    ]
    tests = [likelihood_ratio(one.to_numpy(), other.to_numpy(), crossed=crossed) for one, other, crossed, _ in cases]
    assert [test.chi_square for test in tests] == pytest.approx([case[-1] for case in cases], abs=0.001)
    assert [bool(test.singular) for test in tests[3:6]] == [False, True, False]
