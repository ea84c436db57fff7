"""Inputs that break other tools, each with its right answer, for `mean` and `list_means` alike."""

import warnings

import numpy as np
import pytest
from scipy import sparse

import inlier
from inlier import simulate
from inlier._means import survey
from inlier._means.papers import downweighting
from inlier._rows import span


class Mean:
    function = staticmethod(inlier.mean)
    share = 0.7

    @staticmethod
    def fit(X, near=None, **options):
        """The estimate, and which rows are left out of it."""
        result = inlier.mean(X, **options)
        return result.mean, result.outliers


class ListMeans:
    function = staticmethod(inlier.list_means)
    share = 0.25

    @staticmethod
    def fit(X, near=None, **options):
        result = inlier.list_means(X, **{"min_share": 0.2, **options})
        entry = 0 if near is None else result.pick(near)
        return result.means[entry], ~np.isin(np.arange(len(X)), result.members(entry))


@pytest.fixture(params=[Mean, ListMeans], ids=["mean", "list_means"])
def api(request):
    return request.param


@pytest.fixture
def data(api):
    return simulate.huber(3000, 20, share=api.share, attack=simulate.Decoys(3, 14), mean=np.linspace(-2, 2, 20))


def gaussian(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1, 1e9), (1e-200, 0), (1e200, 0), (-3, 7)])
def test_answer_follows_the_units(api, data, scale, shift, method):
    options = {} if method == "auto" else {"method": "filter" if api is Mean else "sift"}
    expected, left_out = api.fit(data.X, data.mean, **options)
    found, moved_left_out = api.fit(data.X * scale + shift, data.mean * scale + shift, **options)
    np.testing.assert_allclose((found - shift) / scale, expected, atol=1e-4)
    np.testing.assert_array_equal(moved_left_out, left_out)


@pytest.mark.parametrize(("scale", "shift"), [(1e-12, 0), (1e12, 0), (1e-25, 0), (1e25, 0), (1, 1000)])
def test_float32_follows_the_units(api, data, scale, shift):
    found, _ = api.fit((data.X * scale + shift).astype(np.float32), data.mean * scale + shift)
    np.testing.assert_allclose((found - shift) / scale, data.oracle, atol=1e-3)


@pytest.mark.parametrize("sigma", [None, 1.0])
@pytest.mark.parametrize("whole_row", [True, False])
@pytest.mark.parametrize(
    ("value", "dtype"),
    [(1e30, "f8"), (1e300, "f8"), (-1e308, "f8"), (1e20, "f4"), (3e38, "f4"), (np.inf, "f4"), (np.nan, "f8")],
)
def test_wild_rows_are_reported_and_move_nothing(api, data, value, dtype, whole_row, sigma):
    wild = data.X[data.good][:7].copy()
    wild[:, slice(None) if whole_row else 3] = value
    found, left_out = api.fit(np.vstack([wild, data.X]).astype(dtype), data.mean, sigma=sigma and 1.1)
    assert left_out[:7].all()
    np.testing.assert_allclose(found, data.oracle, atol=1e-3)


def test_wild_row_outside_the_subsample_is_caught(api):
    X = gaussian(100_000, 4)
    expected = X[5:].mean(axis=0)
    X[:5, 1] = [np.nan, np.inf, 1e300, 1e30, 1e3]
    found, left_out = api.fit(X)
    assert np.flatnonzero(left_out).tolist() == [0, 1, 2, 3, 4]
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_too_many_missing_values_name_their_columns(api):
    X = gaussian(500, 6)
    X[:450, 4] = X[:30, 1] = np.nan
    with pytest.raises(ValueError, match=r"450 of the 500 rows.*columns 4 \(450 rows\), 1 \(30 rows\)"):
        api.fit(X)


def test_many_missing_values_raise_a_doubt(api):
    X = gaussian(500, 6)
    X[:100, 4] = np.nan
    with pytest.warns(inlier.InlierWarning, match="NaN"):
        found, _ = api.fit(X)
    np.testing.assert_allclose(found, X[100:].mean(axis=0), atol=1e-6)


