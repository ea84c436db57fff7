"""One contract for every kind of storage, with the dense formula as oracle."""

import array_api_strict
import numpy as np
import pytest
from threadpoolctl import threadpool_info

import inlier
from inlier import simulate
from inlier._rows import ArraySource, Partial, Rows, source, span_of


class StrictSource(ArraySource):
    """Hands out blocks that allow nothing outside the array API standard, as a GPU's would."""

    def map_rows(self, kernel, *per_row):
        return super().map_rows(lambda block, *parts: kernel(array_api_strict.asarray(block), *parts), *per_row)

    def map_columns(self, kernel):
        return super().map_columns(lambda block: kernel(array_api_strict.asarray(block)))


@pytest.fixture(params=["array", "fortran", "memory map", "strict"])
def store(request, tmp_path):
    def as_rows(X):
        if request.param == "memory map":
            np.save(tmp_path / "rows.npy", X)
            return Rows.of(np.load(tmp_path / "rows.npy", mmap_mode="r"))
        if request.param == "strict":
            return Rows(StrictSource(X), X.shape[1])
        return Rows.of(np.asfortranarray(X) if request.param == "fortran" else X)

    return as_rows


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

    np.testing.assert_array_equal(rows.take(np.array([9, 3])), X[[9, 3]])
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


@pytest.mark.usefixtures("_any_block_size")
def test_span_keeps_distances_and_lifts_means(store):
    X = 50 + np.random.default_rng(0).standard_normal((12, 700))
    X[10], X[11, 3] = 1e200, np.inf
    span = span_of(store(X).source, origin_row=4)
    coordinates = span.rows.take(np.arange(12))
    ours, theirs = (np.linalg.norm(rows[:10, None] - rows[:10], axis=2) for rows in (coordinates, X))
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    assert np.isnan(coordinates[11]).all()
    np.testing.assert_allclose(span.lift(coordinates[:7].mean(axis=0, keepdims=True))[0], X[:7].mean(axis=0))


@pytest.mark.parametrize("shape", [(5000, 30), (60, 5000)])
def test_algorithms_need_only_the_protocol(store, shape):
    X = simulate.huber(*shape, share=0.7, attack=simulate.Decoys(2, 90)).X
    for function, field in [(inlier.mean, "mean"), (inlier.list_means, "means")]:
        expected, found = (getattr(function(rows, min_share=0.5, sigma=1), field) for rows in (X, store(X)))
        np.testing.assert_allclose(found, expected, atol=1e-9)


def test_failed_pass_gives_the_blas_threads_back(monkeypatch):
    monkeypatch.setattr(source, "BLOCK_VALUES", 8)
    before = threadpool_info()
    with pytest.raises(ZeroDivisionError):
        Rows.of(np.zeros((999, 2))).measure(np.zeros(2), np.eye(2), lambda *_: [1 / 0])
    assert threadpool_info() == before
