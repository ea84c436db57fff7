"""`scores`, `scores_of` and `outliers_of`, against neighbour distance, dense formulas and awkward inputs."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.datasets import load_digits
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

import inlier
from inlier import simulate
from inlier._means.scoring import scores as scoring
from inlier._means.scoring.ellipsoid import RIDGE, Ellipsoid
from inlier._means.scoring.points import Points
from inlier._means.screening import codes


def gaussian(n, d, seed=0):
    return np.random.default_rng(seed).standard_normal((n, d))


def fit(X, **options):
    """Doubts are the fit's business. Any other warning is still an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", inlier.InlierWarning)
        return inlier.mean(X, **options)


def auc(scores, planted):
    """Of the last so many rows."""
    return roc_auc_score(np.arange(len(scores)) >= len(scores) - planted, scores)


def neighbour_aucs(X, planted):
    distances = NearestNeighbors(n_neighbors=20).fit(X).kneighbors()[0]
    return np.array([auc(distances[:, k - 1], planted) for k in (1, 5, 10, 20)])


def with_copies(n, d, families, size):
    """Gaussian rows, and then families of near-copies of rows like them."""
    copies = np.repeat(gaussian(families, d, seed=1), size, axis=0)
    return np.vstack([gaussian(n, d), copies + 0.2 * gaussian(len(copies), d, seed=2)])


# Neighbour distance is at its best, 0.996, when the foreign rows are fewer than k. It keeps a small lead there.
@pytest.mark.parametrize(("planted", "lead"), [(5, -0.02), (30, 0.1)])
def test_foreign_digits_against_neighbour_distance(planted, lead):
    images, digits = load_digits(return_X_y=True)
    pairs = [np.vstack([images[digits == a], images[digits == (a + 5) % 10][:planted]]) for a in range(10)]
    ours = np.mean([auc(fit(X).scores, planted) for X in pairs])
    assert ours >= np.mean([neighbour_aucs(X, planted) for X in pairs], axis=0).max() + lead


@pytest.mark.parametrize(("n", "families"), [(300, 2), (5000, 30)])
def test_small_families_score_high_where_neighbour_distance_is_blind(n, families):
    X = with_copies(n, 64, families, size=4)
    # The filter flags none of them, so the scores must find them unaided.
    result = fit(X, method="filter", sigma=2)
    assert not result.outliers.any()
    assert auc(result.scores, 4 * families) > 0.97
    assert neighbour_aucs(X, 4 * families).max() < 0.6


def test_rows_off_the_span_of_the_others_score_high_though_they_are_not_far():
    X = gaussian(1050, 20) @ gaussian(20, 100, seed=1) + gaussian(1050, 100, seed=2)
    X[1000:] = 0.8 * X[1000:] + 1.2 * gaussian(50, 100, seed=3)
    assert neighbour_aucs(X, 50).max() < 0.5
    assert auc(fit(X).scores, 50) > 0.75


def test_rows_in_the_hole_of_a_ring_score_high():
    angles = np.linspace(0, 2 * np.pi, 1000)
    X = np.vstack([10 * np.c_[np.cos(angles), np.sin(angles)] + 0.2 * gaussian(1000, 2), 3 * gaussian(5, 2, seed=1)])
    assert auc(fit(X).scores, 5) > 0.95


@pytest.mark.parametrize(
    ("n", "d", "least"), [(3000, 2, 0.97), (3000, 30, 0.97), (300, 400, 0.85), (12_000, 400, 0.93)]
)
def test_gaussian_rows_rank_by_distance(n, d, least):
    X = gaussian(n, d)
    assert spearmanr(fit(X).scores, np.linalg.norm(X, axis=1)).statistic > least


