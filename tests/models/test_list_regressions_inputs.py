"""`list_regressions` on awkward inputs."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import inlier
from inlier._models.lines.listing import LEAST_SAMPLE

COEFS, INTERCEPTS = np.array([[2.0, -1.0], [-3.0, 0.5]]), np.array([1.0, 4.0])


def two_lines(n=1000, seed=0):
    """Half of the rows on one line, then 30% on another, then junk."""
    rng = np.random.default_rng(seed)
    X, place = rng.standard_normal((n, 2)), np.arange(n) / n
    first, second = (X @ COEFS.T + INTERCEPTS + 0.1 * rng.standard_normal((n, 2))).T
    return X, np.select([place < 0.5, place < 0.8], [first, second], rng.uniform(-12, 12, n))


def assert_finds_both(result):
    np.testing.assert_allclose(result.coefs, COEFS, atol=0.03)
    np.testing.assert_allclose(result.intercepts, INTERCEPTS, atol=0.03)


def quietly(*args):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", inlier.InlierWarning)
        return inlier.list_regressions(*args)


@pytest.mark.parametrize(("x_unit", "y_unit", "offset"), [(1e-12, 1e12, 0), (1e12, 1e-12, 0), (1, 1, 1e9)])
def test_units_change_nothing(x_unit, y_unit, offset):
    X, y = two_lines()
    plain, moved = inlier.list_regressions(X, y), inlier.list_regressions(X * x_unit + offset, y * y_unit + offset)
    np.testing.assert_allclose(moved.coefs * x_unit / y_unit, plain.coefs, atol=1e-3)
    np.testing.assert_allclose(moved.scales / y_unit, plain.scales, rtol=1e-2)
    assert np.mean(moved.labels == plain.labels) > 0.995


@pytest.mark.parametrize("value", [1e6, 1e30, -1e300, np.inf, np.nan])
def test_wild_cells_belong_to_no_model(value):
    X, y = two_lines()
    X[:5, 0], y[5:10], X[10:12], y[10:12] = value, value, value, value
    result = inlier.list_regressions(X, y)
    assert_finds_both(result)
    assert (result.labels[:12] == -1).all()


def test_shares_count_the_broken_rows():
    X, y = two_lines()
    y[::2] = np.nan
    with pytest.warns(inlier.InlierWarning, match="500 of the 1000 rows"):
        assert inlier.list_regressions(X, y, 0.2).shares == pytest.approx([0.25], abs=0.02)
    with pytest.raises(ValueError, match="column 'y'"):
        inlier.list_regressions(X, y, 0.6)


@pytest.mark.parametrize("order", ["by source", "by y", "by x"])
def test_row_order_does_not_matter(order):
    X, y = two_lines(20_000)
    rows = np.argsort({"by source": np.arange(len(y)), "by y": y, "by x": X[:, 0]}[order])
    assert_finds_both(inlier.list_regressions(X[rows], y[rows]))


def test_no_jump_where_subsampling_starts():
    X, y = two_lines(LEAST_SAMPLE + 1)
    whole, sampled = inlier.list_regressions(X[:-1], y[:-1], 0.2), inlier.list_regressions(X, y, 0.2)
    np.testing.assert_allclose(sampled.coefs, whole.coefs, atol=5e-4)
    np.testing.assert_allclose(sampled.shares, whole.shares, atol=2e-3)


def test_all_the_rows_decide_the_accuracy():
    result = inlier.list_regressions(*two_lines(200_000))
    np.testing.assert_allclose(result.coefs, COEFS, atol=3.5 * 0.1 / np.sqrt(60_000))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int32])
def test_dtypes_and_layouts(dtype):
    X, y = (np.asfortranarray((100 * part).astype(dtype)) for part in two_lines())
    X.flags.writeable = y.flags.writeable = False
    np.testing.assert_allclose(inlier.list_regressions(X, y).coefs, COEFS, atol=0.04)


def test_lists_and_booleans():
    flags = [False, True] * 20
    result = inlier.list_regressions(flags, [3 + 2 * flag + 0.01 * np.sin(i) for i, flag in enumerate(flags)], 0.6)
    np.testing.assert_allclose(result.coefs, [[2]], atol=0.01)


def test_timestamps_on_an_exact_line():
    steps = np.arange(500)
    result = inlier.list_regressions(1.7e12 + 1000 * steps, 5 + 0.25 * steps)
    np.testing.assert_allclose(result.coefs, [[0.25e-3]], rtol=1e-10)
    assert result.shares.tolist() == [1]


@pytest.mark.parametrize("n", [10, 1000])
def test_an_exact_line_and_one_wild_response(n):
    x = np.arange(n, dtype=float)
    y = 2 * x + 1
    y[3] = 1e4
    result = inlier.list_regressions(x, y)
    np.testing.assert_allclose(np.c_[result.coefs, result.intercepts], [[2, 1]], atol=1e-9)
    assert np.flatnonzero(result.labels).tolist() == [3]


def test_exact_lines_among_junk():
    rng = np.random.default_rng(0)
    X, coefs, sources = rng.standard_normal((3000, 6)), rng.standard_normal((2, 6)), np.arange(3000) % 6
    y = np.select([sources < 3, sources < 5], list(coefs @ X.T), rng.uniform(-9, 9, 3000))
    result = inlier.list_regressions(X, y)
    np.testing.assert_allclose(result.coefs, coefs, atol=1e-10)
    np.testing.assert_array_equal(result.labels, np.array([0, 0, 0, 1, 1, -1])[sources])


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("n", [30, 5000])
def test_equal_responses_and_a_line(n, noise):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, n)
    y = np.where(np.arange(n) < 0.6 * n, 7, 2 * x + 1 + noise * rng.standard_normal(n))
    result = inlier.list_regressions(x, y)
    np.testing.assert_allclose(np.c_[result.coefs, result.intercepts], [[0, 7], [2, 1]], atol=1e-9 + 2 * noise)
    assert result.shares == pytest.approx([0.6, 0.4], abs=0.01)


def test_all_responses_equal():
    result = inlier.list_regressions(two_lines(50)[0], np.full(50, 7))
    np.testing.assert_allclose(np.c_[result.coefs, result.intercepts, result.scales], [[0, 0, 7, 0]], atol=1e-12)


def test_two_rows_are_never_a_model():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        x = rng.uniform(0, 10, 20)
        y = np.where(np.arange(20) < 18, 2 * x + 1, -x - 20) + seed % 2 * 0.05 * rng.standard_normal(20)
        result = inlier.list_regressions(x, y, rng=seed)
        np.testing.assert_allclose(result.coefs, [[2]], atol=0.03, err_msg=f"seed {seed}")


def test_collinear_and_constant_predictors():
    X, y = two_lines()
    wider = np.c_[X, X.sum(axis=1), np.full(len(X), 3)]
    with pytest.warns(inlier.InlierWarning, match="column 2, 3"):
        result = inlier.list_regressions(wider, y)
    np.testing.assert_allclose(result.predict(wider), X @ COEFS.T + INTERCEPTS, atol=0.1)


@pytest.mark.parametrize("d", [1, 4])
def test_every_small_n(d):
    rng = np.random.default_rng(0)
    for n in range(1, 2 * d + 6):
        X = rng.standard_normal((n, d))
        y = X.sum(axis=1) + 0.001 * rng.standard_normal(n)
        if n < d + 2:
            with pytest.raises(ValueError, match=f"the least is {d + 2}"):
                inlier.list_regressions(X, y)
        else:
            np.testing.assert_allclose(inlier.list_regressions(X, y).coefs, np.ones((1, d)), atol=0.05)


@pytest.mark.parametrize(
    ("X", "min_share", "message"),
    [
        (np.ones((9, 1)), 0.001, r"limit of 0\.02"),
        (np.ones((9, 1)), 1.5, r"\(0, 1\]"),
        (np.ones((9, 201)), 0.1, "limit is 200"),
        (np.ones((8, 1)), 0.1, "8 rows, but y has 9"),
        (np.ones((0, 1)), 0.1, "no rows"),
    ],
)
def test_errors_name_the_cause(X, min_share, message):
    with pytest.raises(ValueError, match=message):
        inlier.list_regressions(X, np.ones(9), min_share)


def test_the_same_input_gives_the_same_answer():
    first, second = (inlier.list_regressions(*two_lines()) for _ in range(2))
    np.testing.assert_array_equal(first.coefs, second.coefs)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    arrays(float, st.tuples(st.integers(6, 40), st.integers(2, 4)), elements=st.floats(-1e3, 1e3, width=32)),
    st.floats(0.02, 1),
)
def test_any_table_gives_a_well_formed_list(table, min_share):
    try:
        result = quietly(table[:, 1:], table[:, 0], min_share)
    except ValueError as error:
        assert "usable rows" in str(error)  # noqa: PT017
        return
    assert np.isfinite(np.c_[result.coefs, result.intercepts, result.scales]).all()
    assert (np.diff(result.shares) <= 0).all()
    assert (result.shares >= 0.7 * min_share).all()
    assert result.shares.sum() <= 1 + 1e-9
    assert set(result.labels) <= set(range(-1, len(result.coefs)))