@pytest.mark.parametrize("order", ["sorted", "bad first", "bad last", "every k-th"])
def test_row_order_does_not_matter(api, order):
    period = 4 if api is Mean else 5
    X = gaussian(20_000, 10)
    is_bad = (np.arange(len(X)) % period == 0) == (api is Mean)
    X[is_bad, 0] += 15
    keys = {"sorted": X[:, 0], "bad first": ~is_bad, "bad last": is_bad, "every k-th": np.arange(len(X))}
    found, _ = api.fit(X[np.argsort(keys[order], kind="stable")], np.zeros(10))
    np.testing.assert_allclose(found, X[~is_bad].mean(axis=0), atol=1e-3)


def read_only(X):
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "store",
    [
        np.float16,
        np.float32,
        np.int16,
        np.int64,
        np.ndarray.tolist,
        np.asfortranarray,
        read_only,
        np.ma.array,
        lambda X: X.astype(">f8"),
        lambda X: X.astype(object),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    ],
)
def test_any_storage_is_accepted_and_left_unchanged(api, data, store):
    values = np.round(20 * data.X)
    X = store(values.copy())
    found, _ = api.fit(X, 20 * data.mean)
    np.testing.assert_allclose(found, values[data.good].mean(axis=0), atol=1e-3)
    np.testing.assert_array_equal(X, values)


@pytest.mark.parametrize("d", [1, 3, 40])
@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_flags_give_their_rates(d, rate):
    X = np.random.default_rng(0).random((2000, d)) < rate
    np.testing.assert_allclose(inlier.mean(X).mean, X.mean(axis=0), atol=1e-3)


def test_booleans_give_the_same_list_as_their_numbers():
    X = np.random.default_rng(0).random((1000, 30)) < 0.4
    np.testing.assert_array_equal(inlier.list_means(X).means, inlier.list_means(X.astype(float)).means)


def test_memory_map_gives_the_same_answer(api, data, tmp_path):
    np.save(tmp_path / "rows.npy", data.X)
    np.testing.assert_array_equal(api.fit(np.load(tmp_path / "rows.npy", mmap_mode="r"))[0], api.fit(data.X)[0])


@pytest.mark.parametrize(
    ("X", "error", "cause"),
    [
        (np.empty((0, 3)), ValueError, "no rows"),
        (np.empty((3, 0)), ValueError, "no columns"),
        (np.ones(5), ValueError, r"2-D.*reshape"),
        (np.ones((2, 2, 2)), ValueError, "2-D"),
        ([[1, 2], [3]], ValueError, "different lengths"),
        ([["1", "a"]], TypeError, "text"),
        (np.array([[1.0, "a"]], object), TypeError, "text"),
        (np.ones((3, 2), complex), TypeError, "complex"),
        (sparse.eye(3).tocsr(), TypeError, "sparse"),
        (np.full((9, 2), np.nan), ValueError, "NaN"),
    ],
)
def test_unusable_data_names_its_cause(api, X, error, cause):
    with pytest.raises(error, match=cause):
        api.function(X)


@pytest.mark.parametrize(
    ("name", "value"),
    [("min_share", bad) for bad in (0, -0.1, 1.5, np.nan, "half", None)]
    + [("sigma", bad) for bad in (0, -1, np.inf, np.nan, [1, 2])]
    + [("method", "fastest"), ("rng", -1), ("rng", "seed")],
)
def test_bad_option_is_named(api, name, value):
    with pytest.raises(inlier.InlierError, match=name):
        api.function(gaussian(20, 2), **{name: value})


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@pytest.mark.parametrize("options", [{}, {"sigma": 1.5}, {"min_share": 1}, {"min_share": 0.01}, {"method": "paper"}])
@pytest.mark.parametrize("d", [1, 2, 7, 20])
def test_every_small_n_has_an_answer_among_the_rows(api, d, options):
    if "method" in options:
        options = {"method": "filter" if api is Mean else "sift"}
    for n in range(1, 2 * d + 6):
        X = gaussian(n, d, seed=n)
        found, left_out = api.fit(X, **options)
        assert np.linalg.norm(found) <= np.linalg.norm(X, axis=1).max() * 1.5
        assert len(left_out) == n


