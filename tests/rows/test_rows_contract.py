"""One contract for every kind of storage, with the dense formula as oracle."""

import numpy as np
import pytest
from storages import STORAGES, stored
from threadpoolctl import threadpool_info

import inlier
from inlier import simulate
from inlier._checks import as_rows
from inlier._rows import Partial, Rows, source, span_of, wide_source


@pytest.fixture(params=STORAGES)
def keep(request, tmp_path):
    return lambda X: stored(X, request.param, tmp_path)


@pytest.fixture
def store(keep):
    return lambda X: as_rows(keep(X))


@pytest.fixture(params=[2**19, 64], ids=["one block", "many blocks in threads"])
def _any_block_size(request, monkeypatch):
    monkeypatch.setattr(source, "BLOCK_VALUES", request.param)


@pytest.mark.usefixtures("_any_block_size")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_passes_against_dense_formulas(store, dtype):
    rng = np.random.default_rng(0)
    # The offset would ruin float32 if blocks were multiplied before they were centred.
    X = (1000 + rng.standard_normal((503, 7))).astype(dtype)
    dense, weights, vectors = X.astype(float), rng.random(503), rng.standard_normal((3, 7))
    X[5], X[77, 2], weights[[5, 77]] = np.finfo(dtype).max, np.nan, 0
    finite, rows = weights > 0, store(X)
    mean, covariance = np.average(dense, axis=0, weights=weights), np.cov(dense.T, aweights=weights, bias=True)

    np.testing.assert_array_equal(rows.take(np.array([9, 400, 3])), X[[9, 400, 3]])
    np.testing.assert_array_equal(rows.to_array(), X)
    np.testing.assert_allclose(rows.mean_and_covariance(weights, dense[0])[1], covariance, atol=1e-5)
    np.testing.assert_allclose(rows.mean(weights, dense[0]), mean, atol=1e-6, rtol=0)
    np.testing.assert_allclose(rows.covariance(weights, mean), covariance, atol=1e-5)
    np.testing.assert_allclose(rows.covariance(weights, mean, vectors), vectors @ covariance, atol=1e-5)
    np.testing.assert_allclose(rows.project(mean, vectors)[:, finite], vectors @ (dense[finite] - mean).T, atol=1e-5)
    np.testing.assert_allclose(rows.radii(mean)[finite], np.linalg.norm(dense[finite] - mean, axis=1), atol=1e-3)
    broken, counts = rows.non_finite()
    assert (np.flatnonzero(broken).tolist(), counts.tolist()) == ([77], [0, 0, 1, 0, 0, 0, 0])

    centres = dense[10:13]
    squared = np.square(dense - centres[:, None]).sum(axis=2)
    found = rows.distances(centres, np.ones(3))
    np.testing.assert_allclose(found[:, finite], squared[:, finite], atol=1e-4)
    assert np.isposinf(found[:, ~finite]).all()

    def nearest(distances):
        return (distances == distances.min(axis=0)) * np.isfinite(distances) * 1.0, Partial()

    means, masses, _ = rows.assign(centres, np.ones(3), nearest)
    labels = np.where(finite, squared.argmin(axis=0), -1)
    np.testing.assert_allclose(means, [dense[labels == k].mean(axis=0) for k in range(3)], atol=1e-5, rtol=0)
    np.testing.assert_array_equal(masses, np.bincount(labels[finite]))


def test_distances_stay_exact_near_centres_that_are_far_apart(store):
    X = np.random.default_rng(0).standard_normal((60, 5))
    X[30:] += 1e11
    centres = X[[40, 0]]
    found = store(X).distances(centres, np.ones(2))
    np.testing.assert_allclose(found, np.square(X - centres[:, None]).sum(axis=2), rtol=1e-9, atol=1e-9)


def test_span_keeps_distances_and_lifts_means(store):
    X = 50 + np.random.default_rng(0).standard_normal((12, 4100))
    X[10], X[11, 3] = 1e100, np.inf
    if (columns := wide_source(store(X))) is None:
        pytest.skip("a stream cannot be read by columns")
    span = span_of(columns, origin_row=4)
    coordinates = span.rows.take(np.arange(12))
    ours, theirs = (np.linalg.norm(rows[:10, None] - rows[:10], axis=2) for rows in (coordinates, X))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    assert np.isnan(coordinates[11]).all()
    np.testing.assert_allclose(span.lift(coordinates[:7].mean(axis=0, keepdims=True))[0], X[:7].mean(axis=0))


@pytest.mark.parametrize("shape", [(5000, 30), (60, 5000)])
def test_means_need_only_the_protocol(keep, shape):
    data = simulate.huber(*shape, share=0.7, attack=simulate.Decoys(2, 90))
    oracle = data.X[data.good].mean(axis=0)
    for sigma in (None, 1):
        assert np.linalg.norm(inlier.mean(keep(data.X), sigma=sigma).mean - oracle) < 0.2 * data.oracle_error
        listed = inlier.list_means(keep(data.X), 0.5, sigma=sigma).means
        assert np.linalg.norm(listed - oracle, axis=1).min() < 0.2 * data.oracle_error


def test_covariance_needs_only_the_protocol(keep):
    data = simulate.huber(3000, 8, share=0.8, attack=simulate.Decoys(2, 30))
    np.testing.assert_allclose(inlier.covariance(keep(data.X)).covariance, np.cov(data.X[data.good].T), atol=0.01)


@pytest.mark.parametrize(("d", "noise"), [(1, "gaussian"), (3, "gaussian"), (20, "gaussian"), (2, "laplace")])
@pytest.mark.parametrize("has_errors", [False, True])
def test_locate_needs_only_the_protocol(keep, d, noise, has_errors):
    rng = np.random.default_rng(0)
    se = rng.uniform(1, 2, 3000) if has_errors else None
    draws = rng.laplace(size=(3000, d)) if noise == "laplace" else rng.standard_normal((3000, d))
    Y = draws * (1 if se is None else se[:, None]) + 9 * (rng.random((3000, 1)) < 0.2)
    Y[7] = np.nan
    expected, found = (inlier.locate(rows, se=se, noise=noise) for rows in (Y, keep(Y)))
    np.testing.assert_allclose(found.location, expected.location, atol=0.01)
    np.testing.assert_allclose(found.z, expected.z, atol=0.03, rtol=0.01)


def test_the_other_functions_load_what_they_are_given(keep):
    X = np.random.default_rng(0).standard_normal((300, 2))
    assert inlier.regress(keep(X), keep(X @ [[1.0], [2.0]])).coef == pytest.approx([1, 2])
    assert inlier.list_locations(keep(X[:, :1] + 5)).locations == pytest.approx([5], abs=0.2)


def test_failed_pass_gives_the_blas_threads_back(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_VALUES", 8)
    before = threadpool_info()
    with pytest.raises(ZeroDivisionError):
        Rows.of(np.zeros((999, 2))).measure(np.zeros(2), np.eye(2), lambda *_: [1 / 0])
    assert threadpool_info() == before