@pytest.mark.parametrize(("n", "d"), [(60, 8), (20, 50)])
def test_leverages_against_refitting_without_each_row(n, d):
    X = gaussian(n, d).astype(np.float32)
    points, members = Points(X, np.vecdot(X, X), np.zeros(n, np.float32)), np.arange(n) % 4 > 0
    ridge = RIDGE * np.square(X[members] - X[members].mean(axis=0)).sum()
    expected = []
    for row in range(n):
        others = X[members & (np.arange(n) != row)].astype(float)
        offsets, offset = others - others.mean(axis=0), X[row] - others.mean(axis=0)
        expected.append(1 / len(others) + offset @ np.linalg.solve(offsets.T @ offsets + ridge * np.eye(d), offset))
    leverages = Ellipsoid.of(points, members, 0, d).leverages(points, np.arange(n), 0)
    np.testing.assert_allclose(leverages, expected, rtol=0.005)


@pytest.mark.parametrize(("factor", "shift"), [(1e-12, 0), (1e12, 0), (1e-200, 0), (1e200, 0), (-3, 1e9)])
def test_scores_do_not_depend_on_units_or_origin(factor, shift):
    X = with_copies(400, 20, families=2, size=4)
    np.testing.assert_allclose(fit(factor * X + shift).scores, fit(X).scores, rtol=0.01)