@pytest.mark.parametrize(
    ("module", "switch", "values", "shape"),
    [
        (span, "MIN_WIDE_COLUMNS", (1000, 1001), (200, 1000)),
        (downweighting, "MAX_COVARIANCE_COLUMNS", (59, 60), (3000, 60)),
        (survey, "MAX_SAMPLED_SHARE", (0.01, 1), (8000, 30)),
    ],
)
def test_no_jump_at_an_internal_switch(api, monkeypatch, module, switch, values, shape):
    data = simulate.huber(*shape, share=api.share, attack=simulate.Decoys(2, 25))
    answers = []
    for value in values:
        monkeypatch.setattr(module, switch, value)
        answers.append(api.fit(data.X, data.mean, sigma=1)[0])
    np.testing.assert_allclose(*answers, atol=1e-4)


@pytest.mark.parametrize("offset", [0, 0.1])
def test_seven_twos(api, offset):
    found, left_out = api.fit(np.array([2, 2, 1, 2, 2, 5, 2, 2, 9, 2])[:, None] + offset)
    assert found == 2 + offset
    assert np.flatnonzero(left_out).tolist() == [2, 5, 8]


@pytest.mark.parametrize("row", [[0.0, 0.0], [0.1, -7e8, 3.0]])
@pytest.mark.parametrize("options", [{}, {"sigma": 1}])
def test_equal_rows_give_that_row(api, row, options):
    found, left_out = api.fit(np.tile(row, (50, 1)), **options)
    np.testing.assert_array_equal(found, row)
    assert not left_out.any()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("rate", [0.02, 0.5])
def test_noise_in_the_last_bit_is_no_outlier(api, dtype, rate):
    rng = np.random.default_rng(0)
    X = np.tile(rng.standard_normal(8).astype(dtype), (300, 1))
    X = np.where(rng.random(X.shape) < rate, np.nextafter(X, dtype(np.inf)), X)
    assert not api.fit(X)[1].any()


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("d", [1, 2, 30])
def test_four_distinct_points(d, seed):
    points = gaussian(4, d, seed)
    X = points[np.random.default_rng(seed).integers(0, 4, 100)]
    means = inlier.list_means(X).means
    np.testing.assert_allclose(means[np.argsort(means[:, 0])], points[np.argsort(points[:, 0])], atol=1e-12)
    with warnings.catch_warnings(action="ignore", category=inlier.InlierWarning):
        assert np.isfinite(inlier.mean(X).mean).all()


@pytest.mark.parametrize("points", [1, 5])
@pytest.mark.parametrize("d", [3, 60])
def test_exact_copies_do_no_more_harm_than_other_bad_rows(api, points, d):
    data = simulate.huber(4000, d, share=api.share, attack=simulate.Duplicates(points, 9))
    assert data.error(api.fit(data.X, data.mean)[0]) < 1.1 * data.oracle_error


@pytest.mark.parametrize("d", [4, 80])
@pytest.mark.parametrize("n", [1000, 20_000])
def test_row_off_an_exact_subspace_scores_highest(n, d):
    X = gaussian(n, d)
    X[:, 0], X[:, 1] = 3, X[:, 2] + X[:, 3]
    X[17, 1] += 0.5
    X[42, 0] += 0.5
    result = inlier.mean(X)
    assert set(np.argsort(result.scores)[-2:]) == {17, 42}
    assert result.outliers.mean() < 0.005
    np.testing.assert_allclose(result.mean, X.mean(axis=0), atol=0.01)


def test_list_is_fitted_in_an_exact_subspace():
    X = gaussian(3000, 6)
    X[:2000, 2] += 12
    X[:, 0], X[:, 1] = 3, X[:, 2] + X[:, 3]
    np.testing.assert_allclose(ListMeans.fit(X, X[-5:])[0], X[2000:].mean(axis=0), atol=1e-3)


