"""`covariance` on awkward inputs."""

import warnings

import numpy as np
import pytest

import inlier


def planted(n=600, d=4, bad=60, seed=0):
    """Gaussian rows, of which the first `bad` are 12 deviations off in one column."""
    X = np.random.default_rng(seed).standard_normal((n, d))
    X[:bad, 0] += 12
    return X, np.arange(n) < bad


def quietly(X, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", inlier.InlierWarning)
        return inlier.covariance(X, **options)


@pytest.mark.parametrize(("factor", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9), (np.geomspace(1e-9, 1e9, 4), 0)])
def test_answer_follows_the_units(factor, offset):
    X, _ = planted()
    before, after = inlier.covariance(X), inlier.covariance(X * factor + offset)
    np.testing.assert_allclose(after.covariance / np.outer(factor, factor), before.covariance, atol=1e-6)
    np.testing.assert_allclose((after.mean - offset) / factor, before.mean, atol=1e-6)
    np.testing.assert_allclose(after.distances, before.distances, atol=1e-4)


def test_outliers_in_the_smallest_column_are_flagged():
    X, bad = planted()
    np.testing.assert_array_equal(inlier.covariance(X * [1e-6, 1, 1, 1]).outliers, bad)


@pytest.mark.parametrize("n", [200, 20_000])
@pytest.mark.parametrize(
    ("value", "dtype"), [(1e30, "f4"), (1e30, "f8"), (1e300, "f8"), (-np.inf, "f8"), (np.nan, "f4"), (np.nan, "f8")]
)
def test_wild_rows_are_flagged_and_move_nothing(value, dtype, n):
    X = planted(n, bad=0)[0].astype(dtype)
    X[:2], X[2, 1] = value, value
    fit = inlier.covariance(X)
    assert fit.outliers[:3].all()
    assert (fit.distances[:3] > 1e20).all()
    np.testing.assert_allclose(fit.covariance, np.cov(X[3:].T), atol=1e-9)


def test_missing_values_are_reported_by_column():
    X, _ = planted(bad=0)
    X[:120, 2] = np.nan
    with pytest.warns(inlier.InlierWarning, match="column 2"):
        assert inlier.covariance(X).outliers.sum() == 120
    X[:400, 2] = np.nan
    with pytest.raises(ValueError, match="column 2"):
        inlier.covariance(X)


@pytest.mark.parametrize("order", ["bad first", "bad last", "sorted", "every tenth"])
def test_row_order_does_not_matter(order):
    X, bad = planted(20_000, bad=2000)
    places = np.arange(len(X))
    rows = {
        "bad first": places,
        "bad last": places[::-1],
        "sorted": X[:, 1].argsort(),
        "every tenth": places.reshape(10, -1).T.ravel(),
    }[order]
    np.testing.assert_allclose(inlier.covariance(X[rows]).covariance, np.cov(X[~bad].T), atol=0.01)