AWKWARD = {
    "all equal": np.full((50, 4), 7.0),
    "mostly equal": np.array([2, 2, 2, 2, 2, 2, 2, 1, 5, 9.0])[:, None],
    "last bit": 1 + np.finfo(float).eps * (gaussian(100, 5) > 0),
    "four points": gaussian(4, 6)[np.arange(100) % 4],
    "four points in many cells": gaussian(4, 6)[np.arange(3000) % 4],
    "every row twice": np.repeat(gaussian(100, 6), 2, axis=0),
    "flags": gaussian(2000, 6) > 1,
    "counts": np.random.default_rng(0).poisson(1.0, (2000, 1)),
    "constant column": np.c_[gaussian(200, 3), np.ones(200)],
    "unlike units": gaussian(300, 3) * [1e-6, 1, 1e6],
    "heavy tails": np.random.default_rng(0).standard_cauchy((1000, 3)) ** 3,
    "float16": gaussian(200, 5).astype(np.float16),
    "20 x 50": gaussian(20, 50),
    "30 x 200,000": gaussian(30, 200_000).astype(np.float32),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_rows_get_finite_scores_with_the_outliers_on_top(name):
    result = fit(AWKWARD[name])
    for scores in result.scores, result.scores_of(AWKWARD[name]):
        assert np.isfinite(scores).all()
        assert scores.min() >= 0
        assert scores[result.outliers].min(initial=np.inf) > scores[~result.outliers].max()


@pytest.mark.parametrize("d", [1, 3, 12])
def test_every_small_n_gets_finite_scores(d):
    for n in range(1, 2 * d + 6):
        assert np.isfinite(fit(gaussian(n, d, seed=n)).scores).all()


def test_ties_are_not_taken_for_copies():
    X = np.random.default_rng(0).poisson(2.0, (3000, 3))
    assert spearmanr(fit(X).scores, np.linalg.norm(X - 2, axis=1)).statistic > 0.8


@pytest.mark.parametrize(("dtype", "huge"), [(np.float32, 1e30), (np.float64, 1e300)])
def test_far_and_broken_rows_rank_in_order_and_leave_the_others_alone(dtype, huge):
    X = gaussian(505, 10).astype(dtype)
    X[500:, 0] = 1e3, 1e9, huge, np.inf, np.nan
    scores = fit(X).scores
    assert np.isfinite(scores).all()
    assert scores[:500].max() < scores[500] < scores[501] < scores[502:].min()
    assert spearmanr(scores[:500], fit(X[:500]).scores).statistic > 0.99


@pytest.mark.parametrize("method", ["auto", "filter"])
@pytest.mark.parametrize(("n", "d"), [(400, 20), (3000, 20), (100, 5000)])
def test_fitted_rows_passed_as_new_get_their_own_verdicts_and_scores(n, d, method):
    X = gaussian(n, d)
    X[: n // 10] += 3
    result = pickle.loads(pickle.dumps(fit(X, method=method)))
    np.testing.assert_array_equal(result.outliers_of(X), result.outliers)
    assert np.isclose(result.scores_of(X), result.scores, rtol=0.02).mean() > 0.98


def test_new_rows_are_scored_on_the_same_scale_and_each_by_itself():
    X, new = with_copies(2000, 30, families=5, size=4), gaussian(2000, 30, seed=3)
    result = fit(X)
    scores = result.scores_of(new)
    levels = [0.1, 0.5, 0.9]
    np.testing.assert_allclose(np.quantile(scores, levels), np.quantile(result.scores[:2000], levels), atol=0.2)
    np.testing.assert_allclose(result.scores_of(np.repeat(new[:1], 50, axis=0)), scores[0], rtol=1e-4)
    assert result.scores_of(X[-1:] + 0.1 * new[:1]) > scores.max()


def test_new_junk_is_rejected_like_the_fitted_junk():
    data = simulate.huber(6000, 30, share=0.8, attack="clumps")
    fitted, new = np.split(np.random.default_rng(0).permutation(6000), 2)
    assert np.mean(fit(data.X[fitted]).outliers_of(data.X[new]) == ~data.good[new]) > 0.995


def test_new_rows_of_another_width_are_refused():
    with pytest.raises(ValueError, match="X_new has 3 columns, but the fitted rows had 4"):
        fit(gaussian(50, 4)).scores_of(gaussian(5, 3))


def test_scores_outlive_the_input():
    X = gaussian(300, 10)
    expected, result = fit(X).scores, fit(X)
    X[:] = 0
    np.testing.assert_array_equal(result.scores, expected)


def test_scores_do_not_depend_on_the_spans_in_which_they_are_made(monkeypatch):
    X = with_copies(1000, 20, families=3, size=4)
    expected = fit(X).scores
    monkeypatch.setattr(scoring, "SPAN_ROWS", 300)
    np.testing.assert_allclose(fit(X).scores, expected, rtol=1e-4)


def test_comparisons_and_memory_grow_linearly(monkeypatch):
    pairs, compare = [], Points.squared_distances
    monkeypatch.setattr(Points, "squared_distances", lambda a, b: pairs.append(a.size * b.size) or compare(a, b))
    costs = []
    for n in 10_000, 100_000:
        result = fit(gaussian(n, 8))
        pairs.clear()
        tracemalloc.start()
        assert len(result.scores) == n
        costs.append([sum(pairs), tracemalloc.get_traced_memory()[1]])
        tracemalloc.stop()
    assert costs[1][0] < 11 * costs[0][0]
    assert costs[1][1] - costs[0][1] < 100 * 90_000


def test_a_result_is_a_small_share_of_a_large_input():
    X = np.random.default_rng(0).standard_normal((40_000, 400), np.float32)
    assert len(pickle.dumps(fit(X))) < 0.08 * X.nbytes


@pytest.mark.parametrize(("room", "width"), [(100, 40), (30, 22), (20, 0)])
def test_the_codes_of_a_file_keep_within_their_budget(tmp_path, monkeypatch, room, width):
    X = gaussian(3000, 40) * np.geomspace(1, 0.5, 40)
    X[-30:] *= 1.6
    np.save(tmp_path / "rows.npy", X)
    monkeypatch.setattr(codes, "WHOLE_VALUES", 1000)
    monkeypatch.setattr(codes, "EXTERNAL_BYTES", room * len(X))
    result = fit(inlier.open_rows(tmp_path / "rows.npy"))
    assert result._readings.codes.width == width
    assert auc(result.scores, 30) > 0.99
    assert auc(result.scores_of(X), 30) > 0.99


def test_a_small_file_scores_as_its_array_does(tmp_path):
    X = with_copies(500, 30, families=2, size=4)
    np.save(tmp_path / "rows.npy", X)
    np.testing.assert_allclose(fit(inlier.open_rows(tmp_path / "rows.npy")).scores, fit(X).scores, rtol=0.01)