@pytest.mark.parametrize("d", [2, 10, 200])
def test_outliers_in_the_column_with_the_smallest_units(api, d):
    X = gaussian(5000, d)
    X[:500, 0] += 20
    X *= np.geomspace(1e-3, 1e3, d)
    _, left_out = api.fit(X)
    assert left_out[:500].all()
    assert left_out[500:].mean() < 0.002


@pytest.mark.parametrize(("n", "d", "distance"), [(20, 50, 25), (50, 1_000_000, 400)])
def test_more_columns_than_rows(api, n, d, distance):
    X = np.random.default_rng(0).standard_normal((n, d), np.float32) + 5
    X[: n // 5] += distance / np.sqrt(d)
    X[-1, 7] = np.nan
    found, left_out = api.fit(X, min_share=0.5)
    assert np.flatnonzero(left_out).tolist() == [*range(n // 5), n - 1]
    np.testing.assert_allclose(found, X[n // 5 : -1].mean(axis=0), atol=1e-4)


@pytest.mark.parametrize("planted", [0, 0.03, 0.3])
@pytest.mark.parametrize("d", [1, 5, 100])
def test_flagged_share_is_the_planted_share(api, planted, d):
    X = gaussian(4000, d)
    X[: int(4000 * planted)] += 12 / np.sqrt(d)
    assert api.fit(X)[1].mean() == pytest.approx(planted, abs=0.002)


@pytest.mark.parametrize("method", ["auto", "paper"])
@pytest.mark.parametrize("d", [1, 2, 50])
def test_sigma_ten_times_too_small_is_said(api, d, method):
    options = {} if method == "auto" else {"method": "filter" if api is Mean else "sift"}
    with pytest.raises((ValueError, inlier.InlierWarning), match=r"sigma=0\.1 .* too small"):
        api.fit(gaussian(3000, d), sigma=0.1, min_share=0.5, **options)


@pytest.mark.parametrize("junk", [-9999, 1e6, 1e30, 1e75])
@pytest.mark.parametrize("columns", ["one constant", "rare flags", "one flag", "counts"])
def test_placeholders_in_tied_columns_are_outliers(columns, junk):
    rng = np.random.default_rng(0)
    X = {
        "one constant": np.c_[np.full(1000, 7.0), gaussian(1000, 4)],
        "rare flags": 1.0 * (rng.random((1000, 30)) < 0.02),
        "one flag": 1.0 * (rng.random((1000, 1)) < 0.5),
        "counts": 1.0 * rng.poisson(0.5, (1000, 10)),
    }[columns]
    X[:150, slice(None) if columns == "counts" else 0] = junk
    result = inlier.mean(X)
    assert result.outliers[:150].all()
    assert result.outliers[150:].sum() <= 2
    np.testing.assert_allclose(result.mean, X[150:].mean(axis=0), atol=0.02)
    assert result.sigma > 0.1


@pytest.mark.parametrize(("shape", "density"), [((5000, 20), 0.02), ((5000, 1), 0.3), ((300, 4096), 0.001)])
def test_sparse_amounts_are_not_outliers(shape, density):
    rng = np.random.default_rng(0)
    X = (rng.random(shape) < density) * rng.normal(5, 2, shape)
    assert inlier.mean(X).outliers.mean() < 0.01


def test_constant_columns_do_not_shatter_a_group():
    X = gaussian(100, 20)
    X[:, 2:] = 7
    assert len(inlier.list_means(X).means) == 1


@pytest.mark.parametrize(("seed", "shape"), [(0, (12, 200)), (8, (300, 40))])
@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
def test_cells_that_span_the_whole_range_of_float32(seed, shape):
    rng = np.random.default_rng(seed)
    X = (rng.standard_normal(shape) * 10 ** rng.uniform(-23, 14, shape)).astype(np.float32)
    result = inlier.mean(X)
    assert np.isfinite(result.scores).all()
    np.testing.assert_allclose(result.mean, np.average(X, axis=0, weights=result.weights), rtol=1e-3, atol=1e8)