@pytest.mark.parametrize("kind", ["float16", "float32", "int", "list", "fortran"])
def test_array_kinds_are_accepted_and_never_changed(kind):
    X, bad = planted()
    X = np.round(50 * X)
    given_X = (
        {"list": X.tolist(), "fortran": np.asfortranarray(X)}[kind] if kind in ("list", "fortran") else X.astype(kind)
    )
    if kind != "list":
        given_X.flags.writeable = False
    np.testing.assert_allclose(inlier.covariance(given_X).covariance, np.cov(X[~bad].T), atol=1e-6)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.empty((0, 3)), {}, "no rows"),
        (np.ones(5), {}, "2-D"),
        ([["a"], ["b"]], {}, "text"),
        (np.ones((5, 2), complex), {}, "complex"),
        (np.ones((5, 2)), {"min_share": 0}, "min_share"),
        (np.ones((20, 50)), {}, "at least 51"),
        (np.full((20, 2), 1e300), {}, "below 1e"),
        (np.broadcast_to(np.nan, (50, 1_000_000)), {}, "at most 4,096"),
    ],
)
def test_unusable_input_is_refused_by_name(X, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        inlier.covariance(X, **options)


@pytest.mark.parametrize("d", [1, 2, 5, 12])
def test_every_small_size_is_answered_or_refused(d):
    X = np.random.default_rng(d).standard_normal((2 * d + 5, d))
    for n in range(1, d + 1):
        with pytest.raises(ValueError, match=f"at least {d + 1}"):
            inlier.covariance(X[:n])
    for n in range(d + 1, len(X) + 1):
        fit = quietly(X[:n])
        assert fit.rank == d
        np.testing.assert_allclose(fit.covariance, np.cov(X[:n][~fit.outliers].T), atol=1e-12)


def test_too_few_rows_to_check_is_a_doubt():
    with pytest.warns(inlier.InlierWarning, match="too few"):
        inlier.covariance(planted(12, 10, bad=0)[0])


def test_no_jump_where_subsampling_begins():
    X, bad = planted(4002, bad=400)
    for n in (3999, 4000, 4001, 4002):
        np.testing.assert_array_equal(inlier.covariance(X[:n]).outliers, bad[:n])


def test_a_tied_majority_is_its_own_centre():
    fit = inlier.covariance(np.array([2, 2, 2, 1, 2, 2, 5, 2, 2, 9])[:, None])
    assert (fit.mean, fit.covariance, fit.rank) == (2, 0, 0)
    np.testing.assert_array_equal(np.flatnonzero(fit.outliers), [3, 6, 9])


@pytest.mark.parametrize("last_bit", [0, 1])
def test_one_repeated_row_has_no_outliers(last_bit):
    row = np.array([0.1, -3.0, 7e8])
    X = row + last_bit * np.spacing(row) * np.random.default_rng(0).integers(-1, 2, (100, 3))
    fit = inlier.covariance(X)
    np.testing.assert_allclose(fit.mean, row)
    assert fit.rank == 0
    assert not fit.outliers.any()


def test_four_distinct_points_give_a_finite_answer():
    rng = np.random.default_rng(0)
    fit = quietly(rng.standard_normal((4, 6))[rng.integers(0, 4, 100)])
    assert np.isfinite(fit.distances).all()
    assert fit.rank <= 3


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("n", "off"), [(300, 1), (300, 60), (30_000, 1)])
def test_constant_and_collinear_columns_are_fitted_in_their_subspace(n, off, dtype):
    free = planted(n, 3, bad=0)[0] + 5
    X = np.c_[free, np.full(n, 0.7), free[:, 0] + free[:, 1]].astype(dtype)
    X[:off, 4] += np.random.default_rng(1).uniform(0.05, 0.2, off)
    X[off, 3] = 0.8
    fit = inlier.covariance(X)
    assert fit.rank == 3
    np.testing.assert_array_equal(np.flatnonzero(fit.outliers), np.arange(off + 1))
    assert fit.distances[: off + 1].min() > 100 * fit.distances[off + 1 :].max()
    np.testing.assert_allclose(fit.covariance @ fit.precision @ fit.covariance, fit.covariance, atol=1e-6)


@pytest.mark.parametrize("n", [400, 10_000])
def test_dummies_counts_and_amounts_are_not_outliers(n):
    rng = np.random.default_rng(n)
    X, bad = planted(n, 2, bad=n // 10)
    one_hot = np.eye(3)[rng.choice(3, n, p=[0.7, 0.25, 0.05])]
    X = np.c_[X, one_hot, rng.poisson(0.5, n), rng.lognormal(0, 0.5, n) * (rng.random(n) < 0.4)]
    fit = inlier.covariance(X)
    assert fit.rank == 6
    assert fit.outliers[bad].all()
    assert fit.outliers[~bad].mean() < 0.005


def test_booleans_keep_their_plain_covariance():
    X = np.random.default_rng(0).random((500, 3)) < 0.1
    np.testing.assert_allclose(inlier.covariance(X).covariance, np.cov(X.T), atol=1e-12)


def test_new_rows_are_measured_like_the_old():
    X, _ = planted()
    fit = inlier.covariance(X)
    offsets = X - fit.mean
    np.testing.assert_allclose(fit.precision, np.linalg.inv(fit.covariance), atol=1e-12)
    np.testing.assert_allclose(fit.distances**2, np.vecdot(offsets @ fit.precision, offsets))
    np.testing.assert_allclose(fit.distances_of(X[:7]), fit.distances[:7])
    assert "outliers=60 of 600" in repr(fit)
    with pytest.raises(ValueError, match="X_new has 3 columns"):
        fit.distances_of(X[:, :3])
