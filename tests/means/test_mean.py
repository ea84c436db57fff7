"""`mean` against the good rows' own mean, against the filter's bound, and on clean data against the plain mean."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import datasets

import inlier
from inlier import simulate

SEPARABLE = [
    simulate.Shift(9),
    simulate.Decoys(5, 11),
    simulate.Clumps(3, 0.3),
    simulate.Clumps(60, 0.3),
    simulate.Duplicates(4, 7),
    simulate.Scatter(20, 1e6, one_sided=True),
    simulate.Box(0, 20),
    simulate.Halo(8, 30),
]


@pytest.mark.parametrize("share", [0.95, 0.62])
@pytest.mark.parametrize("inliers", ["gaussian", "anisotropic", "student_t"])
@pytest.mark.parametrize("attack", SEPARABLE, ids=repr)
def test_against_the_oracle(attack, inliers, share):
    data = simulate.huber(7000, 70, share=share, attack=attack, inliers=inliers, mean=np.arange(70), sigma=40)
    result = inlier.mean(data.X)
    assert data.error(result.mean) <= (1.1 if inliers == "gaussian" else 1.3) * data.oracle_error
    assert np.mean(result.outliers != ~data.good) < 0.02
    assert result.share == pytest.approx(data.good.mean(), abs=0.02)
    # A few long rows make the deviation of a Student sample larger than that of its law.
    assert 0.9 * 40 < result.sigma < (1.5 if inliers == "student_t" else 1.1) * 40


@pytest.mark.parametrize(
    ("attack", "share", "limit"),
    [(simulate.Shift(3.2), 0.85, 1.2), (simulate.Shift(2.2), 0.68, 1.6), (simulate.Decoys(3, 4), 0.7, 1.3)],
    ids=repr,
)
@pytest.mark.parametrize("seed", range(2))
def test_overlapping_rows_are_weighed(attack, share, limit, seed):
    data = simulate.huber(12_000, 60, share=share, attack=attack, rng=seed)
    result = inlier.mean(data.X)
    assert data.error(result.mean) <= limit * data.oracle_error
    assert result.share == pytest.approx(data.good.mean(), abs=0.03)


@pytest.mark.parametrize("method", ["auto", "filter"])
@pytest.mark.parametrize("share", [0.95, 0.75])
@pytest.mark.parametrize("attack", sorted(simulate.ATTACKS))
def test_within_the_filters_bound(attack, share, method):
    data = simulate.strong(4000, 30, share=share, attack=attack, inliers="student_t")
    result = inlier.mean(data.X, sigma=1, method=method)
    # The spectral signature, with the top variance at the filter's threshold of 4 times the clean edge.
    assert data.error(result.mean) <= data.oracle_error + (1 + 2 * 1.15) * np.sqrt((1 - share) / share)


def clean_sets():
    rng = np.random.default_rng(0)
    for n, d in [(400, 1), (5000, 1), (400, 6), (30_000, 6), (3000, 120)]:
        along = np.ones(d) / np.sqrt(d)
        laws = {
            "gaussian": rng.standard_normal((n, d)),
            "lognormal": rng.lognormal(0, 1, (n, d)),
            "left-skewed": -rng.exponential(size=(n, d)),
            "pareto": rng.pareto(3, (n, d)),
            "student": rng.standard_normal((n, d)) / np.sqrt(rng.chisquare(4, (n, 1))),
            "uniform": rng.random((n, d)),
            "counts": rng.poisson(0.6, (n, d)),
            "mostly zero": (rng.random((n, d)) < 0.3) * rng.gamma(2, size=(n, d)),
            "skewed factor": rng.standard_normal((n, d)) + rng.exponential(1.3, (n, 1)) * along,
            "mixed units": rng.gamma(3, size=(n, d)) * np.geomspace(1e-4, 1e4, d),
        }
        yield from (pytest.param(X, id=f"{name} {n}x{d}") for name, X in laws.items())
    for name in ("digits", "wine", "breast_cancer", "diabetes"):
        yield pytest.param(getattr(datasets, f"load_{name}")().data, id=name)
    X, digit = datasets.load_digits(return_X_y=True)
    yield from (pytest.param(X[digit == value], id=f"digit {value}") for value in range(10))


@pytest.mark.parametrize("X", list(clean_sets()))
def test_clean_data_keep_their_plain_mean(X):
    result = inlier.mean(X)
    assert result.outliers.mean() <= 0.01
    deviation = np.linalg.norm(X - X.mean(axis=0), 2) / np.sqrt(len(X))
    assert np.linalg.norm(result.mean - X.mean(axis=0)) <= 0.06 * deviation


def test_near_copies_of_a_real_row_are_found():
    X, digit = datasets.load_digits(return_X_y=True)
    copies = X[digit == 8][0] + np.random.default_rng(0).normal(0, 0.5, (40, 64))
    result = inlier.mean(np.vstack([X[digit == 3], copies]))
    assert result.outliers[-40:].all()
    assert result.outliers[:-40].sum() <= 1


def test_scores_rank_by_distance_with_outliers_on_top():
    data = simulate.huber(3000, 10, share=0.9, attack=simulate.Clumps(1, 0.05))
    result = inlier.mean(data.X)
    assert result.scores[result.outliers].min() > result.scores[~result.outliers].max()
    radii = np.linalg.norm(data.X, axis=1)
    assert np.corrcoef(result.scores[~result.outliers], radii[~result.outliers])[0, 1] > 0.98


def blobs(*sizes):
    rng = np.random.default_rng(0)
    return [50 * np.eye(8)[axis] + rng.standard_normal((size, 8)) for axis, size in enumerate(sizes)]


@pytest.mark.parametrize(("sizes", "min_share"), [((1000, 1000), 0.5), ((1200, 900, 800), 0.25)])
def test_rival_groups_are_all_shown(sizes, min_share):
    groups = blobs(*sizes)
    with pytest.warns(inlier.InlierWarning, match="could each be the good one"):
        result = inlier.mean(np.vstack(groups), min_share=min_share)
    found = np.vstack([result.mean, result.alternatives])
    np.testing.assert_allclose(found[np.argsort(found.argmax(axis=1))], [g.mean(axis=0) for g in groups], atol=0.01)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("d", [1, 24])
def test_even_halves_with_a_narrow_gulf_are_not_averaged(d, seed):
    X = np.random.default_rng(seed).standard_normal((6000, d))
    X[::2, 0] += 5.5
    with pytest.warns(inlier.InlierWarning, match="could each be the good one"):
        result = inlier.mean(X)
    np.testing.assert_allclose(np.sort([result.mean[0], result.alternatives[0, 0]]), [0, 5.5], atol=0.08)


@pytest.mark.parametrize(("n", "d", "wild"), [(6, 2, 1), (30, 1, 1), (30, 10, 3), (100, 2, 1), (100, 10, 2)])
def test_a_few_wild_rows_do_not_move_the_mean_of_a_small_table(n, d, wild):
    for seed in range(10):
        X = np.random.default_rng(seed).standard_normal((n, d))
        X[:wild, 0] += 100 * np.arange(1, wild + 1)
        assert np.flatnonzero(inlier.mean(X).outliers).tolist() == list(range(wild))


def test_a_good_minority_is_found_when_it_is_the_only_group():
    data = simulate.huber(5000, 20, share=0.25, attack=simulate.Scatter(20, 1e6, one_sided=False))
    assert data.error(inlier.mean(data.X, min_share=0.2).mean) <= 1.1 * data.oracle_error


def test_no_majority_is_a_doubt_and_no_group_is_favoured():
    X = np.vstack(blobs(*[500] * 5))
    with pytest.warns(inlier.InlierWarning, match="none of which holds half"):
        result = inlier.mean(np.vstack([X, np.full((20, 8), 1e6)]))
    np.testing.assert_allclose(result.mean, X.mean(axis=0), atol=1e-6)


def test_too_few_good_rows_is_a_doubt():
    with pytest.warns(inlier.InlierWarning, match=r"Only 70\.0%"):
        inlier.mean(np.vstack(blobs(700, 300)), min_share=0.9)


def test_sigma_and_min_share_together_protect_a_clustered_population():
    X = np.vstack(blobs(700, 300))
    np.testing.assert_allclose(inlier.mean(X, min_share=0.95, sigma=35).mean, X.mean(axis=0), atol=1e-6)


def test_filter_needs_a_majority():
    with pytest.raises(ValueError, match="list_means"):
        inlier.mean(np.zeros((5, 2)), min_share=0.3, method="filter")


@pytest.mark.filterwarnings("ignore::inlier.InlierWarning")
@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    n=st.integers(10, 2000),
    d=st.integers(1, 40),
    share=st.floats(0.7, 1),
    attack=st.sampled_from(sorted(set(simulate.ATTACKS) - {"near_copies"})),
    inliers=st.sampled_from(sorted(simulate.LAWS)),
)
def test_any_result_is_consistent(n, d, share, attack, inliers):
    X = simulate.huber(n, d, share=share, attack=attack, inliers=inliers).X
    result = inlier.mean(X)
    np.testing.assert_allclose(result.mean, np.average(X, axis=0, weights=result.weights), atol=1e-9)
    np.testing.assert_array_equal(result.outliers, result.weights < 0.5)
    assert 0.45 <= result.share <= 1
    np.testing.assert_array_equal(inlier.mean(X).scores, result.scores)


@pytest.mark.parametrize("function", [inlier.mean, inlier.list_means])
def test_float32_rows_are_not_copied(function):
    X = np.random.default_rng(0).standard_normal((400_000, 256), np.float32)
    X[::5, 0] += 20
    tracemalloc.start()
    function(X, min_share=0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 5


def test_noise_in_very_many_columns_is_not_taken_for_a_spike():
    X = np.random.default_rng(0).standard_normal((20, 400_000), np.float32)
    assert inlier.mean(X).sigma == pytest.approx(1, abs=0.05)
